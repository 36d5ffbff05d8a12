"""What takes a model that grows, as a cover slides off a sheet or a rope on a table."""

import json

import limber
import numpy as np
import pytest
from support import errors_in, refusal, run_limber

V, U = np.mgrid[:240, :320]
X, Y = (U - 159.5) / 300, (V - 119.5) / 300
COUNT = 30


def uncovering(kind, index, aside_m=0):
    """A frame, and the mask of what it shows of the object."""
    random = np.random.default_rng(index)
    if kind == "rope":
        across = 0.79 * Y - 0.02 * np.sin(6.3 * X) - aside_m
        mask = (abs(across) < 0.008) & (abs(X) < 0.32)
        height = 0.008 + np.sqrt(np.maximum(0.008**2 - across**2, 0))
    else:
        mask, height = (abs(X) < 0.25) & (abs(Y) < 0.13), 0.004
    cover = (0.74 * X > 0.03 + 0.008 * max(index - 3, 0)) & (abs(Y) < 0.2)
    depth = np.where(cover, 0.74, 0.8 - mask * height) + random.normal(0, 0.0004, U.shape)
    color = np.select([cover[..., None], mask[..., None]], [(200, 90, 30), (30, 30, 220)], 150)
    camera = limber.Camera(300, 300, 159.5, 119.5)
    frame = limber.Frame(color.astype("uint8"), depth.astype("float32"), camera, time_s=index / 30)
    return frame, mask & ~cover


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("growth")
    writer = limber.RecordingWriter(folder / "in")
    for index in range(COUNT):
        writer.write(uncovering("cloth", index)[0])
    limber.write_mask(folder / "mask.png", uncovering("cloth", 0)[1])
    flags = ["--object", "cloth", "--mask", folder / "mask.png", "--out", folder / "out"]
    run_limber("track", folder / "in", *flags)
    return folder


def mesh_of(sheet, frame):
    return sheet / f"out/meshes/{frame:06}.vtu"


def test_the_report_draws_all_that_has_grown(sheet, browser):
    first, last = (limber.read_mesh(mesh_of(sheet, frame)) for frame in (0, COUNT - 1))
    browser.get((sheet / "out/report.html").as_uri())
    drawn = browser.execute_script("return objectIn(samples.at(-1).objects[0]).triangles.length")
    assert drawn == len(last.triangles) > 1.2 * len(first.triangles)
    assert errors_in(browser) == []


def test_a_picture_is_warped_and_a_shape_is_learned_from_the_part_that_was_there_at_first(sheet, tmp_path):
    meshes = ["--from", mesh_of(sheet, 0), "--to", mesh_of(sheet, COUNT - 1)]
    camera = sheet / "in/camera.yaml"
    run_limber("warp", sheet / "mask.png", *meshes, "--camera", camera, "--out", tmp_path / "a.png")
    before, after = (limber.read_mask(file) > 127 for file in (sheet / "mask.png", tmp_path / "a.png"))
    assert (before & after).sum() > 0.8 * (before | after).sum()
    run_limber("learn", sheet / "out", "--out", tmp_path / "modes.json")
    learned = limber.read_shape(tmp_path / "modes.json")
    assert len(learned.mean.vertices) == len(limber.read_mesh(mesh_of(sheet, 0)).vertices)


def test_no_material_is_fitted_to_a_part_of_the_object(sheet, tmp_path):
    flags = ["--object", "cloth", "--mask", sheet / "mask.png", "--out", tmp_path / "cloth.toml"]
    assert "only a part of the object" in refusal("calibrate", sheet / "in", *flags)


def test_a_mask_that_the_model_leaves_partly_unused_is_warned_of(sheet, tmp_path):
    first, mask = uncovering("rope", 0)
    limber.RecordingWriter(tmp_path / "in").write(first)
    for name, marks in ("right", mask), ("stale", np.where(U < 100, np.roll(mask, 60, axis=0), mask)):
        limber.write_mask(tmp_path / "mask.png", marks)
        flags = ["--object", "rope", "--mask", tmp_path / "mask.png", "--out", tmp_path / name]
        run_limber("track", tmp_path / "in", *flags)
        warnings = json.loads((tmp_path / name / "summary.json").read_text())["warnings"]
        assert any("covers only" in each for each in warnings) == (name == "stale")


@pytest.mark.parametrize("physics", ["rod", "xpbd"])
def test_a_rope_grows_unless_a_material_predicts_it_and_resumes_either_way(physics, tmp_path):
    tracker = limber.Tracker("rope", uncovering("rope", 0)[1], physics=physics)
    counts = [len(tracker.track(uncovering("rope", index)[0]).mesh.vertices) for index in range(COUNT)]
    assert (counts[-1] > counts[0]) == (physics == "rod")
    tracker.save(tmp_path / "state")
    assert len(limber.Tracker.resume(tmp_path / "state").result.mesh.vertices) == counts[-1]


def test_no_plan_starts_from_a_held_point_that_is_a_guess(tmp_path):
    writer = limber.RecordingWriter(tmp_path / "in")
    for index in range(COUNT):
        frame = uncovering("rope", 0, aside_m=0.004 * index)[0]
        frame.time_s = index / 30
        writer.write(frame)
    limber.write_mask(tmp_path / "mask.png", uncovering("rope", 0)[1])
    (tmp_path / "points.csv").write_text("id,x,y,z\nright,0.25,0.02,0.79\n")
    (tmp_path / "goal.csv").write_text("id,x,y,z\nright,0.25,0.05,0.79\n")
    flags = [part for name in ("points", "goal") for part in (f"--{name}", tmp_path / f"{name}.csv")]
    flags += ["--object", "rope", "--length", 0.51, "--mask", tmp_path / "mask.png"]
    flags += ["--out", tmp_path / "out"]
    assert '"right" is hidden' in refusal("plan", tmp_path / "in", *flags, "--held", "right")
