#!/usr/bin/env python3
"""Draws docs/calibration.svg: the stated uncertainty against the true error, in the demo's scenes.

Usage: plot_calibration.py [LIMBER]
"""

import pathlib
import subprocess
import sys
import tempfile

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

SEEDS = (1, 2, 3)
BINS = 12


def errors_of(limber: str, kind: str, seed: int) -> pd.DataFrame:
    """The error and the uncertainty of each point in each frame after the first, in millimetres."""
    with tempfile.TemporaryDirectory() as scratch:
        out = pathlib.Path(scratch, "demo")
        command = [limber, "demo", "--object", kind, "--seed", str(seed), "--out", str(out)]
        subprocess.run(command, check=True, capture_output=True)
        found, true = (
            pd.read_csv(out / name, index_col=["frame", "id"]).drop(0)
            for name in ("points.csv", "recording/truth.csv")
        )
    error = np.linalg.norm(found[list("xyz")] - true[list("xyz")], axis=1)
    return pd.DataFrame({"error": 1000 * error, "uncertainty": 1000 * found["uncertainty"].to_numpy()})


def main() -> None:
    limber = sys.argv[1] if len(sys.argv) > 1 else "build/bin/limber"
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "limber"})
    figure, (sizes, shares) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    multiples = np.linspace(0, 4, 41)
    for kind in ("rope", "cloth", "solid"):
        points = pd.concat([errors_of(limber, kind, seed) for seed in SEEDS], ignore_index=True)
        binned = (points**2).groupby(pd.qcut(points["uncertainty"], BINS)).mean() ** 0.5
        sizes.loglog(binned["uncertainty"], binned["error"], "o-", label=kind)
        ratios = points["error"] / points["uncertainty"]
        shares.plot(multiples, [(ratios <= multiple).mean() for multiple in multiples])
        print(f"{kind}: {(ratios <= 2).mean():.0%} within twice their uncertainty")
    sizes.axline((1, 1), (10, 10), color="grey", linestyle="--", label="exact")
    sizes.set(xlabel="Uncertainty, mm", ylabel="RMS error, mm")
    sizes.legend()
    shares.set(xlabel="Multiple of the uncertainty", ylabel="Share of the errors within it", ylim=(0, 1))
    shares.grid()
    page = pathlib.Path(__file__).parents[1] / "docs/calibration.svg"
    figure.savefig(page, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
