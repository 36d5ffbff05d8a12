"""Uses an installed wheel as a newcomer would. Its argument is the repository's data/."""

import json
import pathlib
import subprocess
import sys
import tempfile

import limber
import numpy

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

    for source, frames in ("films/uneven.mp4", 11), ("stacks/16_imagej.tif", 3):
        read = list(limber.open(data / source))
        assert len(read) == frames
        mask = numpy.zeros(read[0].color.shape[:2], bool)
        mask[2:10, 2:12] = True
        limber.write_mask(work / f"{frames}.png", mask)
        assert frames_of("track", data / source, "--mask", f"{frames}.png", out=f"from_{frames}") == frames

    # The sample bag's pictures are too small to track.
    subprocess.run(["limber", "convert", data / "bags/wrist.bag", "--out", work / "bag"], check=True)
    assert len(list(limber.open(work / "bag"))) == len(list(limber.open(data / "bags/wrist.bag"))) == 4

    tracker = limber.Tracker("rope", recording / "mask.png")
    assert all(tracker.track(frame).status == "tracked" for frame in limber.open(recording, end=9))
