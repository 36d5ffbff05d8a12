#!/usr/bin/env python3
"""Runs limber and pyvale's DIC on the same recordings, and prints the error and the time of each.

It needs `pip install pyvale`. The recordings have ground truth, as in docs/benchmarks.md. pyvale has its
defaults, with each of several subset sizes, and starts from the middle of the mask. Times are for all the
frames on one thread, with reading and writing. They include limber's start, but not the import of pyvale.
"""

import argparse
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyvale import dic
from scipy import ndimage

Array = NDArray[np.float64]
SUBSET_STEP_PX = 4  # The spacing of limber's field.


def read_pixels(file: Path) -> dict[tuple[int, int], tuple[float, float]]:
    rows = np.genfromtxt(file, delimiter=",", names=True)
    return {(int(row["frame"]), int(row["id"])): (row["u"], row["v"]) for row in rows if row["visible"]}


def by_limber(program: str, recording: Path, out: Path) -> dict[tuple[int, int], tuple[float, float]]:
    flags = {"object": "patch", "mask": recording / "mask.png", "points": recording / "truth/points.csv"}
    words = [f"--{name}={value}" for name, value in flags.items()]
    subprocess.run([program, "track", recording, *words, "--threads=1", f"--out={out}"], check=True,
                   capture_output=True)
    return read_pixels(out / "points.csv")


def by_pyvale(recording: Path, images: list[Path], first: Array, subset_px: int, out: Path) -> Array:
    """The displacement of each of the `first` pixels in each later frame. NaN where it has none."""
    mask = np.array(Image.open(recording / "mask.png").convert("L")) > 0
    v, u = np.unravel_index(ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1].argmax(), mask.shape)
    out.mkdir()
    dic.calculate_2d(images[0], images[1:], mask, [int(u), int(v)], subset_px, SUBSET_STEP_PX, num_threads=1,
                     output_basepath=out, output_binary=True, print_level=0)
    with contextlib.redirect_stdout(None):
        found = dic.import_2d(out / "dic_results_*", ",", binary=True, print_level=0)
    places = ((first - (np.nanmin(found.ss_x), np.nanmin(found.ss_y))) / SUBSET_STEP_PX).T[::-1]
    return np.array([[ndimage.map_coordinates(part, places, order=1, cval=np.nan) for part in both]
                     for both in zip(found.u_px, found.v_px)]).transpose(0, 2, 1)


def report(name: str, errors: Array, start_s: float) -> None:
    known = errors[np.isfinite(errors).all(axis=1)]
    rms_px = np.sqrt(np.sum(known**2) / len(known))
    print(f"  {name:12} {rms_px:8.4f} px rms on {len(known) / len(errors):4.0%} of the points,",
          f"{time.perf_counter() - start_s:6.1f} s", flush=True)


def compare(program: str, recording: Path, subsets_px: list[int], scratch: Path) -> None:
    truth = read_pixels(recording / "truth/points.csv")
    later = [key for key in truth if key[0] > 0 and (0, key[1]) in truth]
    wanted, first = np.array([truth[key] for key in later]), np.array([truth[0, key[1]] for key in later])
    images = [scratch / f"{file.stem}.tiff" for file in sorted((recording / "color").iterdir())]
    for file, copy in zip(sorted((recording / "color").iterdir()), images):  # pyvale reads grey TIFF.
        image = Image.open(file)
        (image.convert("L") if image.mode == "RGB" else image).save(copy)
    print(recording.name)
    start_s = time.perf_counter()
    found = by_limber(program, recording, scratch / "limber")
    report("limber", np.array([found.get(key, (np.nan, np.nan)) for key in later]) - wanted, start_s)
    for subset_px in subsets_px:
        start_s = time.perf_counter()
        try:
            steps = by_pyvale(recording, images, first, subset_px, scratch / str(subset_px))
        except (RuntimeError, ValueError) as failure:
            print(f"  pyvale {subset_px}: {failure}")
            continue
        own_steps = steps[[frame - 1 for frame, _ in later], np.arange(len(later))]
        report(f"pyvale {subset_px}", first + own_steps - wanted, start_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--limber", default="build/bin/limber")
    parser.add_argument("--subsets", type=int, nargs="+", default=[21, 41], help="pyvale's, in pixels")
    arguments = parser.parse_args()
    for recording in arguments.recordings:
        with tempfile.TemporaryDirectory() as scratch:
            compare(arguments.limber, recording, arguments.subsets, Path(scratch))


if __name__ == "__main__":
    main()
