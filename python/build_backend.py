"""Builds limber's wheel with CMake, as pip asks for it by PEP 517. The working folder is the project's root.

CMAKE_ARGS adds to CMake's arguments, and CMAKE_BUILD_PARALLEL_LEVEL sets the number of compilers.
"""

import base64
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

INTERPRETER = "cp{}{}".format(*sys.version_info)
TAG = f"{INTERPRETER}-{INTERPRETER}{sys.abiflags}-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"


def version() -> str:
    return str(re.findall(r"project\(limber VERSION (\S+)", Path("CMakeLists.txt").read_text("utf-8"))[0])


def metadata() -> bytes:
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {version()}",
        f"Summary: {project['description']}",
        f"License: {project['license']}",
        f"Requires-Python: {project['requires-python']}",
        "Description-Content-Type: text/markdown",
    ]
    lines += [f"Requires-Dist: {each}" for each in project.get("dependencies", ())]
    for extra, needs in project["optional-dependencies"].items():
        lines += [
            f"Provides-Extra: {extra}",
            *(f'Requires-Dist: {each}; extra == "{extra}"' for each in needs),
        ]
    return "\n".join([*lines, "", Path(project["readme"]).read_text("utf-8")]).encode()


def compilers_at_once() -> int:
    """As scripts/setup.sh has it: Eigen's templates take about 1.5 GB in each."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, memory // (1500 << 20)))


def compile_package() -> Path:
    if not shutil.which("cmake"):
        sys.exit(
            "limber needs CMake. Install the packages that scripts/packages.txt lists for build and python."
        )
    # The folder stays, so that installing again compiles only what has changed.
    build = Path("build-python")
    subprocess.run(
        [
            "cmake",
            "--fresh",
            "-S",
            ".",
            "-B",
            build,
            *(["-GNinja"] if shutil.which("ninja") else []),
            "-DCMAKE_BUILD_TYPE=Release",
            "-DLIMBER_BUILD_PROGRAM=OFF",
            "-DLIMBER_INSTALL=OFF",
            "-DLIMBER_PYTHON=ON",
            f"-DPython_EXECUTABLE={sys.executable}",
            *shlex.split(os.environ.get("CMAKE_ARGS", "")),
        ],
        check=True,
    )
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(compilers_at_once())
    subprocess.run(["cmake", "--build", build, "--target", "limber_python", "--parallel", jobs], check=True)
    return build


def pack(build: Path, wheel_directory: str) -> str:
    """Makes a wheel of the package in a build folder."""
    with tempfile.TemporaryDirectory() as staged:
        subprocess.run(
            ["cmake", "--install", build, "--component", "python", "--strip", "--prefix", staged], check=True
        )
        files = {str(file.relative_to(staged)): file.read_bytes() for file in Path(staged).glob("limber/*")}
    info = f"limber-{version()}.dist-info"
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/LICENSE"] = Path("LICENSE").read_bytes()
    files[
        f"{info}/WHEEL"
    ] = f"Wheel-Version: 1.0\nGenerator: limber\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = Path(wheel_directory, f"limber-{version()}-{TAG}.whl")
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return wheel.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    return pack(compile_package(), wheel_directory)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    """Lets pip see the version and the requirements without the long build."""
    info = Path(metadata_directory, f"limber-{version()}.dist-info")
    info.mkdir()
    (info / "METADATA").write_bytes(metadata())
    return info.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Archives the files that git tracks."""
    stem = f"limber-{version()}"
    names = subprocess.run(["git", "ls-files", "-z"], check=True, capture_output=True, text=True).stdout
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for name in names.split("\0")[:-1]:
            archive.add(name, f"{stem}/{name}")
        with tempfile.TemporaryDirectory() as folder:
            archive.add(
                Path(folder, prepare_metadata_for_build_wheel(folder), "METADATA"), f"{stem}/PKG-INFO"
            )
    return f"{stem}.tar.gz"
