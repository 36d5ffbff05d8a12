import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import limber
from support import ROOT, run_python, write_clip


def test_the_stubs_match_the_compiled_modules(tmp_path):
    (tmp_path / "mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy.stubtest",
            "--concise",
            "--mypy-config-file",
            "mypy.ini",
            "limber._core",
            "limber._cameras",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    # pybind11 gives each class a metaclass and some members of its own, so there is always something to say.
    of_pybind11 = re.compile(r"metaclass differs|\.(__init__|_pybind11_\w+) ")
    findings = done.stdout.splitlines()
    assert findings, done.stderr
    assert [line for line in findings if not of_pybind11.search(line)] == []


def test_all_that_is_public_is_documented():
    public = [getattr(limber, name) for name in [*limber.__all__, "open"]]
    members = [
        member
        for each in public
        if inspect.isclass(each)
        for name, member in inspect.getmembers(each)
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
    ]
    # A dataclass without a docstring gets its signature as one.
    assert [
        each
        for each in public + members
        if not each.__doc__ or each.__doc__.startswith(f"{getattr(each, '__name__', '')}(")
    ] == []


def test_the_wheel_installs_and_tracks_with_no_other_package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python")
    monkeypatch.chdir(ROOT)
    import build_backend

    wheel = tmp_path / build_backend.pack(Path(os.environ["LIMBER_BUILD"]), tmp_path)
    run_python(
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-index",
        "--disable-pip-version-check",
        "--target",
        tmp_path / "site",
        wheel,
    )
    assert (tmp_path / "site/limber/py.typed").exists() and (tmp_path / "site/limber/_core.pyi").exists()
    script = """if True:
        import importlib.metadata, sys
        sys.path.append("site")
        import limber
        tracker = limber.Tracker(mask="clip/mask.png", points=[(40, 48)])
        for frame in limber.open("clip"):
            result = tracker.track(frame)
        print(importlib.metadata.version("limber"))
        print(result.status, round(result.pixels[0, 1]), "numpy" in sys.modules)"""
    write_clip(tmp_path / "clip")
    assert run_python("-I", "-S", "-c", script, cwd=tmp_path).split() == [
        limber.__version__,
        "tracked",
        "48",
        "False",
    ]
