"""Flight logs."""

from typing import Any

from _orni import core

from ._values import Columns, FilePath, Floats, Table, expect, floats

POSE, CHANNELS = core.Log.names()


class Log:
    """Poses, commands and power against time, from a DataFrame or a dictionary of columns.

    Args:
        poses: Has the columns `time` (s), `x`, `y`, `z` (m), `roll`, `pitch` and `heading` (rad), and may have
            `tail_command` (rad), `frequency_command` (Hz), `roll_command` (rad) and `power` (W). NaN marks
            a lost frame or a missing value, and a command holds until the next.
        *commands: Further tables with their own `time`, on the same clock, and any of those last four.
        name: What messages and drawings call it.
    """

    def __init__(self, poses: Table, *commands: Table, name: str = "log") -> None:
        tables = [dict(expect("a log", table, Table).items()) for table in (poses, *commands)]
        pose = [column(name, tables[0], key) for key in POSE]
        channels: dict[str, tuple[Floats, Floats]] = {}
        for index, table in enumerate(tables):
            found = [key for key in CHANNELS if key in table]
            if index > 0 and not found:
                raise ValueError(f"{name}: a table of commands has none of {', '.join(CHANNELS)}")
            for key in found:
                if key in channels:
                    raise ValueError(f"{name}: two tables have the column {key}")
                channels[key] = (column(name, table, "time"), column(name, table, key))
        self._core = core.Log(name, pose, channels)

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


def column(log: str, table: dict[Any, Any], key: str) -> Floats:
    if key not in table:
        raise ValueError(f"{log} has no column {key}; it has {', '.join(map(str, table))}")
    return floats(f"the column {key} of {log}", table[key], None)


def restore(name: str, *tables: Table) -> Log:
    return Log(*tables, name=name)
