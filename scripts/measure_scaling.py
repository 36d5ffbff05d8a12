#!/usr/bin/python3
"""Shows how the cost of tracking outlines grows with the frame, the object and the number of objects.

Draws 16-bit stacks of drifting, mottled cells, tracks them, and prints a Markdown table.
Needs python3-numpy and python3-pil.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

FRAMES = 20


@dataclass
class Case:
    width: int
    height: int
    radius: int
    columns: int = 1
    rows: int = 1


CASES = [
    Case(854, 480, 60),
    Case(3840, 2160, 60),
    Case(3840, 2160, 500),
    Case(1024, 512, 13, 5, 4),
    Case(1024, 512, 13, 20, 10),
]


def draw(case: Case, frame: int) -> tuple[np.ndarray, np.ndarray]:
    """A picture and its labels. Each cell circles its own place, and stretches as it goes."""
    picture = np.random.default_rng(frame).normal(900, 25, (case.height, case.width))
    labels = np.zeros(picture.shape, np.uint16)
    reach = int(1.7 * case.radius)
    down, right = np.mgrid[-reach:reach, -reach:reach] / case.radius
    for index in range(case.columns * case.rows):
        u = int((index % case.columns + 0.5) * case.width / case.columns)
        v = int((index // case.columns + 0.5) * case.height / case.rows)
        phase = index + 0.2 * frame
        stretch = 1 + 0.15 * np.sin(1.3 * phase)
        x, y = (right - 0.4 * np.cos(phase)) / stretch, (down - 0.4 * np.sin(phase)) * stretch
        inside = x * x + y * y < 1
        window = np.s_[v - reach:v + reach, u - reach:u + reach]
        picture[window] += inside * (400 + 100 * np.sin(7 * x + index) * np.sin(6 * y))
        labels[window][inside] = index + 1
    return picture.astype(np.uint16), labels


def measure(limber: str, case: Case, folder: Path) -> None:
    pages = [Image.fromarray(draw(case, frame)[0]) for frame in range(FRAMES)]
    pages[0].save(folder / "stack.tif", save_all=True, append_images=pages[1:])
    Image.fromarray(draw(case, 0)[1]).save(folder / "mask.png")
    truth = draw(case, FRAMES - 1)[1]
    for model in ("levelset", "snake"):
        out = folder / "result"
        command = [limber, "track", str(folder / "stack.tif"), "--mask", str(folder / "mask.png")]
        command += ["--model", model, "--threads", "2", "--out", str(out), "--overwrite"]
        subprocess.run(command, check=True, capture_output=True)
        summary = json.loads((out / "summary.json").read_text())
        found = np.array(Image.open(out / "masks" / f"{FRAMES - 1:06d}.png"))
        overlap = ((found == truth) & (truth > 0)).sum() / ((found > 0) | (truth > 0)).sum()
        print(f"| {case.width}x{case.height} | {case.columns * case.rows} of radius {case.radius} | {model} "
              f"| {overlap:.2f} | {summary['track_ms_median']:.1f} | {summary['peak_memory_mb']:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limber", default="build/bin/limber")
    limber = parser.parse_args().limber
    print("| Frame | Cells | Model | J in the last frame | ms per frame | Peak MB |\n|-|-|-|-|-|-|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            measure(limber, case, Path(folder))


if __name__ == "__main__":
    main()
