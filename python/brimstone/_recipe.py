"""A native plan for one request and one pair of views."""

import math
from typing import NamedTuple

from . import _native
from ._descriptor import C2R, R2C, Descriptor, Layout, Steps
from ._devices import open_device
from ._libraries import View
from ._request import Geometry, Request, geometry_of


class UnsupportedPrecisionError(TypeError):
    """The array is of long doubles."""


class Recipe(NamedTuple):
    transform: _native.Transform | None  # None if the input is empty, so that the result is all zeros
    copy_dtype: str | None  # set if the kernels cannot read the input, and need a packed copy of this type
    result_in_copy: bool
    out_shape: tuple[int, ...]
    out_dtype: str
    workspace_bytes: int  # to take from the array library; 0 on the CPU, whose own pool is quicker


def _dtypes(kind: int, given: str) -> tuple[str, str]:
    """The types of the input and the output, as scipy.fft promotes them."""
    if given in ("float96", "float128", "complex192", "complex256"):
        raise UnsupportedPrecisionError(f"{given} is not supported: convert it to double precision, or use scipy.fft")
    if kind == R2C and given.startswith("complex"):
        raise TypeError("x must be a real sequence")
    single = given in ("float16", "bfloat16", "float32", "complex32", "complex64")
    real_type, complex_type = ("float32", "complex64") if single else ("float64", "complex128")
    return real_type if kind == R2C else complex_type, real_type if kind == C2R else complex_type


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


def _steps(geometry: Geometry, x: View) -> Steps | None:
    present = [min(x.shape[axis], wanted) for axis, wanted in zip(geometry.axes, geometry.wanted, strict=True)]
    return None if present == geometry.wanted else Steps(input_length=present)


def make_recipe(request: Request, x: View, out: View | None = None, same_address: bool = False) -> Recipe:
    (kind, direction), *_, workers = request
    in_dtype, out_dtype = _dtypes(kind, x.dtype)
    geometry = geometry_of(request, x.shape)
    if out is not None:
        _check_out(out, x, geometry.out_shape, out_dtype)
    device = open_device(x.device, workers)
    if 0 in x.shape:
        return Recipe(None, None, False, geometry.out_shape, out_dtype, 0)

    copied = x.dtype != in_dtype or not x.regular
    if copied:
        x = x._replace(strides=_packed_strides(x.shape))
    result_in_copy = copied and out is None and (in_dtype, x.shape) == (out_dtype, geometry.out_shape)
    descriptor = Descriptor(
        kind,
        direction,
        in_dtype in ("float64", "complex128"),
        geometry.n or [1],  # over no axes, a transform is a copy
        scale=geometry.scale,
        in_place=result_in_copy if copied else same_address,
        layout=_layout(geometry, x, _packed_strides(geometry.out_shape) if out is None else out.strides),
        steps=_steps(geometry, x),
    )
    transform = _native.Transform(device, descriptor)
    workspace = 0 if x.device == "cpu" else transform.workspace_bytes
    return Recipe(transform, in_dtype if copied else None, result_in_copy, geometry.out_shape, out_dtype, workspace)
