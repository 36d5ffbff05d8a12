"""What objects are made of."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from . import _core
from ._record import Numbers, Path, Record


@dataclass(slots=True, eq=False, repr=False)
class StiffRegion(Record):
    """A part of an object that is `factor` times as stiff as the rest.

    Its `place` runs from 0 to 1: in x along a rope, and otherwise in x, y and z across the first shape.
    """

    place: Numbers
    factor: float


@dataclass(slots=True, eq=False, repr=False)
class Material(Record):
    """What an object is made of. Start from `typical_material`.

    Where three units are given, they are a rope's, a cloth's and a solid's.

    Attributes:
        physics: One of `physics_models(object)`. Empty for the first.
        density: kg/m, kg/m^2, kg/m^3.
        stiffness: Against stretching: N, N/m, and Young's modulus in Pa.
        bending: N m^2, N m.
        twisting: Of a rope that is curved at rest: N m^2.
        stiffening: At a strain e the stiffness is times sqrt(1 + stiffening e^2).
        strain_limit: In any direction. 0 is none.
        damping_s: Inner viscosity over stiffness.
        drag_per_s: The air's force over mass and speed.
        thickness_m: Of a cloth, and of a rope whose mesh has no radius.
        rest_scale: Its size when relaxed, over that of its first shape.
        shape_memory: The share of its first shape's curvature that a rope or cloth keeps.
        rest_curvature_per_m: Of a rope, beyond that.
        sag: The share of a solid's sag under gravity that its first shape has.
        friction_curvature_per_m: Internal friction resists bending with at most the moment of this curvature,
        friction_onset_per_m: and has 63% of that after this much bending.
        adhesion: The work to peel it off an obstacle: J/m, J/m^2, J/m^2.
    """

    object: str
    _: KW_ONLY
    physics: str = ""
    density: float
    stiffness: float
    poisson_ratio: float = 0.0
    bending: float = 0.0
    twisting: float = 0.0
    stiffening: float = 0.0
    strain_limit: float = 0.0
    regions: Sequence[StiffRegion] = ()
    damping_s: float = 0.0
    drag_per_s: float = 0.0
    friction: float = 0.0
    thickness_m: float = 0.0
    rest_scale: float = 1.0
    shape_memory: float = 0.0
    rest_curvature_per_m: float = 0.0
    sag: float = 0.0
    friction_curvature_per_m: float = 0.0
    friction_onset_per_m: float = 1.0
    adhesion: float = 0.0


@dataclass(slots=True, eq=False, repr=False)
class Estimate(Record):
    """One fitted value, named as in a material file.

    Attributes:
        uncertainty: One standard deviation, given that the model is right.
        knowledge: Whether the data fix it, fix only its ratio to the density, or say little.
    """

    name: str
    value: float
    uncertainty: float
    knowledge: Literal["determined", "over_mass", "undetermined"]


@dataclass(slots=True, eq=False, repr=False)
class PhysicsModel(Record):
    """A way to model a kind of object, and its integrators with the default first.

    Attributes:
        is_general: Whether it takes any shape of its kind and holds together, as tracking with it needs.
    """

    name: str
    description: str
    integrators: list[str]
    is_general: bool = True


def typical_material(object: str, **changes: Any) -> Material:
    """A cable, a cotton cloth or a foam for "rope", "cloth" or "solid", with any of its fields changed."""
    return dataclasses.replace(_core.typical_material(object), **changes)


def physics_models(object: str) -> list[PhysicsModel]:
    """The ways to model "rope", "cloth" or "solid", the default first."""
    return _core.physics_models(object)


def read_material(path: Path, object: str = "") -> Material:
    """Reads a material from TOML. If `object` is given, the file must name that kind or none."""
    return _core.read_material(path, object)


def write_material(path: Path, material: Material, estimates: Sequence[Estimate] = ()) -> None:
    """Writes a material as TOML. The estimates tell readers how well each value is known."""
    _core.write_material(path, material, estimates)
