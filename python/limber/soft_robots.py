"""Soft robots. All places in a design are as they lie in the robot's relaxed shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from . import _core
from ._machine import Machine
from ._record import Array, ArrayLike, Numbers, Record
from .materials import Material
from .physics import Volume, World
from .shapes import Mesh


@dataclass(slots=True, eq=False, repr=False)
class Motor(Record):
    """Turns a part of the robot, which is rigid. It is set to an angle in rad, and answers in N m."""

    part: Volume
    pivot: Numbers = (0.0, 0.0, 0.0)
    axis: Numbers = (0.0, 0.0, 1.0)


@dataclass(slots=True, eq=False, repr=False)
class Cable(Record):
    """Slides without friction. It is set to a tension in N, and answers with the metres drawn in.

    Attributes:
        winch: Fixed in the world.
        guides: In the robot. The cable is tied to the last.
    """

    winch: Numbers
    guides: Numbers


@dataclass(slots=True, eq=False, repr=False)
class Chamber(Record):
    """It is set to a pressure in Pa, and answers with its growth in m^3. Its wall faces outwards."""

    wall: Mesh


@dataclass(slots=True, eq=False, repr=False)
class Range(Record):
    """The least and the most that a value may be."""

    least: float = -math.inf
    most: float = math.inf


@dataclass(slots=True, eq=False, repr=False)
class Actuator(Record):
    """What moves a soft robot.

    Attributes:
        setting: A finite range. A cable cannot push.
        answer: Only `SoftRobot.reach_for` heeds it.
    """

    kind: Motor | Cable | Chamber
    setting: Range
    answer: Range = field(default_factory=Range)


class SoftRobot(Machine):
    """A soft body with rigid parts and actuators, which is always in equilibrium.

    Args:
        shape: A solid: tetrahedra, or a closed surface.
        world: Its obstacles have no friction here.
        actuators: Each starts at the setting nearest to 0.
        tips: The points that are steered and watched.
    """

    _compiled: _core.SoftRobot

    def __init__(
        self,
        shape: Mesh,
        material: Material,
        *,
        world: World | None = None,
        rigid_parts: Sequence[Volume] = (),
        actuators: Sequence[Actuator] = (),
        tips: ArrayLike = (),
    ) -> None:
        super().__init__(_core.SoftRobot(locals()))

    def actuate(self, settings: ArrayLike) -> None:
        """Takes one for each actuator. If it finds no equilibrium, it raises InputError and stays put."""
        with self._lock:
            self._compiled.actuate(settings)

    def reach_for(self, wanted: ArrayLike) -> float:
        """Actuates it so that its tips come as near to these places as they can. Gives the mean distance."""
        with self._lock:
            return self._compiled.reach_for(wanted)

    def correct(self, seen_tips: ArrayLike, share: float = 0.5) -> None:
        """Takes on the unknown loads that bring its tips a share of the way to a real robot's."""
        with self._lock:
            self._compiled.correct(seen_tips, share)

    @property
    def shape(self) -> Mesh:
        """As it is now."""
        with self._lock:
            return self._compiled.shape()

    @property
    def tips(self) -> Array:
        """Where they are now."""
        with self._lock:
            return self._compiled.tips()

    @property
    def settings(self) -> Array:
        """Of each actuator."""
        with self._lock:
            return self._compiled.settings()

    @property
    def answers(self) -> Array:
        """Each actuator's torque, length drawn in, or growth."""
        with self._lock:
            return self._compiled.answers()
