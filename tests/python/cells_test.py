"""Cells in stacks that tifffile writes and reads, and in arrays. Chromium opens the report."""

import json
import pickle

import limber
import numpy as np
import pandas
import pytest
import tifffile
from support import errors_in, refusal, run_limber, text_of

TIMES, SLICES, SPACING = 6, 9, 3
Z, Y, X = np.mgrid[:SLICES, :64, :96]
IMAGEJ = dict(imagej=True, resolution=(2, 2))
SIZES = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 1.5, "TimeIncrement": 120}


def balls(time):
    """Label, z, y, x and radius, in pixels. The first divides at time 3."""
    daughters = [(3 + side, 12, 32, 30 + (2 * side - 1) * (5 + time), 6) for side in (0, 1)]
    return [(2, 10, 20 + 2 * time, 75, 8), *([(1, 12, 32, 30, 7.6)] if time < 3 else daughters)]


def labels_at(time):
    return sum(
        label * (np.sqrt((SPACING * Z - z) ** 2 + (Y - y) ** 2 + (X - x) ** 2) < radius)
        for label, z, y, x, radius in balls(time)
    ).astype(np.uint16)


LABELS = np.array([labels_at(time) for time in range(TIMES)])
# As TZCYX. The first channel is 10 times the label, and the second shows the nuclei.
NOISE = np.random.default_rng(0).normal(0.2, 0.03, LABELS.shape)
FILM = np.stack([10 * LABELS, (LABELS > 0) + NOISE], axis=2).astype(np.float32)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    metadata = {"axes": "TZCYX", "unit": "um", "spacing": 1.5, "finterval": 120}
    tifffile.imwrite(folder / "film.tif", FILM, metadata=metadata, **IMAGEJ)
    run_limber("track", folder / "film.tif", "--object", "cells", "--channel", 2, "--out", folder / "out")
    return folder / "out"


def test_a_hyperstack_is_measured_in_its_own_units_and_in_each_channel(result):
    last = pandas.read_csv(result / "frames.csv").query("frame == 5").sort_values("centroid_u_m")
    assert list(last.time) == [600] * 3
    assert np.allclose(last.volume_m3, 4 / 3 * np.pi * (0.5e-6 * np.array([6, 6, 8])) ** 3, rtol=0.15, atol=0)
    assert np.allclose(last.intensity_1, [30, 40, 20], rtol=0.1)
    assert np.allclose(last.speed_m_per_s, np.array([1, 1, 2]) * 0.5e-6 / 120, rtol=0.15, atol=0)
    assert last.parent.iloc[0] == last.parent.iloc[1] != last.parent.iloc[2] == 0


def test_the_exports_agree_with_the_film_and_each_other(result):
    with tifffile.TiffFile(result / "labels.tif") as file:
        assert (file.series[0].axes, file.imagej_metadata["spacing"]) == ("TZYX", 1.5)
        assert (file.imagej_metadata["finterval"], file.pages[0].tags["XResolution"].value) == (120, (2, 1))
        labels = file.asarray()
    assert ((labels > 0) != (LABELS > 0)).sum() < 0.15 * (LABELS > 0).sum()
    for label, time, *place in pandas.read_csv(result / "tracks.csv").values:
        assert np.allclose(np.argwhere(labels[int(time)] == label).mean(axis=0), place, atol=0.01)
    tracks = np.loadtxt(result / "ctc/res_track.txt", dtype=int)
    assert sorted(map(tuple, tracks[:, 1:3])) == [(0, 2), (0, 5), (3, 5), (3, 5)]
    assert list(tracks[2:, 3]) == [tracks[tracks[:, 2] == 2, 0][0]] * 2
    for time in range(TIMES):
        mask = tifffile.imread(result / f"ctc/mask{time:03}.tif")
        assert set(mask[labels[time] > 0]) == {row[0] for row in tracks if row[1] <= time <= row[2]}
    assert list(pandas.read_csv(result / "lineage.csv").last_frame[2:]) == [5, 5]


def test_the_report_has_micrometres_minutes_and_a_tree_to_click(result, browser):
    browser.get((result / "report.html").as_uri() + "#4")
    assert "8 min" in text_of(browser, "position")
    assert all(unit in text_of(browser, "plots") for unit in ("µm³", "µm/min"))
    tree = browser.find_element("css selector", "#lineage canvas")
    browser.execute_script("arguments[0].onclick({offsetX: 5000, offsetY: 18 + 11 * 1.5})", tree)
    assert text_of(browser, "position") == "frame 2 · 4 min"  # The mother lies between her daughters.
    assert not errors_in(browser)


@pytest.mark.parametrize("axes", ["TZCYX", "TCZYX", "CTZYX", "ZCTYX"])
@pytest.mark.parametrize("is_ome", [True, False])
def test_planes_come_as_they_were_saved_in_any_order(tmp_path, axes, is_ome):
    array = FILM.transpose(*map("TZCYX".index, axes))
    options = dict(ome=is_ome, metadata={"axes": axes, **SIZES}, photometric="minisblack")
    tifffile.imwrite(tmp_path / "film.tif", array, **options)
    spacing = {} if is_ome else {"slice_spacing_px": SPACING}
    for frames in (
        limber.open(tmp_path / "film.tif", channel=2, with_planes=True, **spacing),
        limber.frames_of(array, axes, channel=2, slice_spacing_px=SPACING),
    ):
        for frame, planes in zip(frames, FILM, strict=True):
            assert np.array_equal(frame.planes.channels, planes.swapaxes(0, 1))
            assert (frame.planes.channel, frame.planes.slice_spacing_px) == (1, pytest.approx(SPACING))


def test_floats_keep_their_proportions_for_any_object(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", FILM[:, 4, 0], metadata={"axes": "TYX"}, **IMAGEJ)
    colors = np.array([frame.color for frame in limber.open(tmp_path / "film.tif")])
    assert np.allclose(colors, FILM[:, 4, 0] * 65535 / 40, atol=1)


def test_an_array_is_tracked_with_masks_of_booleans_and_can_be_pickled():
    tracker = limber.SceneTracker("cells")
    for frame in limber.frames_of(FILM, "tzcyx", channel=2, slice_spacing_px=SPACING):
        results = tracker.track(frame, mask=LABELS[frame.index] > 0)
        tracker = pickle.loads(pickle.dumps(tracker))
    assert sorted(cell.parent > 0 for cell in results) == [False, True, True]
    assert sum(cell.volume_in_box.sum() for cell in results) == (LABELS[-1] > 0).sum()


def test_a_stack_of_masks_is_linked_corrected_and_edited(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", FILM[:, 4, 1], metadata={"axes": "TYX"}, **IMAGEJ)
    afresh = [np.where(mask > 0, 1 + (mask + time) % 5, 0) for time, mask in enumerate(LABELS[:, 4])]
    tifffile.imwrite(tmp_path / "masks.tif", np.array(afresh, np.int32))
    flags = ["track", tmp_path / "film.tif", "--masks", tmp_path / "masks.tif", "--overwrite"]
    flags += ["--out", tmp_path / "out"]
    limber.write_mask(tmp_path / "first.png", afresh[0])
    assert "numbered afresh" in refusal(*flags, "--object", "outline", "--mask", tmp_path / "first.png")
    run_limber(*flags, "--object", "cells")
    assert list(pandas.read_csv(tmp_path / "out/lineage.csv").parent) == [0, 0, 2, 2]

    painted = limber.read_mask(tmp_path / "out/masks/000001.png")
    (tmp_path / "painted").mkdir()
    limber.write_mask(tmp_path / "painted/000001.png", painted * (painted != 3))
    (tmp_path / "edits.csv").write_text("object,parent,same_as\n4,,2\n70,3,\n")
    fixes = ["--corrections", tmp_path / "painted", "--edits", tmp_path / "edits.csv"]
    run_limber(*flags, "--object", "cells", *fixes)
    rows = pandas.read_csv(tmp_path / "out/lineage.csv").values[:, :4]
    assert "the edits name 70" in (tmp_path / "out/summary.json").read_text()
    assert rows.tolist() == [[2, 0, 0, 5], [3, 0, 0, 0], [5, 0, 3, 5]]


def test_a_failed_click_is_left_out(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", FILM[:, 4, 1], metadata={"axes": "TYX"}, **IMAGEJ)
    clicks = "--click 30,32 --click 31,32 --click 75,20".split()
    run_limber("track", tmp_path / "film.tif", "--object", "cells", *clicks, "--out", tmp_path / "out")
    assert "1 of the 3 marks" in (tmp_path / "out/summary.json").read_text()
    assert list(pandas.read_csv(tmp_path / "out/lineage.csv").parent) == [0, 0, 1, 1]


def test_what_a_file_leaves_open_is_asked_for(result, tmp_path):
    flags = ["--object", "cells", "--out", tmp_path / "out"]
    assert "--channel, from 1 to 2" in refusal("track", result.parent / "film.tif", *flags)
    tifffile.imwrite(tmp_path / "slices.tif", FILM[0, :, 1], metadata={"axes": "ZYX"}, imagej=True)
    assert "--slice-spacing or --fps" in refusal("track", tmp_path / "slices.tif", *flags)
    (tmp_path / "film.czi").write_bytes(b"ZISRAWFILE" + bytes(40))
    assert "bfconvert" in refusal("track", tmp_path / "film.czi", *flags)


def test_of_a_whole_result_that_comes_back_only_the_edited_frames_are_corrections(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", FILM[:, 4, 1], metadata={"axes": "TYX"}, **IMAGEJ)

    def run(name, *flags):
        run_limber("track", tmp_path / "film.tif", "--object", "cells", *flags, "--out", tmp_path / name)
        return tifffile.imread(tmp_path / name / "labels.tif"), (tmp_path / name / "lineage.csv").read_text()

    labels, lineage = run("first")
    assert run("same", "--corrections", tmp_path / "first/labels.tif")[1] == lineage
    for frame in 0, 1:
        edited = labels.copy()
        edited[frame][labels[frame] == labels[frame, 20 + 2 * frame, 75]] = 0
        tifffile.imwrite(tmp_path / "whole.tif", edited)
        (tmp_path / f"one{frame}").mkdir()
        limber.write_mask(tmp_path / f"one{frame}/{frame:06}.png", edited[frame])
        whole = run(f"whole{frame}", "--corrections", tmp_path / "whole.tif")
        alone = run(f"alone{frame}", "--corrections", tmp_path / f"one{frame}")
        assert whole[1] == alone[1] != lineage and np.array_equal(whole[0], alone[0])


def test_a_volume_that_ends_within_a_cell_cuts_it():
    for slices, is_cut in (slice(None), False), (slice(4, None), True):
        frames = limber.frames_of(FILM[:1, slices, 1], "tzyx", slice_spacing_px=SPACING)
        cells = limber.SceneTracker("cells", LABELS[0, slices]).track(next(frames))
        assert [cell.measures["cut_share"] > 0 for cell in cells] == [is_cut] * 2


def test_times_and_scale_reach_the_result_from_an_array_and_from_a_folder(tmp_path):
    frames = limber.frames_of(FILM[:, 4, 1], "tyx", interval_s=300)
    limber.write_result(tmp_path / "array", limber.SceneTracker("cells"), frames)
    with tifffile.TiffFile(tmp_path / "array/labels.tif") as labels:
        assert labels.imagej_metadata["finterval"] == 300

    (tmp_path / "in").mkdir()
    for time, plane in enumerate((9000 * FILM[:2, 4, 1]).astype("uint16")):
        tifffile.imwrite(tmp_path / f"in/{time}.tif", plane, metadata={"unit": "um"}, **IMAGEJ)
    assert next(limber.open(tmp_path / "in", with_planes=True)).planes.pixel_size_m == pytest.approx(0.5e-6)


def test_a_stack_is_not_tracked_without_its_other_planes(tmp_path):
    tifffile.imwrite(tmp_path / "plane.tif", FILM[0, 4, 1])
    assert len(limber.SceneTracker("cells").track(next(limber.open(tmp_path / "plane.tif")))) == 2
    for axes, planes in ("CYX", FILM[0, 4, ::-1]), ("ZYX", FILM[0, 4:, 1]):
        tifffile.imwrite(tmp_path / "a.tif", planes, metadata={"axes": axes, "spacing": 1.5}, **IMAGEJ)
        with pytest.raises(limber.InputError, match="with_planes"):
            limber.SceneTracker("cells").track(next(limber.open(tmp_path / "a.tif", channel=1)))


def test_a_flag_that_contradicts_the_stack_is_warned_of(result, tmp_path):
    flags = ["--object", "cells", "--channel", 2, "--end", 0, "--out", tmp_path]
    run_limber("track", result.parent / "film.tif", *flags, "--pixel-size", 0.5, "--fps", 120)
    warnings = " ".join(json.loads((tmp_path / "summary.json").read_text())["warnings"])
    assert "5e-07 m wide" in warnings and "0.008333 frames a second" in warnings
