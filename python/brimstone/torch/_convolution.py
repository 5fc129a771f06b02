"""fftconvolve, with the modes and axes of brimstone.signal."""

from torch import Tensor

from .._convolution_request import ModeName, geometry_of_items
from ._arguments import Integers, distinct_dims, result_dtype, wide_dtype, without_tensor
from ._convolution_operator import convolve


def fftconvolve(in1: Tensor, in2: Tensor, mode: ModeName = "full", axes: Integers = None) -> Tensor:
    """Convolve two tensors over `axes` (default: all), and broadcast them over the rest. Both get gradients.

    The modes are those of brimstone.signal.fftconvolve. If `axes` is given, `in2` may lack leading dimensions.
    """
    if not isinstance(in1, Tensor):
        return without_tensor(fftconvolve, in1, in2, mode, axes)
    if not isinstance(in2, Tensor):
        raise TypeError(f"in2 must be a Tensor, not {type(in2).__name__}")
    if in1.device != in2.device:
        raise RuntimeError(f"in1 is on {in1.device} and in2 on {in2.device}, but they must be on the same device")
    dims = None if axes is None else tuple(distinct_dims(axes, in1.ndim, "axes"))
    if dims is not None and in2.ndim < in1.ndim:
        in2 = in2[(None,) * (in1.ndim - in2.ndim)]
    try:
        geometry = geometry_of_items((mode, dims, False), tuple(in1.shape), tuple(in2.shape))
    except ValueError as error:
        raise RuntimeError(*error.args) from None
    dtype = result_dtype(in1, in2)
    if not geometry.axes:
        return (in1.to(wide_dtype(dtype)) * in2.to(wide_dtype(dtype))).to(dtype)
    offsets = [geometry.offset(in1.shape[axis], in2.shape[axis]) for axis in geometry.axes]
    summed = [axis - in1.ndim for axis in geometry.axes]
    return convolve(in1, in2, summed, offsets, geometry.shape, mode == "circular", False, dtype)
