"""Arrays and bytes, compressed so that reading them back costs little more than copying."""

from typing import Any, Literal

import blosc
import numpy as np
import numpy.typing as npt

Codec = Literal["zstd", "lz4"]  # smaller, or faster

_LEVELS = {"zstd": 1, "lz4": 5}

blosc.set_nthreads(1)  # the work is spread over processes


def pack(values: npt.NDArray[Any] | bytes, codec: Codec) -> bytes:
    content, width = (values, 1) if isinstance(values, bytes) else (values.tobytes(), values.itemsize)
    return bytes(blosc.compress(content, width, _LEVELS[codec], cname=codec))


def unpack(content: bytes) -> bytes:
    return bytes(blosc.decompress(content))


def unpack_array(content: bytes, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    return np.frombuffer(unpack(content), dtype)


def pack_steps(values: npt.NDArray[np.signedinteger[Any]], codec: Codec) -> bytes:
    """For values that are near their predecessors. The steps are zigzag coded, so small ones stay small."""
    steps = np.diff(values, prepend=values.dtype.type(0))
    return pack(np.where(steps < 0, ~(steps * 2), steps * 2), codec)


def unpack_steps(content: bytes, dtype: npt.DTypeLike) -> npt.NDArray[Any]:
    zigzag = unpack_array(content, dtype)
    steps, signs = (zigzag.view(f"u{zigzag.itemsize}") >> 1).view(dtype), zigzag & 1
    steps ^= np.negative(signs, out=signs)
    return np.asarray(steps.cumsum(out=steps))
