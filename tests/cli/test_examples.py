"""The example programs and the demo."""

import re
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
import skimage.data
from PIL import Image

PHOTOGRAPH = Path(skimage.data.__file__).parent / "chelsea.png"


@pytest.fixture(autouse=True)
def _on_each_device(_own_folder_on_the_cpu, device, monkeypatch):
    monkeypatch.setenv("BRIMSTONE_DEVICE", device)


def numbers(text):
    return np.array([re.findall(r"[-+]?\d+(?:\.\d+)?", line) for line in text.splitlines()], float)


def test_blur_equals_scipys_gaussian_filter(program):
    def blurred(x):
        return scipy.ndimage.gaussian_filter(x, (3, 3, 0), mode="constant", truncate=6)

    program("examples/blur")([PHOTOGRAPH, "out.png", 3])
    pixels = skimage.data.chelsea().astype(float)
    with Image.open("out.png") as result:
        assert np.abs(np.asarray(result) - blurred(pixels) / blurred(np.ones_like(pixels))).max() < 1


def test_poissons_error_falls_with_the_square_of_the_spacing(program):
    errors = np.array([float(line.split()[-1]) for line in program("examples/poisson")().splitlines()])
    assert errors[-1] < 2e-3
    np.testing.assert_allclose(errors[:-1] / errors[1:], [4, 4], rtol=0.1)


def test_turbulence_loses_energy_to_viscosity_alone(program):
    viscous, inviscid = (line.split() for line in program("examples/turbulence")().splitlines())
    assert -0.2 < float(viscous[5]) < -0.01
    assert abs(float(inviscid[5])) < 1e-6
    assert float(inviscid[-2]) > 2  # the flow has really moved


def test_mri_removes_the_aliasing_of_its_phantom(program):
    zero_filled, solved = numbers(program("examples/mri")(["out.png"])).ravel()
    assert zero_filled > 0.2
    assert solved < 0.02
    with Image.open("out.png") as picture:
        phantom, _, solution = np.hsplit(np.asarray(picture, float), 3)
    assert np.linalg.norm(solution - phantom) < 0.02 * np.linalg.norm(phantom)


def test_radar_finds_its_planted_targets_and_nothing_else(program):
    assert numbers(program("examples/radar")())[:, :2].tolist() == [[2400, 30], [7500, -45], [7560, 15]]


def test_radio_follows_the_hopping_carrier(program):
    times, kilohertz, levels = numbers(program("examples/radio")()).T
    assert times.tolist() == [0, 0.1, 0.2, 0.3, 0.4]
    assert kilohertz.tolist() == [-800, 250, 1000, -120, 600]
    np.testing.assert_allclose(levels, 10 * np.log10((500**2 + 2000**2 / 256) / 32768**2), atol=0.25)


def test_the_sip_program_finds_its_ripples(program):
    assert numbers(program("examples/sip")()).tolist() == [[0, 3, 7, 1.5], [1, 11, 20, 0.25]]


@pytest.mark.parametrize(("picture", "size"), [([], (1024, 1024)), ([PHOTOGRAPH], (451, 300))])
def test_the_demo_writes_a_spectrum_and_reports_device_time_and_error(program, device, picture, size):
    text = program("cli/brimstone_demo")(["spectrum.png", *picture])
    assert re.search(rf"device +{device}", text)
    assert float(re.search(r"time +(\S+) us", text)[1]) > 0
    assert 0 < float(re.search(r"round trip +(\S+)", text)[1]) < 1e-6
    with Image.open("spectrum.png") as spectrum:
        assert spectrum.size == size
        assert np.max(spectrum.getpixel((size[0] // 2, size[1] // 2))) == 255
