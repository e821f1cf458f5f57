"""A path against solids and waypoints. A path is a flat list of x, y and z."""

import math

from .native import doubles, library
from .problems import Record, point

# The shapes of solids.c.
OUTLINE, PRISM, ROD = range(3)
# Where the ground and the ceiling end (m).
FAR = 1e9
# For integration error: metres of clearance and of a waypoint's radius, and a share of an averaged vehicle's limits.
SLACK = 1e-3


def flat(rows: list[list[float]]) -> list[float]:
    return [number for row in rows for number in row]


class Solids:
    def __init__(self, site: Record) -> None:
        usual, outlines = site.get("clearance", 0), list(site.get("obstacles", []))
        if ground := site.get("ground"):
            outlines.append([[-FAR, -FAR], [-FAR, ground[0][1]], *ground, [FAR, ground[-1][1]], [FAR, -FAR]])
        if "ceiling" in site:
            outlines.append([[-FAR, site["ceiling"]], [FAR, site["ceiling"]], [FAR, FAR], [-FAR, FAR]])
        self.solids = [(OUTLINE, doubles(flat(corners)), usual) for corners in outlines]
        for prism in site.get("prisms", []):
            numbers = doubles(flat([prism["heights"], *prism["footprint"]]))
            self.solids.append((PRISM, numbers, prism.get("clearance", usual)))
        for rod in site.get("rods", []):
            self.solids.append((ROD, doubles([rod["radius"], *flat(rod["ends"])]), rod.get("clearance", usual)))

    def room(self, path: list[float]) -> tuple[float, float]:
        """The least distance from the path to any solid, and the least beyond its clearance."""
        least = spare = math.inf
        points = doubles(path)
        for shape, numbers, clearance in self.solids:
            gap = library().distance(shape, numbers, len(numbers), points, len(path) // 3)
            least, spare = min(least, gap), min(spare, gap - clearance)
        return least, spare


def to_segment(place: list[float], start: list[float], end: list[float]) -> float:
    return library().distance(ROD, doubles([0, *start, *end]), 7, doubles(place), 1)


def passed(waypoints: list[Record], path: list[float]) -> int:
    """How many of the waypoints the path passes, in order."""
    count = 0
    for place in zip(path[::3], path[1::3], path[2::3], strict=True):
        while count < len(waypoints):
            if not math.dist(place, point(waypoints[count])) <= waypoints[count]["tolerance"] + SLACK:
                break
            count += 1
    return count
