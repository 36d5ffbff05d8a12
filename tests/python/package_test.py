import inspect
import os
import re
import subprocess
import sys

import limber
from support import run_python, write_clip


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


def test_what_goes_into_the_wheel_is_whole_and_tracks_by_itself(tmp_path):
    install = ["cmake", "--install", os.environ["LIMBER_BUILD"], "--component", "python"]
    subprocess.run([*install, "--prefix", tmp_path / "site"], check=True, capture_output=True)
    assert (tmp_path / "site/limber/py.typed").exists() and (tmp_path / "site/limber/_core.pyi").exists()
    script = """if True:
        import sys
        sys.path.insert(0, "site")
        import limber
        tracker = limber.Tracker(mask="clip/mask.png", points=[(40, 48)])
        for frame in limber.open("clip"):
            result = tracker.track(frame)
        print(result.status, round(result.pixels[0, 1]), "site/limber" in limber.__file__)"""
    write_clip(tmp_path / "clip")
    assert run_python("-I", "-c", script, cwd=tmp_path).split() == ["tracked", "48", "True"]
