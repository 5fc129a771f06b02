"""PNG files in and out of the transforms."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import skimage.data
import tifffile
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
    ("shape", "cause"), [((8, 8, 5), "8 colour channels"), ((2, 2, 2, 2), "4 axes"), ((0, 4, 4), "length 0")]
)
def test_a_shape_that_is_no_picture_is_refused(brimstone, shape, cause):
    np.save("in.npy", np.ones(shape))
    brimstone.refuses("fft2 in.npy out.png", cause)


@pytest.mark.parametrize("most", [255, 256, 300, 511, 512, 4095])
def test_a_dim_deep_picture_comes_back_exactly(brimstone, most):
    pixels = np.linspace(0, most, 37 * 41).round().reshape(37, 41).astype("u2")
    Image.fromarray(pixels).save("in.png")
    brimstone("fft2 in.png spectrum.npy")
    brimstone("ifft2 spectrum.npy back.png")
    assert np.array_equal(read("back.png"), pixels)


def test_values_that_fit_either_depth_need_it_given(brimstone):
    np.save("in.npy", np.fft.fft2([[0, 270.4], [100, 200]]))
    brimstone.refuses("ifft2 in.npy out.png", "--depth")
    brimstone("ifft2 in.npy out.png --depth 16")
    assert read("out.png").tolist() == [[0, 270], [100, 200]]


@pytest.mark.parametrize("words", ["fft2", "irfft2", "scale 2"])
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN at [2, 3]"), (np.inf, "infinite at [2, 3]")])
def test_no_picture_is_made_of_what_is_no_number(brimstone, words, value, cause):
    x = np.ones((4, 5), "f4")
    x[2, 3] = value
    np.save("in.npy", x)
    brimstone.refuses(f"{words} in.npy out.png", cause)


@pytest.mark.parametrize("size", [1e-200, 1e200])
def test_a_spectrums_picture_does_not_depend_on_its_scale(brimstone, size):
    for name, factor in [("plain", 1), ("scaled", size)]:
        np.save("in.npy", noise((16, 16), "f8") * factor)
        brimstone(f"fft2 in.npy {name}.png")
    assert np.abs(widened(read("scaled.png")) - read("plain.png")).max() <= 1


@pytest.mark.parametrize("planes", [2, 4])
def test_only_alpha_is_left_out_of_a_spectrum(brimstone, planes):
    np.save("in.npy", noise((planes, 6, 9), "u1"))
    brimstone.refuses("fft2 in.npy out.png", f"{planes} planes")
    Image.fromarray(noise((6, 9, planes), "u1")).save("in.png")
    brimstone.refuses("fftn in.png out.png", f"{planes} planes")
    brimstone("fft2 in.png out.png")
    assert read("out.png").size == (planes - 1) * 6 * 9


@pytest.mark.parametrize("channels", [2, 4])
@pytest.mark.parametrize(("words", "factor"), [("0.5", 0.5), ("0.5+9j", 0.5), ("257 --depth 16", 1)])
def test_scaling_a_picture_keeps_its_opacity(brimstone, channels, words, factor):
    pixels = noise((6, 9, channels), "u1") & 254
    Image.fromarray(pixels).save("in.png")
    brimstone(f"scale {words} in.png out.png")
    scaled = read("out.png")  # Pillow keeps the high byte of deep samples
    assert np.array_equal(scaled[0], pixels[..., 0] * factor)
    assert np.array_equal(scaled[-1], pixels[..., -1])


@pytest.mark.parametrize("words", ["fft2", "ifft2", "scale 0.1"])
def test_a_picture_is_not_replaced_by_one_made_from_it(brimstone, words):
    Image.fromarray(noise((6, 9), "u1")).save("in.png")
    Path("link.png").symlink_to("in.png")
    brimstone.refuses(f"{words} in.png link.png", "the input itself")


@pytest.mark.parametrize(
    ("width", "height", "cause"),
    [(900_000_000, 1, "limit is 2^24"), (2**16, 2**16, "2^30 in all"), (2**15, 2**15, "cannot hold")],
)
def test_a_size_that_a_picture_only_claims_is_refused(brimstone, width, height, cause):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = chunk(b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0))
    Path("in.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(9))) + chunk(b"IEND")
    )
    brimstone.refuses("fft2 in.png out.npy", cause)


def test_a_picture_returns_from_its_cosines_whose_own_picture_is_brightest_at_the_top_left(brimstone):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    Image.fromarray(pixels).save("in.png")
    for words in "dct in.png cosines.png", "dct in.png cosines.npy", "idct cosines.npy back.png":
        brimstone(f"{words} --axes 1,2")
    with Image.open("back.png") as back, Image.open("cosines.png") as cosines:
        assert np.array_equal(back, pixels)
        assert cosines.size == (30, 20)
        assert np.asarray(cosines).sum(2).argmax() == 0


def loaded(brimstone, name):
    brimstone(f"scale 1 {name} out.npy")
    return np.load("out.npy")


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_has_the_values_that_pillow_gives(brimstone, mode, progressive):
    Image.fromarray(skimage.data.chelsea()).convert(mode).save("in.jpg", progressive=progressive)
    assert np.abs(loaded(brimstone, "in.jpg") - read("in.jpg")).max() <= 1
    Path("in.jpg").write_bytes(Path("in.jpg").read_bytes()[:-2000])
    brimstone.refuses("fft2 in.jpg out.npy", "Premature end")


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "u4", "f2", "f4", "f8", "c8"])
@pytest.mark.parametrize(
    "options",
    [
        {"rowsperstrip": 7, "byteorder": ">"},
        {"tile": (16, 32), "compression": "zlib"},
        {"planarconfig": "separate", "bigtiff": True},
        {"planarconfig": "separate", "tile": (48, 16)},
    ],
    ids=["strips", "tiles", "planes", "tiled planes"],
)
def test_a_tiff_has_its_values_as_stored(brimstone, dtype, options):
    x = noise((3, 20, 45), dtype)
    tifffile.imwrite("in.tif", x if "planarconfig" in options else np.moveaxis(x, 0, 2), photometric="rgb", **options)
    assert np.array_equal(loaded(brimstone, "in.tif"), x)


@pytest.mark.parametrize(
    ("mode", "compression"), [("1", "group4"), ("P", "tiff_lzw"), ("L", "packbits"), ("RGB", "jpeg"), ("YCbCr", "jpeg")]
)
def test_a_tiff_of_coded_colours_gives_the_colours(brimstone, mode, compression):
    Image.fromarray(skimage.data.chelsea()).convert(mode).save("in.tif", compression=compression)
    with Image.open("in.tif") as picture:
        picture.convert("L" if mode in "1L" else "RGB").save("expected.png")
    assert np.abs(loaded(brimstone, "in.tif") - read("expected.png")).max() <= (compression == "jpeg")


def test_the_pages_of_a_tiff_are_one_more_axis(brimstone):
    x = noise((2, 6, 9), "u2")
    tifffile.imwrite("in.tif", x, photometric="minisblack")
    tifffile.imwrite("in.tif", x[0, ::2, ::2], append=True, subfiletype=1)
    assert np.array_equal(loaded(brimstone, "in.tif"), x)
    brimstone.refuses("fft2 in.tif out.png", "2 planes")
    tifffile.imwrite("in.tif", x[0, :3], append=True)
    brimstone.refuses("fft2 in.tif out.npy", "pages of different sizes")


def test_a_tiff_that_is_cut_or_claims_too_much_is_refused(brimstone):
    tifffile.imwrite("in.tif", noise((60, 90), "u2"))
    Path("cut.tif").write_bytes(Path("in.tif").read_bytes()[:-100])
    brimstone.refuses("fft2 cut.tif out.npy", "TIFF error")
    with tifffile.TiffFile("in.tif", mode="r+b") as tiff:
        tiff.pages[0].tags["ImageWidth"].overwrite(900_000_000)
    brimstone.refuses("fft2 in.tif out.npy", "the limit is")


def test_channels_may_be_the_last_axis(brimstone):
    pixels = noise((6, 9, 3), "u1")
    np.save("last.npy", pixels)
    Image.fromarray(pixels).save("first.png")
    brimstone("scale 1 last.npy same.png")
    assert np.array_equal(read("same.png"), read("first.png"))
    brimstone("rfft2 last.npy a.png --axes 0,1")
    brimstone("rfft2 first.png b.png")
    assert np.abs(read("a.png") - read("b.png").astype(int)).max() <= 1
