"""Learning a material from what an object did."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from . import _core
from ._record import Array, Numbers, Record
from .materials import Estimate, Material
from .physics import Handling, Setup


@dataclass(slots=True, eq=False, repr=False)
class Measurement(Record):
    """What was done and seen at one instant.

    Attributes:
        time_s: Since the start.
        seen: The numbers of the shape's vertices that were seen.
        positions: Where each of them was.
        probe_forces: On the object, by the probe's id, where they were measured.
    """

    time_s: float
    handling: Handling = field(default_factory=Handling)
    seen: Numbers = ()
    positions: Numbers = ()
    probe_forces: Mapping[int, Numbers] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Experiment(Record):
    """One unbroken stretch of watching an object: the start, and what came after it by rising time."""

    setup: Setup
    measurements: Sequence[Measurement]


@dataclass(slots=True, eq=False, repr=False)
class Misfit(Record):
    """How far a model strays: the mean distance, and the root mean square of any measured forces' error."""

    position_m: float
    force_n: float | None


@dataclass(slots=True, eq=False, repr=False)
class Candidate(Record):
    """A physical model, how well it predicted, and its arithmetic over that of the cheapest."""

    physics: str
    held_out: Misfit
    cost: float


@dataclass(slots=True, eq=False, repr=False)
class Replayed(Record):
    """What a model gives for one measurement."""

    positions: Array
    probe_forces: dict[int, Array]


@dataclass(slots=True, eq=False, repr=False)
class MaterialFit(Record):
    """What `calibrate` found.

    Attributes:
        if_still: The misfit of an object that neither moves nor resists.
        replays: By experiment and measurement.
        ranking: If the physics was to be chosen; the chosen one first.
    """

    material: Material
    estimates: list[Estimate]
    misfit: Misfit
    if_still: Misfit
    replays: list[list[Replayed]] = field(repr=False)
    ranking: list[Candidate]


def calibrate(
    experiments: Sequence[Experiment],
    guess: Material,
    *,
    fit: Sequence[str] = (),
    knows_density: bool = False,
    regions: int = 0,
    chooses_physics: bool = False,
    threads: int = 1,
    on_trial: Callable[[], object] | None = None,
) -> MaterialFit:
    """Fits a material to experiments on one object. What is not fitted stays as in `guess`.

    Args:
        fit: The values to fit, named as in a material file. Empty for those that suit the model.
        knows_density: Whether that of the guess is true, and so to be kept.
        regions: If more than one, as many regions each get a stiffness of their own.
        chooses_physics: Tries every model, and takes the one that best predicts the last third.
        threads: The result does not depend on it.
        on_trial: Called between runs of the model. What it raises ends the work, as Ctrl-C does.
    """
    return _core.calibrate(experiments, guess, locals(), on_trial)
