"""Jobs of solvers and MRI, for jobs.py: transforms with steps, beside PyTorch and beside our own bare transform."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

from cases import Case
from timing import Race, check_agreement, pytorch

from brimstone import fft


def random(case: Case, device: str, shape: Sequence[int], is_complex: bool = True) -> Any:
    torch = pytorch()
    real = getattr(torch, case.real_dtype.name)
    return torch.randn(shape, dtype=real.to_complex() if is_complex else real, device=device)


def race_with_pytorch(case: Case, device: str, ours: Any, theirs: Any, bare: Any) -> Race:
    difference = check_agreement(case.text, ours(), theirs(), case.tolerance)
    return Race(ours, {"PyTorch": theirs, "our bare FFT": bare}, difference, getattr(pytorch(), device).synchronize)


def centered(case: Case, device: str) -> Race:
    """An image from centred k-space."""
    peer, x = pytorch().fft, random(case, device, case.shape)
    bare = partial(fft.ifftn, x, axes=case.axes, workers=1)

    def theirs() -> Any:
        return peer.fftshift(peer.ifftn(peer.ifftshift(x, case.axes), dim=case.axes), case.axes)

    return race_with_pytorch(case, device, partial(bare, centered=True), theirs, bare)


def coils(case: Case, device: str) -> Race:
    """MRI's forward model: a map for each of the c coils, a centred transform, and one mask."""
    peer, x = pytorch().fft, random(case, device, case.shape)
    maps = random(case, device, case.filter_shape)
    mask = (random(case, device, case.n, is_complex=False) > 0).to(x.real.dtype)
    bare = partial(fft.fftn, x, axes=case.axes, workers=1)

    def theirs() -> Any:
        return peer.fftshift(peer.fftn(peer.ifftshift(x * maps, case.axes), dim=case.axes), case.axes) * mask

    return race_with_pytorch(case, device, partial(bare, centered=True, before=maps, after=mask), theirs, bare)


def derivative(case: Case, device: str) -> Race:
    """C2R of a spectrum times i k, along the first axis."""
    torch, n = pytorch(), case.n[0]
    x = torch.fft.rfftn(random(case, device, case.shape, is_complex=False), dim=case.axes).contiguous()
    k = torch.fft.fftfreq(n, 1 / n, dtype=x.real.dtype, device=device)[: x.shape[case.axes[0]]]
    ik = (1j * k * (2 * k.abs() < n - 0.5)).reshape(-1, *[1] * (len(case.n) - 1))
    bare = partial(fft.irfftn, x, case.n, case.axes, workers=1)
    return race_with_pytorch(
        case, device, partial(bare, before=ik), lambda: torch.fft.irfftn(x * ik, case.n, case.axes), bare
    )


def copy_low_modes(source: Any, shape: Sequence[int], modes: Sequence[int]) -> Any:
    """A new half spectrum with the source's corners. It leaves out the Nyquist bins, as most solvers do."""
    target = source.new_zeros(shape)
    ends = [(slice((m + 1) // 2), slice(-((m - 1) // 2), None)) for m in modes]
    for corner in itertools.product(*ends[:-1], ends[-1][:1]):
        target[(..., *corner)] = source[(..., *corner)]
    return target


def round_trip(case: Case, device: str) -> Race:
    """From n modes to a real grid of t points and back: the 3/2 rule, or a Fourier neural operator."""
    peer, grid = pytorch().fft, case.taps
    x = peer.rfftn(random(case, device, case.shape, is_complex=False), dim=case.axes)
    x = copy_low_modes(x, x.shape, case.n)
    padded_shape = (*case.shape[: case.axes[0]], *grid[:-1], grid[-1] // 2 + 1)
    padded = copy_low_modes(x, padded_shape, case.n)
    to_grid = partial(fft.irfftn, s=grid, axes=case.axes, workers=1)
    from_grid = partial(fft.rfftn, axes=case.axes, workers=1)

    def ours() -> Any:
        return from_grid(to_grid(x, modes=case.n), modes=case.n)

    def theirs() -> Any:
        field = peer.irfftn(copy_low_modes(x, padded_shape, case.n), grid, case.axes)
        return copy_low_modes(peer.rfftn(field, dim=case.axes), x.shape, case.n)

    check_agreement(case.text, to_grid(x, modes=case.n), peer.irfftn(padded, grid, case.axes), case.tolerance)
    return race_with_pytorch(case, device, ours, theirs, lambda: from_grid(to_grid(padded)))
