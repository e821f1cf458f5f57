"""Flight logs."""

from typing import Any

from _orni import core

from ._table import Table, cells
from ._values import Columns, FilePath, Floats, expect, floats

CHANNELS = core.Log.channel_names()


class Log:
    """Poses, commands and power against time, from a DataFrame or a dictionary of columns.

    Args:
        poses: Has the columns of a log CSV: `time` (s), `x`, `y`, `z` (m), and `roll`, `pitch` and `heading`
            (rad) or `qw`, `qx`, `qy` and `qz`. It may have `tail_command` (rad), `frequency_command` (Hz),
            `roll_command` (rad) and `power` (W). A name may give another unit, as `x (mm)` does. NaN marks a
            lost frame or a missing value, and a command holds until the next.
        *commands: Further tables with their own `time`, on the same clock, and any of those last four, under
            just those names.
        name: What messages and drawings call it.
        mapping: A file (TOML) that maps the axes, names and scales of `poses`, as for `orni fit --map`.
    """

    def __init__(self, poses: Table, *commands: Table, name: str = "log", mapping: FilePath | None = None) -> None:
        channels: dict[str, tuple[Floats, Floats]] = {}
        for table in commands:
            columns = dict(expect("each table of commands", table, Table).items())
            found = [key for key in CHANNELS if key in columns]
            if not found or "time" not in columns:
                raise ValueError(f"{name}: a table of commands needs time, and one of {', '.join(CHANNELS)}")
            for key in found:
                if key in channels:
                    raise ValueError(f"{name}: two tables have the column {key}")
                channels[key] = (floats("time", columns["time"], None), floats(key, columns[key], None))
        self._core = core.Log(name, cells(expect("a log", poses, Table)), channels, mapping)

    @classmethod
    def read(cls, path: FilePath, *, mapping: FilePath | None = None) -> "Log":
        """Read a log CSV, an OptiTrack Motive export or a PX4 ULog.

        Args:
            path: The file.
            mapping: A file (TOML) that maps its axes, channels and scales, as for `orni fit --map`.
        """
        log = cls.__new__(cls)
        log._core = core.Log.read(path, mapping)
        return log

    @property
    def name(self) -> str:
        """What messages call it: for a file, its path."""
        return self._core.name

    @property
    def warnings(self) -> list[str]:
        """What was wrong with its file but did not stop it from being read. A pickle leaves these out."""
        return self._core.warnings

    def poses(self) -> Columns:
        """Return the frames in which the vehicle was tracked."""
        return self._core.poses()

    def channels(self) -> dict[str, Columns]:
        """Return each channel that it has, as a table of `time` and that channel."""
        return {key: {"time": samples["time"], key: samples["value"]} for key, samples in self._core.channels()}

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self.name, self.poses(), *self.channels().values())

    def __repr__(self) -> str:
        return f"<Log {self.name!r} of {len(self.poses()['time'])} poses, with {list(self.channels())}>"


def restore(name: str, *tables: Table) -> Log:
    return Log(*tables, name=name)
