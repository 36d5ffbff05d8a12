"""The command line on what Python makes for it."""

import json
import shutil

import limber
import numpy as np
import pandas
import pytest
import tifffile
from support import ROOT, disc, refusal, run_limber


def test_a_run_is_recorded_with_its_gaps_and_grippers(demo, tmp_path):
    source = shutil.copytree(demo, tmp_path / "in")
    for kind in "color", "depth":
        (source / kind / "000003.png").unlink()
    rows = [f"{frame},0,{0.01 * frame},0,0.8" for frame in range(30)]
    (tmp_path / "grippers.csv").write_text("\n".join(["frame,id,x,y,z", *rows]))
    flags = ["--object", "rope", "--mask", demo / "mask.png", "--end", 6]
    kept = tmp_path / "kept"
    run_limber("track", source, *flags, "--grippers", tmp_path / "grippers.csv", "--record", kept, "--stream")
    assert [frame.index for frame in limber.open(kept)] == [0, 1, 2, 4, 5, 6]
    table = pandas.read_csv(kept / "grippers.csv")
    assert len(table) == 6 and np.allclose(table.x, 0.01 * table.frame)
    run_limber("track", kept, *flags, "--grippers", kept / "grippers.csv", "--stream")


def test_a_copy_of_a_result_without_its_list_is_not_overwritten(demo, tmp_path):
    flags = ["track", demo, "--object", "rope", "--mask", demo / "mask.png", "--end", 1, "--out", tmp_path]
    run_limber(*flags)
    for extra in ".limber-result", "crossings.csv":
        (tmp_path / extra).unlink()
    (tmp_path / "masks/000001.png").write_text("painted")
    refusal(*flags, "--overwrite")
    assert (tmp_path / "masks/000001.png").read_text() == "painted"


@pytest.mark.parametrize("is_inverted", [False, True])
def test_a_pose_that_leaves_the_table_askew_is_warned_of(demo, rope, frames, tmp_path, is_inverted):
    tracker = rope()
    tracker.track(frames[0])
    up = -tracker.down()
    ahead = np.cross(up, (1, 0.5, 0))
    ahead /= np.linalg.norm(ahead)
    pose = np.eye(4)
    pose[:3, :3] = np.cross(ahead, up), ahead, up
    np.savetxt(tmp_path / "pose.txt", pose.T if is_inverted else pose)
    flags = ["--object", "rope", "--mask", demo / "mask.png", "--end", 0, "--pose", tmp_path / "pose.txt"]
    run_limber("track", demo, *flags, "--out", tmp_path / "out")
    warnings = json.loads((tmp_path / "out/summary.json").read_text())["warnings"]
    assert any("tilted" in each for each in warnings) == is_inverted


def test_a_design_in_millimetres_is_refused(tmp_path):
    lines = (ROOT / "examples/insole.toml").read_text().splitlines()
    wanted = next(place for place, line in enumerate(lines) if line.startswith("curve"))
    lines[wanted] = "curve = [[1, 20], [3, 80]]"
    (tmp_path / "design.toml").write_text("\n".join(lines))
    assert "in metres" in refusal("design", tmp_path / "design.toml")


@pytest.mark.parametrize("spacing", ["2", "2000mm", "4px"])
def test_one_channel_of_a_stack_is_segmented_and_a_bare_spacing_is_a_length(tmp_path, spacing):
    rod = np.stack([disc(90), disc(40)]) * np.ones((6, 1, 1, 1))
    tifffile.imwrite(tmp_path / "a.tif", (200 * rod).astype("uint8"), imagej=True, metadata={"axes": "ZCYX"})
    flags = ["--box", "20,28,40,40", "--pixel-size", 0.5, "--slice-spacing", spacing]
    run_limber("segment", tmp_path / "a.tif", "--channel", 2, *flags, "--out", tmp_path / "out")
    volume = json.loads((tmp_path / "out/summary.json").read_text())["measures"]["volume_m3"]
    assert volume == pytest.approx(np.pi * 8**2 * 6 * 2, rel=0.15)
