"""Those that need the real network run if `scripts/network` has been run."""

import os
import pathlib
import pickle
import shutil
import time

import limber
import numpy as np
import pytest
from support import refusal, track_all

FOLDER = pathlib.Path(os.environ["LIMBER_BUILD"]) / "network"
needs_network = pytest.mark.skipif(not (FOLDER / "recall.onnx").exists(), reason="run scripts/network")


@pytest.fixture(autouse=True)
def runtime(monkeypatch):
    monkeypatch.setenv("LIMBER_ONNXRUNTIME", str(FOLDER / "libonnxruntime.so.1"))


def scene(u, ground):
    """A ball of two colours on a mottled ground, and its true mask."""
    rows, columns = np.indices((240, 400))
    distance = np.hypot(columns - u, rows - 120)
    image = np.random.default_rng(0).normal(ground, 6, (240, 400, 3))
    shading = np.sqrt(np.clip(1 - (distance / 55) ** 2, 0, 1))[..., None]
    colour = np.where((np.sin((columns - u) / 4) > 0)[..., None], (220, 60, 40), (240, 220, 90))
    ball = distance < 45
    image[ball] = (colour * shading)[ball]
    return limber.Frame(image.clip(0, 255).astype(np.uint8)), ball


def overlap(result, truth):
    return (result.mask & truth).sum() / (result.mask | truth).sum()


def test_a_missing_model_names_the_remedy(demo, tmp_path):
    with pytest.raises(limber.InputError, match="encode.onnx: there is no such file.*scripts/network"):
        limber.Network(tmp_path)
    assert "scripts/network" in refusal("track", demo, "--object", "rope", "--network", tmp_path, "--stream")


def test_a_missing_runtime_names_the_remedy(demo, tmp_path, monkeypatch):
    (tmp_path / "encode.onnx").touch()
    monkeypatch.setenv("LIMBER_ONNXRUNTIME", str(tmp_path / "none.so"))
    assert "limber[network]" in refusal("track", demo, "--object", "rope", "--network", tmp_path, "--stream")


@needs_network
@pytest.mark.parametrize("fault", ["empty", "cut", "another graph"])
def test_a_damaged_or_unsuitable_model_is_refused_by_name(tmp_path, fault):
    for name in "encode", "remember", "recall":
        (tmp_path / f"{name}.onnx").symlink_to(FOLDER / f"{name}.onnx")
    shutil.copy(
        FOLDER / ("remember.onnx" if fault == "another graph" else "decode.onnx"), tmp_path / "decode.onnx"
    )
    if fault != "another graph":
        os.truncate(tmp_path / "decode.onnx", 0 if fault == "empty" else 100_000)
    with pytest.raises(limber.InputError, match="decode.onnx: is damaged, or is not.*scripts/network"):
        limber.Tracker(click=(100, 120), network=limber.Network(tmp_path)).track(scene(100, 90)[0])


@needs_network
@pytest.mark.parametrize("mark", [{"click": (100, 120)}, {"box": (52, 72, 96, 96)}])
def test_a_mark_takes_the_whole_object(mark):
    frame, ball = scene(100, (60, 110, 150))
    assert overlap(limber.Tracker(**mark, network=limber.Network(FOLDER)).track(frame), ball) > 0.93


@needs_network
@pytest.mark.parametrize("is_live", [False, True])
def test_an_object_is_found_again_after_a_cut_to_another_light_and_place(is_live):
    first, ball = scene(100, (60, 110, 150))
    later, moved = scene(310, (200, 200, 210))
    later = limber.Frame(np.where(moved[..., None], later.color // 3, later.color))
    alone = limber.Tracker(mask=ball)
    helped = pickle.loads(
        pickle.dumps(limber.Tracker(mask=ball, network=limber.Network(FOLDER, is_live=is_live)))
    )
    for frame in [first] * 2 + [later] * 6:
        unhelped, result = alone.track(frame), helped.track(frame)
    assert overlap(unhelped, moved) < 0.5
    for _ in range(3000 if is_live else 0):
        if overlap(result, moved) < 0.9:
            time.sleep(0.03)
            result = helped.track(later)
    assert overlap(result, moved) > 0.9


@needs_network
@pytest.mark.parametrize("is_alike", [False, True])
def test_another_object_does_not_take_the_place_of_one_that_is_gone(is_alike):
    (own, ball), (other, beside) = scene(100, 120), scene(300, 120)
    gone = np.where(beside[..., None], other.color if is_alike else other.color[..., [1, 0, 2]], other.color)
    both = np.where(ball[..., None], own.color, gone)
    tracker = limber.Tracker(mask=ball, network=limber.Network(FOLDER))
    for image in [both] * 2 + [gone] * 6:
        result = tracker.track(limber.Frame(image))
    assert result.status != "tracked"


@needs_network
def test_a_flat_object_with_depth_is_found_again_in_another_light_and_place():
    def on_a_table(frame):
        depth = np.random.default_rng(1).normal(0.8, 0.0005, (240, 400)).astype("float32")
        return limber.Frame(frame.color, depth, limber.Camera(400, 400, 199.5, 119.5))

    first, sheet = scene(100, (60, 110, 150))
    later, moved = scene(310, (200, 200, 210))
    later = limber.Frame(np.where(moved[..., None], later.color // 5, later.color))
    frames = [on_a_table(first)] * 2 + [on_a_table(later)] * 6
    for network in None, limber.Network(FOLDER):
        results = track_all(limber.Tracker("cloth", sheet, network=network), frames)
        assert any(overlap(result, moved) > 0.9 for result in results) == (network is not None)
        assert results[-1].pixels[:, 0].mean() == pytest.approx(310 if network else 100, abs=10)


def test_a_network_that_would_do_nothing_is_refused(demo, tmp_path):
    flags = ["--object", "curve", "--mask", demo / "mask.png", "--network", tmp_path, "--stream"]
    assert "would do nothing" in refusal("track", demo, *flags)
