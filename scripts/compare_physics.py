#!/usr/bin/python3
"""Measures the accuracy and the cost of every physical model, and of MuJoCo if Python can import it.

A rope, a cloth and a block are clamped at one end and let go. Each model's path is compared with that of the
default model on a mesh twice as fine, in steps a quarter as long. Prints a Markdown table. Needs NumPy.
"""

import argparse
import importlib.util
import json
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DURATION_S = 2.0
FPS = 30


@dataclass
class Specimen:
    kind: str
    counts: tuple[int, ...]  # Of vertices along each side.
    sides_m: tuple[float, ...]
    material: str
    clamp_m: float
    step_s: float

    def scene(self, physics: str, fineness: int) -> str:
        cells = [(count - 1) * fineness for count in self.counts]
        vertices = [count + 1 for count in cells]
        length = self.sides_m[0]
        shape = {
            "rope": f"points = [[0, 0, 0], [{length}, 0, 0]]\nvertices = {vertices[0]}",
            "cloth": f"along = [{length}, 0, 0]\nacross = [0, {self.sides_m[-1]}, 0]\nvertices = {vertices}",
            "solid": f"size = {list(self.sides_m)}\ncells = {cells}",
        }[self.kind]
        return f"""object = "{self.kind}"
physics = "{physics}"
duration_s = {DURATION_S}
fps = {FPS}
step_s = {self.step_s / 4 if fineness > 1 else 0}
[material]
{self.material}
[shape]
{shape}
[[pinned]]
normal = [1, 0, 0]
point = [{self.clamp_m}, 0, 0]
"""


SPECIMENS = [
    Specimen("rope", (33,), (1.0,), "bending_stiffness_n_m2 = 2e-3\ndrag_per_s = 1", 0.063, 1 / 90),
    Specimen("cloth", (15, 15), (0.42, 0.42), "bending_stiffness_n_m = 2e-4", 0.061, 1 / 30),
    Specimen("solid", (13, 5, 5), (0.24, 0.08, 0.08), "young_modulus_pa = 2e4", 1e-6, 1 / 30),
]


def models_of(limber: Path) -> dict[str, list[str]]:
    """As the help lists them."""
    text = subprocess.run([limber, "calibrate", "--help"], capture_output=True, text=True, check=True).stdout
    lists = re.findall(r"^  (rope|cloth|solid)\n((?:    .*\n)+)", text, re.MULTILINE)
    return {kind: [line.split()[0] for line in lines.splitlines()] for kind, lines in lists}


def simulate(limber: Path, specimen: Specimen, physics: str, fineness: int = 1) -> tuple[np.ndarray, float]:
    """The paths of the vertices that the coarse mesh has, and the milliseconds for each simulated second."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.toml").write_text(specimen.scene(physics, fineness))
        command = [str(limber), "simulate", f"{name}/scene.toml", "--out", f"{name}/out"]
        subprocess.run(command, check=True, capture_output=True)
        points = np.loadtxt(folder / "out/points.csv", delimiter=",", skiprows=1)[:, 2:]
        summary = json.loads((folder / "out/summary.json").read_text())
    grid = points.reshape(-1, *[(count - 1) * fineness + 1 for count in specimen.counts], 3)
    coarse = grid[(slice(None), *[slice(None, None, fineness)] * len(specimen.counts))]
    return coarse.reshape(len(grid), -1, 3), summary["simulate_ms"] / DURATION_S


def mujoco_model(specimen: Specimen, step_s: float) -> str:
    """The same sizes, masses and stiffnesses, as MuJoCo's cable and flexes."""
    counts = [*specimen.counts, 1][:3]
    spacings = [side / (count - 1) for side, count in zip(specimen.sides_m, specimen.counts)] + [0.03]
    held = int(specimen.clamp_m / spacings[0])
    grid = f"""<flexcomp name="it" type="grid" count="{' '.join(map(str, counts))}" radius="0.001"
        spacing="{' '.join(map(str, spacings[:3]))}" dim="{len(specimen.counts)}" """
    if specimen.kind == "rope":
        radius_m = 0.003
        modulus_pa = 2e-3 / (np.pi * radius_m**4 / 4)
        body = f"""<composite type="cable" curve="s" count="{counts[0]} 1 1" size="1" initial="none">
            <plugin plugin="mujoco.elasticity.cable"><config key="bend" value="{modulus_pa}"/>
            <config key="twist" value="{modulus_pa / 2.6}"/></plugin><joint kind="main" damping="6e-4"/>
            <geom type="capsule" size="{radius_m}" mass="{0.05 * spacings[0]}"/></composite>"""
    elif specimen.kind == "cloth":
        body = f"""{grid} mass="{0.2 * np.prod(specimen.sides_m)}"><edge equality="true"/>
            <elasticity young="2.7e5" poisson="0.3" thickness="0.002" elastic2d="bend"/>
            <pin gridrange="0 0 {held} {counts[1] - 1}"/></flexcomp>"""
    else:
        body = f"""{grid} mass="{100 * np.prod(specimen.sides_m)}"><contact selfcollide="none"/>
            <elasticity young="2e4" poisson="0.3" damping="1e-4"/>
            <pin gridrange="0 0 0 0 {counts[1] - 1} {counts[2] - 1}"/></flexcomp>"""
    integrator = "implicitfast" if specimen.kind == "rope" else "Euler"
    return f"""<mujoco><option timestep="{step_s}" integrator="{integrator}" solver="CG" jacobian="sparse"/>
        <size memory="200M"/><extension><plugin plugin="mujoco.elasticity.cable"/></extension>
        <worldbody>{body}</worldbody></mujoco>"""


def time_mujoco(specimen: Specimen) -> tuple[float, float]:
    """The longest step, in halves from 8 ms, at which it is stable, and the milliseconds for each second."""
    import mujoco

    mujoco.set_mju_user_warning(lambda text: None)
    for halvings in range(10):
        step_s = 0.008 / 2**halvings
        model = mujoco.MjModel.from_xml_string(mujoco_model(specimen, step_s))
        data = mujoco.MjData(model)
        spent_s = 0.0
        is_stable = True
        while is_stable and data.time < DURATION_S - 1e-6:
            began = time.perf_counter()
            mujoco.mj_step(model, data, 10)
            spent_s += time.perf_counter() - began
            is_stable = data.warning.number.sum() == 0 and np.abs(data.qvel).max() < 100
        if is_stable:
            return step_s, 1000 * spent_s / data.time
    raise RuntimeError(f"MuJoCo's {specimen.kind} is unstable at every step")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limber", type=Path, default=Path(__file__).parent.parent / "build/bin/limber")
    limber = parser.parse_args().limber
    models = models_of(limber)
    print("| Object | Physics | Error, mm | Step, ms | Time per step, ms | Times real time |\n|-|-|-|-|-|-|")
    for specimen in SPECIMENS:

        def row(name: str, error: str, step_s: float, cost_ms: float, kind: str = specimen.kind) -> None:
            cells = [
                kind,
                name,
                error,
                f"{1000 * step_s:.3g}",
                f"{cost_ms * step_s:.2g}",
                f"{1000 / cost_ms:.3g}",
            ]
            print("|", " | ".join(cells), "|", flush=True)

        reference, _ = simulate(limber, specimen, models[specimen.kind][0], fineness=2)
        for physics in models[specimen.kind]:
            runs = [simulate(limber, specimen, physics) for _ in range(3)]
            error_mm = 1000 * np.linalg.norm(runs[0][0] - reference, axis=2).mean()
            step_s = 5e-4 if physics in ("xpbd", "shape-matching") else specimen.step_s
            row(f"`{physics}`", f"{error_mm:.1f}", step_s, min(cost for _, cost in runs))
        if importlib.util.find_spec("mujoco") is not None:
            row("MuJoCo", "", *time_mujoco(specimen))


if __name__ == "__main__":
    main()
