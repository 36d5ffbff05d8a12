"""Uses an installed wheel as a newcomer would. Its argument is the repository's data/."""

import json
import pathlib
import subprocess
import sys
import tempfile

import limber

data = pathlib.Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as name:
    work = pathlib.Path(name)

    def frames_of(*arguments, out):
        subprocess.run(["limber", *map(str, arguments), "--out", out], cwd=work, check=True)
        return json.loads((work / out / "summary.json").read_text())["frames"]

    assert frames_of("demo", out="demo") > 1
    recording = work / "demo/recording"
    rope = ["--object", "rope", "--mask", recording / "mask.png", "--end", "9"]
    count = frames_of("track", recording, *rope, "--video", "--mcap", out="filmed")
    assert len(list(limber.open(work / "filmed/overlay.mp4"))) == count

    for source, frames in ("films/uneven.mp4", 11), ("bags/wrist.bag", 4), ("stacks/16_imagej.tif", 3):
        assert len(list(limber.open(data / source))) == frames
        assert frames_of("track", data / source, "--box", "2,2,10,8", out=f"from_{frames}") == frames

    tracker = limber.Tracker("rope", recording / "mask.png")
    assert all(tracker.track(frame).status == "tracked" for frame in limber.open(recording, end=9))
