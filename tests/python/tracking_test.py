import dataclasses
import datetime
import json
import pickle
import shutil

import limber
import numpy as np
import pandas as pd
import pytest
from support import ROOT, U, V, disc, overlap, painted, rolling_disc, run_limber, track_all, write_clip


def assert_same_tables(live, written):
    for ours, theirs in zip(live, written):
        assert list(ours.columns) == list(theirs.columns)
        assert len(ours) == len(theirs)
        for name in ours if len(ours) else ():
            if name == "object":  # One object alone is 1 here, and has the mask's value there.
                continue
            in_pixels = name in "u v du dv sd_du sd_dv gauge opening".split()
            in_pixels |= name == "uncertainty" and "z" not in ours
            digits = 4 if in_pixels else 3 if name == "confidence" else 6
            pd.testing.assert_series_equal(
                ours[name], theirs[name], check_dtype=False, rtol=5e-6, atol=0.51 * 10.0**-digits
            )


def test_covariances_are_those_that_are_written(demo, rope, tmp_path):
    tracker = rope()
    limber.write_result(tmp_path / "out", tracker, limber.open(demo, start=1, end=3), covariance=True)
    result = track_all(rope(), limber.open(demo, start=1, end=3))[-1]
    rows = pd.read_csv(tmp_path / "out/points.csv").tail(len(result.ids))
    assert np.allclose(np.trace(result.covariance, axis1=1, axis2=2), result.uncertainty**2, atol=0)
    for name in ("xx", "yy", "zz", "xy", "xz", "yz"):
        row, column = ("xyz".index(axis) for axis in name)
        assert np.allclose(rows[f"c_{name}"], result.covariance[:, row, column], atol=0)


def test_a_rope_is_tracked_as_by_the_command_line(demo, rope, tmp_path):
    run_limber(
        "track",
        demo,
        "--object",
        "rope",
        "--mask",
        demo / "mask.png",
        "--start",
        1,
        "--end",
        9,
        "--out",
        tmp_path,
    )
    results = track_all(rope(), limber.open(demo, start=1, end=9))
    assert_same_tables(limber.to_pandas(results), limber.read_tables(tmp_path))
    assert np.array_equal(results[-1].mask, limber.read_mask(tmp_path / "masks/000009.png") != 0)


@pytest.mark.parametrize("kind, model", [("outline", "levelset"), ("outline", "snake"), ("patch", None)])
def test_video_is_tracked_from_a_box_as_by_the_command_line(kind, model, tmp_path):
    clip = write_clip(tmp_path / "clip")
    run_limber(
        "track",
        clip,
        "--object",
        kind,
        *(["--model", model] if model else []),
        "--box",
        "20,28,41,41",
        "--out",
        tmp_path / "out",
    )
    tracker = limber.Tracker(kind, model=model, box=(20, 28, 41, 41))
    tables = limber.to_pandas(map(tracker.track, limber.open(clip)))
    assert_same_tables(tables, limber.read_tables(tmp_path / "out"))
    assert tables.strain.empty == (kind != "patch")


def test_marks_on_a_distorted_picture_move_as_on_the_command_line(tmp_path):
    clip = write_clip(tmp_path / "clip")
    (clip / "camera.yaml").write_text(
        "image_width: 128\nimage_height: 96\ncamera_matrix: {data: [90, 0, 64, 0, 90, 48, 0, 0, 1]}\n"
        "distortion_model: plumb_bob\ndistortion_coefficients: {data: [-0.3, 0, 0, 0, 0]}\n"
    )
    (tmp_path / "points.csv").write_text("id,u,v\n0,26,48\n")
    run_limber(
        "track",
        clip,
        "--mask",
        clip / "mask.png",
        "--points",
        tmp_path / "points.csv",
        "--camera",
        clip / "camera.yaml",
        "--out",
        tmp_path / "out",
    )
    recording = limber.open(clip)
    points = recording.undistort_pixels([(26, 48)])
    assert points[0, 0] < 25
    tracker = limber.Tracker(mask=recording.undistort_mask(disc(40)), points=points)
    assert_same_tables(limber.to_pandas(map(tracker.track, recording)), limber.read_tables(tmp_path / "out"))


def test_a_result_folder_is_read_with_its_ids_and_not_if_it_is_cut_short(tmp_path):
    clip, out = write_clip(tmp_path / "clip", 2), tmp_path / "out"
    (tmp_path / "points.csv").write_text("id,u,v\nNA,40,48\n007,42,48\n=tip,44,48\n")
    run_limber("track", clip, "--mask", clip / "mask.png", "--points", tmp_path / "points.csv", "--out", out)
    assert list(limber.read_tables(out).points["id"]) == 2 * ["NA", "007", "=tip"]

    (out / "summary.json").write_text(json.dumps({"complete": False, "stopped_by": "a full disk"}))
    with pytest.raises(limber.InputError, match="a full disk"):
        limber.read_tables(out)
    assert len(limber.read_tables(out, incomplete=True).frames) == 2
    with pytest.raises(limber.InputError, match="no points.csv"):
        limber.read_tables(clip)


def test_no_results_give_tables_without_rows():
    assert all(table.empty and "frame" in table for table in limber.to_pandas([]))


@pytest.mark.parametrize("mark", [dict(mask=disc(40)), dict(box=(20, 28, 41, 41)), dict(click=(40, 48))])
def test_a_disc_is_followed(mark):
    result = track_all(limber.Tracker(pixel_size_m=1e-3, **mark), rolling_disc())[-1]
    assert (result.frame, result.status) == (5, "tracked")
    assert overlap(result.mask, disc(55)) > 0.9
    assert result.measures["area_m2"] == pytest.approx(np.pi * 0.016**2, rel=0.06)
    assert "status='tracked'" in repr(result) and len(repr(result)) < 150


def test_masks_of_a_network_are_all_that_shows_the_object():
    tracker = limber.Tracker()
    blank = limber.Frame(painted(disc(-100)))
    for u in (40, 50, 60):
        assert overlap(tracker.track(blank, mask=disc(u)).mask, disc(u)) > 0.95
    assert blank.mask is None


def test_with_depth_a_mask_takes_the_place_of_segmentation(frames, rope):
    own = track_all(rope(), frames)
    tracker = limber.Tracker("rope")
    given = [tracker.track(frame, mask=result.mask) for frame, result in zip(frames, own)]
    assert overlap(given[-1].mask, own[-1].mask) > 0.6
    nothing = np.zeros_like(own[0].mask)
    assert [tracker.track(frames[-1], mask=nothing).status for _ in range(5)][-1] != "tracked"


def test_a_scene_keeps_its_labels():
    def labels(step):
        return 7 * disc(30 + step, radius=12) + 300 * disc(95 - step, radius=12)

    scene = limber.SceneTracker(mask=labels(0))
    results = track_all(scene, [limber.Frame(painted(labels(step) > 0)) for step in range(4)])
    assert [each.label for each in scene.results] == [7, 300]
    assert overlap(results[-1][1].mask, labels(3) == 300) > 0.9
    assert list(limber.to_pandas(results).frames["object"]) == 4 * [7, 300]
    with pytest.raises(limber.InputError, match="apart"):
        scene.track(limber.Frame(painted(disc(40))), mask=disc(40))


def test_smoothing_carries_a_correction_back():
    clip = rolling_disc()
    clip[4].mask = disc(52, radius=11)
    steps = []
    results = limber.track_and_smooth(clip, mask=255 * disc(40), on_step=lambda: steps.append(1))
    assert [each[0].frame for each in results] == list(range(6)) and len(steps) >= 5
    assert overlap(results[4][0].mask, clip[4].mask) > 0.9
    with pytest.raises(ZeroDivisionError):
        limber.track_and_smooth(clip, mask=disc(40), on_step=lambda: 1 / 0)


def test_a_pose_moves_the_result_and_a_gripper_holds(frames, rope):
    pose = np.array([[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]])
    plain = rope().track(frames[0])
    tracker = rope()
    moved = tracker.track(dataclasses.replace(frames[0], pose=pose))
    assert np.allclose(moved.positions, plain.positions @ pose[:3, :3].T + pose[:3, 3], atol=1e-6)
    tracker.track(dataclasses.replace(frames[1], pose=pose, grippers=[limber.Gripper(4, moved.positions[0])]))
    assert [gripper.id for gripper in tracker.setup().handling.grippers] == [4]
    with pytest.raises(limber.InputError, match="last column"):
        tracker.track(dataclasses.replace(frames[2], pose=pose.T))


def test_a_forecast_leaves_the_tracker_as_it_is(frames, rope):
    tracker = rope(material=limber.typical_material("rope", friction=0.7))
    result = track_all(tracker, frames)[-1]
    assert result.material.friction == 0.7 and len(result.strain.stress) == len(result.mesh.vertices)
    forecast = tracker.forecast()
    forecast.advance(0.1)
    assert np.allclose(forecast.shape.vertices, result.mesh.vertices, atol=0.1)
    assert tracker.result == result
    assert np.allclose(tracker.setup().world.gravity, 9.81 * tracker.down(), atol=0.01)


class Ellipse(limber.ParametricShape):
    ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)

    def parameters(self):
        return [limber.Parameter("width", 0.8, spread=0.3)]

    def mesh(self, values):
        return limber.Mesh.chain(np.c_[np.cos(self.ANGLES), values[0] * np.sin(self.ANGLES)], closed=True)


class EllipseWithJacobian(Ellipse):
    def jacobian(self, values):
        return [np.outer(np.sin(self.ANGLES), (0, 1, 0))]


OVAL = np.hypot((U - 60) / 36, (V - 48) / 18) <= 1


@pytest.mark.parametrize("shape", [Ellipse, EllipseWithJacobian])
def test_a_shape_written_in_python_is_fitted(shape):
    tracker = limber.Tracker(mask=OVAL, shape=shape())
    result = track_all(tracker, 3 * [limber.Frame(painted(OVAL))])[-1]
    assert result.parameters["width"] == pytest.approx(0.5, abs=0.03)
    assert "width" in set(limber.to_pandas([result]).parameters["name"])


@pytest.mark.parametrize(
    "method, wrong, error, message",
    [
        ("mesh", lambda values: 1 / 0, ZeroDivisionError, "division"),
        ("mesh", lambda values: limber.Mesh.chain(np.eye(3), closed=True), limber.InputError, "another mesh"),
        ("jacobian", lambda values: np.zeros((1, 5, 3)), limber.InputError, r"\(1, 60, 3\)"),
    ],
)
def test_a_mistake_in_such_a_shape_is_an_exception(method, wrong, error, message):
    shape = Ellipse()
    tracker = limber.Tracker(mask=OVAL, shape=shape)
    tracker.track(limber.Frame(painted(OVAL)))
    setattr(shape, method, wrong)
    with pytest.raises(error, match=message):
        tracker.track(limber.Frame(painted(OVAL)))


@pytest.mark.parametrize(
    "options, error, message",
    [
        (dict(object="rop"), limber.InputError, "rope"),
        (dict(model="snek"), limber.InputError, "snake"),
        (dict(mask="absent.png"), limber.InputError, "absent.png"),
        (dict(mask=disc(40), click=(1, 1)), limber.InputError, "one way"),
        (dict(points=np.zeros((2, 9))), limber.InputError, "one row for each point"),
        (dict(points=[(1, 2), (3,)]), TypeError, "points"),
        (dict(down="z"), TypeError, "down"),
        (dict(particles=2.5), limber.InputError, "whole number"),
        (dict(shape=3), TypeError, "limber.Mesh"),
    ],
)
def test_a_wrong_option_is_told_before_the_first_frame(options, error, message):
    with pytest.raises(error, match=message):
        limber.Tracker(**options)


@pytest.mark.parametrize(
    "mark, message",
    [
        ({}, "must be marked"),
        (dict(box=(500, 0, 9, 9)), "128x96"),
        (dict(click=(-4, 0)), "128x96"),
        (dict(mask=np.ones((20, 20), bool)), "20x20"),
        (dict(mask=disc(-100)), "empty"),
    ],
)
def test_a_wrong_mark_is_told(mark, message):
    with pytest.raises(limber.InputError, match=message):
        limber.Tracker(**mark).track(rolling_disc(1)[0])


def test_a_wrong_frame_leaves_the_tracker_as_it_was(frames, rope):
    tracker = rope()
    with pytest.raises(limber.InputError, match="no frame yet"):
        tracker.result
    for frame in frames:
        with pytest.raises(limber.InputError, match="intrinsics"):
            tracker.track(dataclasses.replace(frame, camera=None))
        with pytest.raises(TypeError, match="limber.Frame"):
            tracker.track(frame.color)
        last = tracker.track(frame)
    assert last == track_all(rope(), frames)[-1]


def test_a_recording_gives_what_was_written(tmp_path):
    folder = tmp_path / "caf\udce9"  # Not UTF-8.
    pose = np.eye(4)[[1, 2, 0, 3]] + np.outer((1, 2, 3, 0), (0, 0, 0, 1))
    writer = limber.RecordingWriter(folder)
    for step in range(4):
        writer.write(
            limber.Frame(
                painted(disc(40)),
                (U + step) / 100,
                limber.Camera(90, 91, 64, 48),
                pose=pose,
                time_s=step / 2,
                order="rgb",
            )
        )
    with limber.open(folder, start=datetime.timedelta(seconds=1)) as recording:
        assert recording.frame_count == 2
        frame = next(recording)
    assert (frame.index, frame.time_s, frame.camera) == (2, 1, limber.Camera(90, 91, 64, 48))
    assert np.array_equal(frame.rgb, painted(disc(40))) and np.array_equal(frame.depth, 10 * (U + 2))
    assert np.allclose(frame.pose, pose)
    with pytest.raises(limber.InputError, match="closed"):
        next(recording)
    with pytest.raises(limber.InputError, match="exists already"):
        limber.RecordingWriter(folder)


def test_a_damaged_frame_is_told_with_its_file(tmp_path):
    clip = write_clip(tmp_path / "clip")
    shutil.copy(ROOT / "LICENSE", clip / "color/000002.png")
    with pytest.raises(limber.InputError, match="000002.png"):
        list(limber.open(clip))


def test_a_live_source_gives_only_the_newest_frame(tmp_path):
    with limber.open_live(write_clip(tmp_path / "clip"), fps=1000) as live:
        numbers = [frame.index for frame in live]
    assert numbers == sorted(set(numbers)) and numbers[-1] == 5
    with pytest.raises(limber.InputError):
        limber.open_live(f"camera:{tmp_path}/absent")


def test_a_mask_file_gets_the_lens_correction_as_on_the_command_line(tmp_path):
    writer = limber.RecordingWriter(tmp_path / "clip")
    for _ in range(2):
        writer.write(limber.Frame(painted(disc(22))))
    height, width = U.shape
    (tmp_path / "clip/camera.yaml").write_text(
        f"{{fx: 90, fy: 90, cx: {width / 2}, cy: {height / 2}, k1: -0.3, k2: 0, p1: 0, p2: 0}}"
    )
    limber.write_mask(tmp_path / "mask.png", disc(22))
    run_limber("track", tmp_path / "clip", "--mask", tmp_path / "mask.png", "--out", tmp_path / "out")
    expected = limber.read_mask(tmp_path / "out/masks/000000.png") > 0
    assert overlap(expected, disc(22)) < 0.85

    first = pickle.loads(pickle.dumps(next(limber.open(tmp_path / "clip"))))
    assert overlap(limber.Tracker("outline", tmp_path / "mask.png").track(first).mask, expected) > 0.99
    assert overlap(limber.read_mask(tmp_path / "mask.png", first) > 0, expected) > 0.99


def test_one_call_writes_the_folder_of_the_command_line(tmp_path):
    clip = write_clip(tmp_path / "clip")
    run_limber("track", clip, "--mask", clip / "mask.png", "--out", tmp_path / "theirs")

    def write(**options):
        tracker = limber.Tracker(mask=clip / "mask.png")
        return limber.write_result(tmp_path / "ours", tracker, limber.open(clip), **options)

    assert "outlines.geojson" in write().read_text()
    for name in ("frames.csv", "points.csv", "outlines.geojson", "masks/000005.png"):
        assert (tmp_path / "ours" / name).read_bytes() == (tmp_path / "theirs" / name).read_bytes()
    with pytest.raises(limber.InputError, match="overwrite"):
        write()
    write(overwrite=True)
    assert json.loads((tmp_path / "ours/summary.json").read_text())["complete"]
