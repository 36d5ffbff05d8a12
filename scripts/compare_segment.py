#!/usr/bin/python3
"""Times `limber segment` beside scikit-image, from the same start, and says how well their masks agree.

Times are CPU time on one thread, the least of several runs. "Fit" runs from decoded pixels to the answer, and
"command" is a whole process that reads the picture and writes the mask. morphological_chan_vese has no test
for convergence, so it gets the fewest iterations that bring it within J = 0.999 of where it ends.
active_contour has the blur, the points and the beta of the example in its manual, with an alpha and a gamma
that bring it to rest sooner. limber has its defaults, and for the snake the same blur.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import skimage
from numpy.typing import NDArray
from PIL import Image, ImageSequence
from skimage.color import rgb2gray
from skimage.draw import polygon2mask
from skimage.filters import gaussian
from skimage.segmentation import active_contour, morphological_chan_vese

Mask = NDArray[np.bool_]
Picture = NDArray[np.uint8]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def read_picture(*files: Path) -> Picture:
    pages = [np.array(page) for file in files for page in ImageSequence.Iterator(Image.open(file))]
    return pages[0] if len(pages) == 1 else np.stack(pages)


def write_picture(file: Path, picture: Picture, is_stack: bool) -> None:
    first, *rest = [Image.fromarray(page) for page in (picture if is_stack else picture[np.newaxis])]
    first.save(file, save_all=is_stack, append_images=rest)


def sample(name: str) -> Callable[[], Picture]:
    return lambda: read_picture(Path(skimage.__file__).parent / "data" / f"{name}.png")


def flower(side: int, lobes: float, noise: float, axes: int = 2) -> Callable[[], Picture]:
    """A bright blob with five lobes, whose height is `lobes` of its radius, at a contrast of 100."""
    def draw() -> Picture:
        offsets = np.indices((side,) * axes) - side / 2
        radius = 0.3 * side * (1 + lobes * np.cos(5 * np.arctan2(offsets[-2], offsets[-1])))
        share = np.clip(radius - np.sqrt((offsets ** 2).sum(axis=0)) + 0.5, 0, 1)
        grain = np.random.default_rng(1).normal(0, noise, share.shape)
        return np.clip(75 + 100 * share + grain, 0, 255).astype(np.uint8)
    return draw


@dataclass(frozen=True)
class Case:
    name: str
    picture: Callable[[], Picture]
    circle: tuple[int, ...]  # As --circle: u, v, in a stack the slice, and the radius.
    snake: tuple[float, float] | None = None  # Alpha and gamma for active_contour. With none, Chan-Vese.

    @property
    def is_stack(self) -> bool:
        return len(self.circle) == 4

    def start(self, shape: tuple[int, ...]) -> Mask:
        u, v, *slice_at, radius = self.circle
        axes = np.ogrid[tuple(slice(length) for length in shape)]
        return np.asarray(sum((axis - at) ** 2 for axis, at in zip(axes, [*slice_at, v, u])) <= radius ** 2)


CASES = [
    Case("drawn, 512x512", flower(512, 0.25, 15), (256, 256, 100)),
    Case("drawn, 1024x1024", flower(1024, 0.25, 15), (512, 512, 200)),
    Case("drawn, 96x96x96", flower(96, 0.25, 15, axes=3), (48, 48, 48, 16)),
    Case("cell", sample("cell"), (428, 375, 100)),
    Case("one of the coins", sample("coins"), (347, 186, 42)),
    Case("camera", sample("camera"), (200, 250, 150)),
    Case("drawn, 512x512", flower(512, 0.04, 5), (256, 256, 200), snake=(0.1, 0.005)),
    Case("drawn, 1024x1024", flower(1024, 0.04, 5), (512, 512, 350), snake=(0.015, 0.001)),
    Case("cell", sample("cell"), (428, 375, 70), snake=(0.1, 0.005)),
    Case("one of the coins", sample("coins"), (347, 186, 38), snake=(0.1, 0.02)),
    Case("astronaut", sample("astronaut"), (220, 100, 100), snake=(0.1, 0.005)),
]


def jaccard(first: Mask, second: Mask) -> float:
    return float((first & second).sum() / max((first | second).sum(), 1))


def iterations_needed(case: Case, picture: Picture) -> int:
    batch = 20  # Even, since the smoothing alternates between two operators.
    masks = [case.start(picture.shape)]
    while len(masks) <= batch or jaccard(masks[-1], masks[-1 - batch]) < 0.9999:
        morphological_chan_vese(picture, batch, masks.pop(), iter_callback=lambda now: masks.append(now > 0))
    return next(count for count, mask in enumerate(masks) if jaccard(mask, masks[-1]) >= 0.999)


def run_reference(case: Case, source: Path, iterations: int) -> None:
    """The whole scikit-image program."""
    picture = read_picture(source)
    began = time.process_time()
    if case.snake:
        u, v, radius = case.circle
        angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
        ring = np.stack([v + radius * np.sin(angles), u + radius * np.cos(angles)], axis=1)
        blurred = gaussian(rgb2gray(picture) if picture.ndim == 3 else picture, 3)
        ring = active_contour(blurred, ring, alpha=case.snake[0], beta=10, gamma=case.snake[1])
        print(time.process_time() - began)
        mask = polygon2mask(blurred.shape, ring)
    else:
        mask = morphological_chan_vese(picture, iterations, case.start(picture.shape))
        print(time.process_time() - began)
    write_picture(source.with_stem("reference"), mask.astype(np.uint8) * 255, case.is_stack)


def timed(*command: object) -> tuple[float, str]:
    """The CPU seconds that a program takes, and what it prints."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output([str(word) for word in command], env=os.environ | ONE_THREAD, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def compare(number: int, limber: Path, repeats: int, folder: Path) -> str:
    case = CASES[number]
    picture = case.picture()
    source = folder / ("picture.tif" if case.is_stack else "picture.png")
    write_picture(source, picture, case.is_stack)
    iterations = 0 if case.snake else iterations_needed(case, picture)
    flags = ["--model", "snake", "--force", "edge", "--blur", "3"] if case.snake else []
    runs = []
    for _ in range(repeats):
        their_command, printed = timed(sys.executable, __file__, "--reference", number, source, iterations)
        our_command, _ = timed(limber, "segment", source, "--circle", ",".join(map(str, case.circle)), *flags,
                               "--out", folder / "out", "--overwrite")
        our_fit = json.loads((folder / "out/summary.json").read_text())["fit_cpu_ms"] / 1000
        runs.append([float(printed), our_fit, their_command, our_command])
    agreement = jaccard(read_picture(source.with_stem("reference")) > 0,
                        read_picture(*sorted(folder.glob("out/masks/*.png"))) > 0)
    times = [f"{1000 * theirs:.0f} / {1000 * ours:.1f} | {theirs / ours:.1f}"
             for theirs, ours in np.min(runs, axis=0).reshape(2, 2)]
    method = "Snake" if case.snake else "Chan-Vese"
    return f"| {method} | {case.name} | {agreement:.3f} | {' | '.join(times)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=int, help="rows of the table, from 0 (default: all)")
    parser.add_argument("--limber", type=Path, default=Path(__file__).parent.parent / "build/bin/limber")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--reference", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.reference:
        case, source, iterations = arguments.reference
        run_reference(CASES[int(case)], Path(source), int(iterations))
        return
    print("| Method | Picture | J | Fit, ms: scikit-image / limber | Ratio | Command, ms | Ratio |")
    print("|-|-|-|-|-|-|-|")
    for number in arguments.cases or range(len(CASES)):
        with tempfile.TemporaryDirectory() as folder:
            print(compare(number, arguments.limber, arguments.repeats, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
