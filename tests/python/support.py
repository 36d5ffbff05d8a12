import os
import subprocess
import sys
from pathlib import Path

import limber
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
V, U = np.mgrid[:96, :128]


def run_limber(*arguments):
    subprocess.run([os.environ["LIMBER_PROGRAM"], *map(str, arguments)], check=True)


def refusal(*arguments):
    command = [os.environ["LIMBER_PROGRAM"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    return done.stderr


def run_python(*arguments, **options):
    """What a fresh interpreter prints."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def disc(u, v=48, radius=16):
    return np.hypot(U - u, V - v) <= radius


def painted(mask):
    """Red on blue in BGR, with a texture that lies still."""
    noise = np.random.default_rng(0).integers(0, 30, (*mask.shape, 3))
    return (np.where(mask[..., None], (40, 60, 200), (150, 90, 30)) + noise).astype(np.uint8)


def rolling_disc(count=6):
    """It starts at u = 40, and moves 3 pixels in each frame."""
    return [limber.Frame(painted(disc(40 + 3 * step))) for step in range(count)]


def write_clip(folder, count=6):
    writer = limber.RecordingWriter(folder)
    for step in range(count):
        writer.write(limber.Frame(painted(disc(64 - 24 * np.cos(step / 8)))))
    limber.write_mask(folder / "mask.png", disc(40))
    return folder


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def track_all(tracker, frames):
    return [tracker.track(frame) for frame in frames]


def straight_rope(length_m=0.3, count=16):
    return limber.Mesh.chain(np.linspace((0, 0, 0), (length_m, 0, 0), count))


def block(size, cells):
    """A box from the origin, as tetrahedra."""
    numbers = np.arange(np.prod(np.add(cells, 1))).reshape(np.add(cells, 1))
    vertices = np.array(list(np.ndindex(numbers.shape))) * np.divide(size, cells)
    tetrahedra = []
    for cell in np.ndindex(*cells):
        for axes in ((0, 1, 2), (1, 2, 0), (2, 0, 1), (0, 2, 1), (2, 1, 0), (1, 0, 2)):
            path = np.cumsum([cell, *np.eye(3, dtype=int)[list(axes)]], axis=0)
            corners = numbers[tuple(path.T)]
            is_positive = np.linalg.det(vertices[corners[1:]] - vertices[corners[0]]) > 0
            tetrahedra.append(corners if is_positive else corners[[1, 0, 2, 3]])
    faces = [
        tuple(each[list(face)])
        for each in tetrahedra
        for face in ((0, 2, 1), (0, 1, 3), (1, 2, 3), (0, 3, 2))
    ]
    keys = [frozenset(face) for face in faces]
    outside = [face for face, key in zip(faces, keys) if keys.count(key) == 1]
    return limber.Mesh(vertices, triangles=np.array(outside), tetrahedra=np.array(tetrahedra))


def text_of(browser, name):
    return browser.find_element("id", name).text


def errors_in(browser):
    return [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
