"""torch.fft, the DCTs and DSTs, convolution and the STFT, as PyTorch operators with derivatives.

`import brimstone.torch` registers the operators, so it also comes before loading a program that was exported with them.
"""

from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from ._convolution import fftconvolve
from ._stft import istft, stft
from ._transforms import many_dims, many_dims_r2r, one_dim, one_dim_r2r

__all__ = [
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "stft",
]

fft = one_dim("fft")
fft2 = many_dims("fft2")
fftn = many_dims("fftn")
ifft = one_dim("ifft")
ifft2 = many_dims("ifft2")
ifftn = many_dims("ifftn")
rfft = one_dim("rfft")
rfft2 = many_dims("rfft2")
rfftn = many_dims("rfftn")
irfft = one_dim("irfft")
irfft2 = many_dims("irfft2")
irfftn = many_dims("irfftn")
hfft = one_dim("hfft")
hfft2 = many_dims("hfft2")
hfftn = many_dims("hfftn")
ihfft = one_dim("ihfft")
ihfft2 = many_dims("ihfft2")
ihfftn = many_dims("ihfftn")
dct = one_dim_r2r("dct")
dctn = many_dims_r2r("dctn")
idct = one_dim_r2r("idct")
idctn = many_dims_r2r("idctn")
dst = one_dim_r2r("dst")
dstn = many_dims_r2r("dstn")
idst = one_dim_r2r("idst")
idstn = many_dims_r2r("idstn")
