"""The C files beside this one, which are compiled when they are first used."""

import ctypes
import functools
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

Doubles = ctypes.Array[ctypes.c_double]


def doubles(values: Sequence[float]) -> Doubles:
    return (ctypes.c_double * len(values))(*values)


def zeros(count: int) -> Doubles:
    return (ctypes.c_double * count)()


@functools.cache
def library() -> ctypes.CDLL:
    sources = sorted(Path(__file__).parent.glob("*.c"))
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/referee.so"
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", *sources, "-o", built, "-lm"], check=True)
        c = ctypes.CDLL(built)
    pointer, real, count = ctypes.c_void_p, ctypes.c_double, ctypes.c_int
    c.fly_published.argtypes = [pointer, pointer, real, real, real, real, count, pointer, pointer]
    c.fly_averaged.argtypes = [pointer, pointer, pointer, pointer, real, count, pointer, pointer]
    c.averaged_rates.argtypes = [pointer, pointer, pointer, real, pointer, pointer]
    c.distance.restype = real
    return c
