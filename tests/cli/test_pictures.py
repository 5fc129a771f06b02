"""PNG files in and out of the transforms."""

from pathlib import Path

import numpy as np
import pytest
import skimage.data
from PIL import Image
from samples import assert_close, noise, widened

PHOTOGRAPHS = Path(skimage.data.__file__).parent


def read(path):
    with Image.open(path) as picture:
        pixels = np.asarray(picture)
    return np.moveaxis(pixels, 2, 0) if pixels.ndim == 3 else pixels


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "coins.png"])
def test_a_photograph_agrees_with_numpy_and_comes_back_exactly(brimstone, device, name):
    pixels = read(PHOTOGRAPHS / name)
    brimstone(["rfft2", PHOTOGRAPHS / name, "spectrum.npy", "--device", device])
    assert np.load("spectrum.npy").dtype == np.complex64
    assert_close(np.load("spectrum.npy"), np.fft.rfft2(widened(pixels)))
    brimstone(f"irfft2 spectrum.npy back.png --size {pixels.shape[-2]},{pixels.shape[-1]} --device {device}")
    assert np.array_equal(read("back.png"), pixels)


@pytest.mark.parametrize(("shape", "dtype"), [((6, 9), "u2"), ((6, 9, 2), "u1"), ((6, 9, 4), "u1")])
def test_deep_and_transparent_pictures_come_back_exactly(brimstone, shape, dtype):
    Image.fromarray(noise(shape, dtype)).save("in.png")
    brimstone("fft2 in.png spectrum.npy")
    brimstone("ifft2 spectrum.npy back.png")
    assert np.array_equal(read("back.png"), read("in.png"))


@pytest.mark.parametrize(("stored", "meant"), [("P", "RGB"), ("1", "L")])
def test_palettes_and_single_bits_are_expanded(brimstone, stored, meant):
    picture = Image.fromarray(noise((6, 9, 3), "u1")).convert(stored)
    picture.save("in.png")
    picture.convert(meant).save("meant.png")
    brimstone("scale 1 in.png out.npy")
    assert np.array_equal(np.load("out.npy"), read("meant.png"))


@pytest.mark.parametrize("shape", [(32, 48), (33, 47), (3, 20, 31)])
@pytest.mark.parametrize(("words", "axes"), [("fft2", (-2, -1)), ("rfft2", (-2, -1)), ("rfft --axes -2", (-2,))])
def test_a_forward_picture_is_the_whole_centred_log_magnitude(brimstone, shape, words, axes):
    x = noise(shape, "f8")
    np.save("in.npy", x)
    brimstone(f"{words} in.npy out.png")
    pixels = read("out.png")
    logs = np.log(np.abs(np.fft.fftshift(np.fft.fftn(x, axes=axes), axes)))
    line = np.polyfit(logs[pixels > 0], pixels[pixels > 0], 1)
    assert np.abs(np.polyval(line, logs).clip(0) - pixels).max() < 0.75
    assert pixels.max() == 255
    assert np.mean(pixels == 0) < 0.1


def test_scaling_a_picture_keeps_its_depth_and_warns_of_clipping(brimstone):
    pixels = noise((6, 9), "u1")
    Image.fromarray(pixels).save("in.png")
    brimstone("scale 3 in.png out.png", warning="clipped")
    assert np.array_equal(read("out.png"), np.minimum(3 * widened(pixels), 255))
    brimstone("scale 257 in.png out.png --depth 16")
    assert np.array_equal(read("out.png"), 257 * widened(pixels))


def test_a_picture_of_fractions_gets_a_warning(brimstone):
    np.save("in.npy", np.full((4, 4), 0.7))
    brimstone("scale 1 in.npy out.png", warning="nearly black")


def test_a_damaged_picture_is_refused(brimstone):
    content = (PHOTOGRAPHS / "coins.png").read_bytes()
    Path("in.png").write_bytes(content[:5000])
    brimstone.refuses("fft2 in.png out.npy", "truncated")
    Path("in.png").write_bytes(content[:5000] + bytes(100) + content[5100:])
    brimstone.refuses("fft2 in.png out.npy", "in.png: PNG error")


@pytest.mark.parametrize(
    ("shape", "cause"), [((8, 8, 3), "8 colour channels"), ((2, 2, 2, 2), "4 axes"), ((0, 4, 4), "length 0")]
)
def test_a_shape_that_is_no_picture_is_refused(brimstone, shape, cause):
    np.save("in.npy", np.ones(shape))
    brimstone.refuses("fft2 in.npy out.png", cause)
