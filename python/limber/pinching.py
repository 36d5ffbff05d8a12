"""An object between two soft fingertips."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core
from ._machine import Machine
from ._record import Array, ArrayLike, Record
from .frames import Gripper
from .shapes import Mesh


@dataclass(slots=True, eq=False, repr=False)
class FingerContact(Record):
    """Where a fingertip presses, and what it does to the object. A haptic device shows the opposite.

    Attributes:
        normal: Out of the object.
        torque_n_m: About the normal.
        depth_m: By which finger and object give together. 0 if they do not touch.
        slips: By sliding or twisting.
    """

    point: Array
    normal: Array
    force_n: Array
    torque_n_m: float
    depth_m: float
    slips: bool


@dataclass(slots=True, eq=False, repr=False)
class GraspVerdict(Record):
    """Whether the present grip bears the object at rest.

    Attributes:
        grip_n: The squeeze along the line between the contacts.
        least_grip_n: The least that would hold. None if a finger is off, or if no grip is enough.
    """

    holds: bool
    grip_n: float
    least_grip_n: float | None


class Pinch(Machine):
    """An object between two soft balls. It dents where they press, and is otherwise rigid.

    Args:
        shape: A closed surface that faces outwards. The mass is spread evenly within it.
        poisson_ratio: Of both object and fingers.
    """

    _compiled: _core.Pinch

    def __init__(
        self,
        shape: Mesh,
        mass_kg: float,
        *,
        young_modulus_pa: float | None = None,
        finger_radius_m: float | None = None,
        finger_modulus_pa: float | None = None,
        poisson_ratio: float | None = None,
        friction: float | None = None,
        has_torsional_friction: bool = True,
        gravity: ArrayLike | None = None,
    ) -> None:
        super().__init__(_core.Pinch(locals()))

    def fingers_at(self, first: ArrayLike, second: ArrayLike, grip_n: float) -> tuple[Gripper, Gripper]:
        """Fingers that press with `grip_n` on the parts of the object that are now nearest to two points."""
        with self._lock:
            return self._compiled.fingers_at(first, second, grip_n)

    def step(
        self,
        duration_s: float,
        fingers: Sequence[Gripper],
        *,
        force_n: ArrayLike | None = None,
        torque_n_m: ArrayLike | None = None,
    ) -> None:
        """Lets up to 0.1 s pass, in which the centres of the two fingertips move evenly to `fingers`.

        Args:
            force_n, torque_n_m: What acts at the object's centre of mass, beside gravity and the fingers.
        """
        with self._lock:
            self._compiled.step(duration_s, fingers, locals())

    def verdict(
        self, *, force_n: ArrayLike | None = None, torque_n_m: ArrayLike | None = None
    ) -> GraspVerdict:
        """Whether the grip holds, also against such a load."""
        with self._lock:
            return self._compiled.verdict(locals())

    @property
    def pose(self) -> Array:
        """A 4x4 matrix from the shape as it was given to the object now."""
        with self._lock:
            return self._compiled.pose()

    @property
    def contacts(self) -> tuple[FingerContact, FingerContact]:
        """Of each finger."""
        with self._lock:
            return self._compiled.contacts()

    @property
    def shape(self) -> Mesh:
        """With its dents."""
        with self._lock:
            return self._compiled.shape()
