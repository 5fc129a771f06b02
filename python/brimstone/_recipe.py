"""A native plan for one request and one pair of views."""

import math
from typing import NamedTuple

from . import _native
from ._descriptor import C2R, R2C, Descriptor, Layout, Steps
from ._devices import open_device
from ._libraries import View
from ._request import Geometry, Request, geometry_of


class Recipe(NamedTuple):
    transform: _native.Transform | None  # None if the input is empty, so that the result is all zeros
    out_shape: tuple[int, ...]
    out_dtype: str
    workspace_bytes: int  # to take from the array library; 0 on the CPU, whose own pool is quicker


def _packed_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _check_out(out: View, x: View, shape: tuple[int, ...], dtype: str) -> None:
    if out.dtype != dtype:
        raise TypeError(f"out is of {out.dtype}, but the result is of {dtype}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if out.device != x.device:
        raise ValueError(f"out is on {out.device}, but x is on {x.device}")


def _layout(geometry: Geometry, x: View, out_strides: tuple[int, ...]) -> Layout:
    others = [axis for axis, length in enumerate(x.shape) if axis not in geometry.axes and length != 1]
    return Layout(
        in_stride=[x.strides[axis] for axis in geometry.axes] or [1],
        out_stride=[out_strides[axis] for axis in geometry.axes] or [1],
        batch=[x.shape[axis] for axis in others],
        batch_in_stride=[x.strides[axis] for axis in others],
        batch_out_stride=[out_strides[axis] for axis in others],
    )


def make_recipe(request: Request, x: View, out: View | None, in_place: bool) -> Recipe:
    (kind, direction), *_, workers = request
    if kind == R2C and x.dtype.startswith("complex"):
        raise TypeError("x must be a real sequence")
    geometry = geometry_of(request, x.shape)
    double = x.dtype in ("float64", "complex128")
    dtype = ("float32", "float64")[double] if kind == C2R else ("complex64", "complex128")[double]
    if out is not None:
        _check_out(out, x, geometry.out_shape, dtype)
    device = open_device(x.device, workers)
    if 0 in x.shape:
        return Recipe(None, geometry.out_shape, dtype, 0)

    present = [min(x.shape[axis], wanted) for axis, wanted in zip(geometry.axes, geometry.wanted, strict=True)]
    descriptor = Descriptor(
        kind,
        direction,
        double,
        geometry.n or [1],  # over no axes, a transform is a copy
        scale=geometry.scale,
        in_place=in_place,
        layout=_layout(geometry, x, _packed_strides(geometry.out_shape) if out is None else out.strides),
        steps=None if present == geometry.wanted else Steps(input_length=present),
    )
    transform = _native.Transform(device, descriptor)
    return Recipe(transform, geometry.out_shape, dtype, 0 if x.device == "cpu" else transform.workspace_bytes)
