#!/usr/bin/python3
"""Shows how the cost of tracking with depth grows at ten times the pixels, vertices, points and objects.

Draws mottled balls that drift before a wall, tracks them as solids, and prints a Markdown table.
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
RADIUS_M = 0.07


@dataclass
class Case:
    name: str
    zoom: float = 1
    rings: int = 22
    points: int = 1000
    objects: int = 1


CASES = [
    Case("640x480, one solid of 926 vertices, 1000 points"),
    Case("Ten times the pixels", zoom=10**0.5),
    Case("Ten times the vertices", rings=69),
    Case("Ten times the points", points=10_000),
    Case("Ten times the objects", objects=10),
]


def intrinsics(case: Case) -> np.ndarray:
    return np.diag([case.zoom, case.zoom, 1]) @ np.array([[500, 0, 320], [0, 500, 240], [0, 0, 1]])


def centre_of(index: int, frame: int) -> np.ndarray:
    return np.array([0.2 * (index % 4 - 1.5) + 0.001 * frame, 0.2 * ((index // 4 + 1) % 3 - 1), 0.8])


def draw(case: Case, frame: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Colour, depth in millimetres, and labels."""
    v, u = np.mgrid[:round(480 * case.zoom), :round(640 * case.zoom)]
    rays = np.dstack([u, v, np.ones(u.shape)]) @ np.linalg.inv(intrinsics(case)).T
    squares = (rays * rays).sum(2)
    colour, depth, labels = np.full(rays.shape, 90.0), np.full(u.shape, 1.2), np.zeros(u.shape, np.uint8)
    for index in range(case.objects):
        centre = centre_of(index, frame)
        nearest = rays @ centre / squares
        bulge = nearest**2 - (centre @ centre - RADIUS_M**2) / squares
        inside = bulge > 0
        depth[inside] = nearest[inside] - np.sqrt(bulge[inside])
        x, y, _ = (rays[inside] * depth[inside, None] - centre).T
        colour[inside] = np.outer(0.7 + 0.3 * np.sin(300 * x) * np.sin(260 * y), [250, 160, 40])
        labels[inside] = index + 1
    depth_mm = np.random.default_rng(frame).normal(1000 * depth, 1.5 * depth**2)
    return colour.astype(np.uint8), depth_mm.astype(np.uint16), labels


def ball_as_obj(rings: int) -> str:
    around = 2 * rings
    places = [(0.0, 0.0), (np.pi, 0.0)]
    places += [(np.pi * ring / rings, np.pi * k / rings) for ring in range(1, rings) for k in range(around)]
    lines = [f"v {RADIUS_M * np.sin(a) * np.cos(b)} {RADIUS_M * np.cos(a)} {RADIUS_M * np.sin(a) * np.sin(b)}"
             for a, b in places]
    for ring in range(rings):
        for k in range(around):
            corners = [1 if r == 0 else 2 if r == rings else 3 + (r - 1) * around + c % around
                       for r, c in ((ring, k), (ring, k + 1), (ring + 1, k + 1), (ring + 1, k))]
            lines.append("f " + " ".join(str(corner) for corner in dict.fromkeys(corners)))
    return "\n".join(lines)


def measure(limber: Path, case: Case, folder: Path) -> tuple[float, float]:
    """Milliseconds per frame, and megabytes."""
    for frame in range(FRAMES):
        for name, picture in zip(("color", "depth"), draw(case, frame)):
            (folder / "in" / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).save(folder / "in" / name / f"{frame:06d}.png", compress_level=0)
    Image.fromarray(draw(case, 0)[2]).save(folder / "mask.png")
    np.savetxt(folder / "camera.txt", intrinsics(case))
    (folder / "ball.obj").write_text(ball_as_obj(case.rings))
    ways = np.random.default_rng(0).normal(size=(case.points, 3))
    points = centre_of(0, 0) + RADIUS_M * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    rows = [f"{index},{x},{y},{z}" for index, (x, y, z) in enumerate(points)]
    (folder / "points.csv").write_text("\n".join(["id,x,y,z", *rows]))
    flags = "--object solid --mask mask.png --camera camera.txt --shape ball.obj --points points.csv"
    subprocess.run([str(limber), "track", "in", *flags.split(), "--threads", "1", "--out", "result"],
                   cwd=folder, check=True, capture_output=True)
    summary = json.loads((folder / "result" / "summary.json").read_text())
    return summary["track_ms_median"], summary["peak_memory_mb"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limber", type=Path, default="build/bin/limber")
    limber = parser.parse_args().limber.resolve()
    print("| Input | ms per frame | Peak MB |\n|-|-|-|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            time_ms, memory_mb = measure(limber, case, Path(folder))
        print(f"| {case.name} | {time_ms:.1f} | {memory_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
