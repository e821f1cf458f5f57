"""The wind and the solids around a flight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from _orni import core

from ._values import Floats, Value, each, finite, rows, spatial, vector


@dataclass(frozen=True)
class Prism(Value):
    """A building, a wall or a slab.

    Attributes:
        footprint: Its corners, as rows of `(x, y)` (m).
        heights: The z of its bottom and of its top (m).
        clearance: The distance to keep from it (m), if not the site's.
    """

    footprint: ArrayLike
    heights: ArrayLike
    clearance: float | None = None

    def __post_init__(self) -> None:
        self._set(footprint=rows("footprint", self.footprint, 2), heights=vector("heights", self.heights, 2))


@dataclass(frozen=True)
class Rod(Value):
    """A wire, a mast or a branch: everything within `radius` of a segment.

    Attributes:
        ends: Two rows of `(x, y, z)` (m).
        radius: (m).
        clearance: The distance to keep from it (m), if not the site's. A perch has 0.
    """

    ends: ArrayLike
    radius: float
    clearance: float | None = None

    def __post_init__(self) -> None:
        self._set(ends=rows("ends", self.ends, 3, count=2))


@dataclass(frozen=True, kw_only=True)
class Site(Value):
    """The wind, the solids and the clearance to keep from them. The default is still air and empty space.

    Arrays are copied into tuples. The solids are indexed once, so share a large site among problems.

    Attributes:
        wind: A uniform wind, `(x, z)` or `(x, y, z)` (m/s).
        wind_by_height: In place of that, rows of `(height, x, y, z)`, for an averaged vehicle.
        clearance: The distance to keep from each solid that has none of its own (m).
        ground: Rows of `(x, z)` in order of x (m). It goes on level past both ends, and along y.
        obstacles: Polygons, each as rows of `(x, z)` (m). They extend without end along y.
        ceiling: The z above which all is solid (m).
    """

    wind: ArrayLike | None = None
    wind_by_height: ArrayLike | None = None
    clearance: float = 0.0
    ground: ArrayLike = ()
    obstacles: Sequence[ArrayLike] = ()
    ceiling: float | None = None
    prisms: Sequence[Prism] = ()
    rods: Sequence[Rod] = ()

    def __post_init__(self) -> None:
        self._set(
            wind=None if self.wind is None else spatial("wind", self.wind),
            wind_by_height=None if self.wind_by_height is None else rows("wind_by_height", self.wind_by_height, 4),
            ground=rows("ground", self.ground, 2),
            obstacles=tuple(rows("each of obstacles", corners, 2) for corners in self.obstacles),
            prisms=each("prisms", self.prisms, Prism),
            rods=each("rods", self.rods, Rod),
        )
        self._core: core.Site
        self._set(_core=core.Site(self))

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> "Site":
        solids: dict[str, Any] = {
            "prisms": [Prism(**prism) for prism in fields.get("prisms", ())],
            "rods": [Rod(**rod) for rod in fields.get("rods", ())],
        }
        still: dict[str, Any] = {} if any(fields.get("wind", ())) else {"wind": None}
        return cls(**fields | solids | still)

    def room(self, points: ArrayLike) -> Floats:
        """Return how far each row of `(x, y, z)` is beyond the clearance (m); negative inside it."""
        return np.array(self._core.room(finite("points", points, None, 3).tolist()), np.float64)

    def __repr__(self) -> str:
        parts = [f"{name}={value}" for name in ("wind", "clearance", "ceiling") if (value := getattr(self, name))]
        for name in ("wind_by_height", "ground", "obstacles", "prisms", "rods"):
            if value := getattr(self, name):
                parts.append(f"{name}=<{len(value)}>")
        return f"Site({', '.join(parts)})"
