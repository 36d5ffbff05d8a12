"""Simulating ropes, cloth and solids. All units are SI."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from . import _core
from ._machine import Machine
from ._record import Array, Numbers, Record
from .frames import Gripper
from .materials import Material
from .shapes import Mesh


@dataclass(slots=True, eq=False, repr=False)
class Plane(Record):
    """All that is behind the points with `normal . point = offset_m`. The normal has unit length."""

    normal: Numbers = (0.0, 0.0, 1.0)
    offset_m: float = 0.0


@dataclass(slots=True, eq=False, repr=False)
class Sphere(Record):
    """A ball."""

    centre: Numbers
    radius_m: float


@dataclass(slots=True, eq=False, repr=False)
class Capsule(Record):
    """All within a radius of the line between two points."""

    start: Numbers
    end: Numbers
    radius_m: float


Volume: TypeAlias = Plane | Sphere | Capsule | Mesh


@dataclass(slots=True, eq=False, repr=False)
class Tether(Record):
    """A spring of no length from a point of the object, as it lies in the first shape, to a fixed anchor."""

    point: Numbers
    anchor: Numbers
    stiffness_n_per_m: float


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class World(Record):
    """All that acts on the object and does not change.

    Attributes:
        wind: It acts through the material's drag.
        obstacles: A mesh stands for all that is behind its triangles.
        pinned: What starts within these stays where it is.
    """

    gravity: Numbers = (0.0, 0.0, 0.0)
    wind: Numbers = (0.0, 0.0, 0.0)
    obstacles: Sequence[Volume] = ()
    pinned: Sequence[Volume] = ()
    tethers: Sequence[Tether] = ()


@dataclass(slots=True, eq=False, repr=False)
class Handling(Record):
    """What is done to the object at one instant: the points that hold it, and by id the balls that push."""

    grippers: Sequence[Gripper] = ()
    probes: Mapping[int, Sphere] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Setup(Record):
    """An object and its world at the start.

    Attributes:
        shape: A rope has segments, a cloth triangles, and a solid a closed surface or tetrahedra.
        velocity: Of each vertex. Empty if the object is at rest.
    """

    shape: Mesh
    world: World = field(default_factory=World)
    handling: Handling = field(default_factory=Handling)
    velocity: Numbers = ()


@dataclass(slots=True, eq=False, repr=False)
class Forces(Record):
    """The forces on the object: of grippers and probes by id, of each obstacle, and of pins and tethers."""

    grippers: dict[int, Array]
    probes: dict[int, Array]
    obstacles: list[Array]
    pinned: Array


@dataclass(slots=True, eq=False, repr=False)
class Strain(Record):
    """One value of each for each vertex.

    Attributes:
        strain: The change of length over length, in the direction in which that is greatest.
        stress: In the unit of the material's stiffness: the tension in a rope, and otherwise von Mises's.
    """

    strain: Array
    stress: Array


class Simulator(Machine):
    """Moves an object by its physics. What it tells stays as it is when it moves on.

    Args:
        integrator: One of those of the material's `PhysicsModel`.
        step_s: The longest time step. Without it, the integrator chooses.
        nodes: The most that a solid without tetrahedra is given.
        touches_itself: Whether parts of the object collide.
    """

    _compiled: _core.Simulator

    def __init__(
        self,
        setup: Setup,
        material: Material,
        *,
        integrator: str | None = None,
        step_s: float | None = None,
        nodes: int | None = None,
        touches_itself: bool = True,
    ) -> None:
        super().__init__(_core.Simulator(setup, material, locals()))

    def advance(self, duration_s: float, handling: Handling | None = None) -> None:
        """Lets time pass, in which grippers and probes move evenly to `handling`. Those not in it let go."""
        with self._lock:
            self._compiled.advance(duration_s, Handling() if handling is None else handling)

    @property
    def shape(self) -> Mesh:
        """The first shape, with its vertices where they are now."""
        with self._lock:
            return self._compiled.shape()

    @property
    def velocity(self) -> Array:
        """Of each vertex."""
        with self._lock:
            return self._compiled.velocity()

    @property
    def forces(self) -> Forces:
        """What acts on the object now."""
        with self._lock:
            return self._compiled.forces()

    @property
    def strain(self) -> Strain:
        """Strain and stress now."""
        with self._lock:
            return self._compiled.strain()
