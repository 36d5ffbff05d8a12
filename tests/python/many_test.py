"""examples/track_many.py, with real worker processes."""

import os
import shutil
import subprocess
import sys

import limber
import pytest
from support import ROOT, track_all, write_clip

# Each process of a batch loads this. It keeps them to this machine, and kills a worker that is about to
# write a certain file, as a crash or a lack of memory would.
WATCHER = """
import os, sys

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            print("BEYOND LOOPBACK", event, arguments[1], flush=True)
            raise PermissionError("only loopback")
    if event == "open" and str(arguments[0]).endswith(os.environ["FATAL_FILE"]):
        os.kill(os.getpid(), 9)

sys.addaudithook(watch)
"""


@pytest.fixture
def batch(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)

    def run(*names, fatal_file="no file"):
        environment = dict(
            os.environ,
            FATAL_FILE=fatal_file,
            DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0",
            PYTHONPATH=f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}",
        )
        done = subprocess.run(
            [sys.executable, ROOT / "examples/track_many.py", *names, "--out", "out", "--workers", "2"],
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            text=True,
            timeout=600,
        )
        assert "BEYOND LOOPBACK" not in done.stdout
        return done.returncode, done.stdout

    return run


def finished(out):
    return {file.parent.name: file.stat().st_mtime_ns for file in out.glob("[!.]*/points.csv")}


def test_bad_recordings_fail_alone_and_a_rerun_does_only_what_is_missing(batch, tmp_path):
    names, out = ["fatal", "a", "damaged", "b", "c"], tmp_path / "out"
    for place, name in enumerate(names):
        write_clip(tmp_path / name, 4 + place)
    shutil.copy(ROOT / "LICENSE", tmp_path / "damaged/color/000002.png")

    status, said = batch(*names, fatal_file="fatal/parameters.csv")
    assert status == 1 and "fatal: FAILED" in said and "damaged: FAILED" in said and "000002.png" in said
    first = finished(out)
    assert sorted(first) == sorted(path.name for path in out.glob("[!.]*")) == ["a", "b", "c"]
    assert list(out.glob(".*/fatal/points.csv")), "the worker was to die half way through writing"

    shutil.copy(tmp_path / "a/color/000002.png", tmp_path / "damaged/color")
    status, said = batch(*names)
    assert status == 0 and "3 of 5 are finished already" in said
    assert sorted(finished(out)) == sorted(names) and first.items() < finished(out).items()
    for name in names:
        alone = track_all(limber.Tracker(mask=tmp_path / name / "mask.png"), limber.open(tmp_path / name))
        assert list(limber.read_tables(out / name).points["u"]) == pytest.approx(
            list(limber.to_pandas(alone).points["u"])
        )


def test_recordings_of_one_name_are_refused(batch, tmp_path):
    assert batch("monday/walk", "tuesday/walk")[0] == 2 and not (tmp_path / "out").exists()
