"""Moving grippers so that an object takes a shape."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, TypeAlias

from . import _core
from ._record import Array, ArrayLike, Numbers, Record
from .frames import Gripper
from .materials import Material
from .physics import Handling, Setup, Sphere
from .results import Result

Hindrance: TypeAlias = Literal["none", "reach", "stretch", "obstacle", "object", "material"]


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Limits(Record):
    """What grippers may not do. One that starts beyond a limit goes no farther beyond it.

    Attributes:
        stretch: The share by which a line through the object, between two holds, may lengthen.
        clearance_m: Between a gripper and any obstacle, the table too.
        reach: The ball in which a gripper stays, by its id.
    """

    speed_m_per_s: float = 0.1
    stretch: float = 0.05
    clearance_m: float = 0.01
    reach: Mapping[int, Sphere] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Task(Record):
    """An object, and the shape to give it. The grippers keep their hold.

    Attributes:
        setup: The object as it is now, its world and its grippers: see `Tracker.setup`.
        points: Material points as they lie now.
        goal: Where each of them is wanted.
        tolerance_m: The mean distance of the points from the goal that counts as there.
        relaxed: The shape's vertices when nothing strained it. Empty if that is now.
        orientations: By id, the orientation to which a plan turns a gripper that has one.
    """

    setup: Setup
    material: Material
    points: Numbers
    goal: Numbers
    _: KW_ONLY
    limits: Limits = field(default_factory=Limits)
    tolerance_m: float = 0.005
    relaxed: Numbers = ()
    orientations: Mapping[int, Numbers] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Plan(Record):
    """What `plan` found.

    Attributes:
        path: The grippers in each frame, from now until the object has settled. It keeps to the limits.
        points: Where the task's points are predicted in each frame.
        error_m: Their mean distance from the goal in the last, over the materials that it may be.
        hindrance: What keeps them from it, or "none" if they are within the tolerance.
        material: The likeliest of those, with which the points are predicted.
    """

    path: list[Handling]
    points: list[Array]
    error_m: float
    hindrance: Hindrance
    material: Material


@dataclass(slots=True, eq=False, repr=False)
class Command(Record):
    """What a servo asks of the robot.

    Attributes:
        velocities: In m/s, by gripper, to keep until the next result.
        state: It is at rest unless "moving". "stuck" is as near as it can get from here, and "blind" lasts
            while the object is not "tracked".
        error_m: The mean distance of the points from the goal, as tracked.
        hindrance: If it is stuck.
    """

    velocities: dict[int, Array]
    state: Literal["moving", "arrived", "stuck", "blind"]
    error_m: float
    hindrance: Hindrance


def plan(
    task: Task,
    *,
    fps: float | None = None,
    effort_s: float | None = None,
    threads: int = 1,
    on_trial: Callable[[], object] | None = None,
) -> Plan:
    """Finds the path that brings the points nearest to the goal. One that cannot be reached is no error.

    Args:
        fps: Of the path.
        effort_s: About the most processor time to spend. It counts arithmetic, so a plan can be repeated.
        threads: The result does not depend on it.
        on_trial: Called between runs of the model. What it raises ends the work, as Ctrl-C does.
    """
    return _core.plan(task, locals(), on_trial)


class Servo:
    """Steers an object to a goal by looking. It only ever goes downhill: a way round needs `plan`.

    Args:
        uses_model: If not, the task's material is ignored, and how the points follow is learned on the way.
        gain_per_s: Keep it under a third of the inverse of the delay from camera to robot.
        acceleration_m_per_s2: How fast a gripper may gain speed.
    """

    def __init__(
        self,
        task: Task,
        *,
        uses_model: bool = True,
        gain_per_s: float | None = None,
        acceleration_m_per_s2: float | None = None,
    ) -> None:
        self._compiled = _core.Servo(task, locals())
        self._lock = threading.Lock()

    def step(self, result: Result, grippers: Sequence[Gripper]) -> Command:
        """Takes each result of the tracker whose shape the task has, and the grippers of its frame."""
        with self._lock:
            return self._compiled.step(result, grippers)

    def aim_at(self, goal: ArrayLike) -> None:
        """Replaces the goal, as when following the points of a plan."""
        with self._lock:
            self._compiled.aim_at(goal)


class ClosedLoop:
    """Servos to a goal. Where that is stuck, it learns the material, plans a way out, and servos again.

    Args:
        effort_s: Of each plan. For the others, see `Servo` and `plan`.
    """

    def __init__(
        self,
        task: Task,
        *,
        most_plans: int = 3,
        effort_s: float | None = None,
        threads: int = 1,
        gain_per_s: float | None = None,
        acceleration_m_per_s2: float | None = None,
    ) -> None:
        self._compiled = _core.ClosedLoop(task, locals() | {"uses_model": True, "fps": None}, most_plans)
        self._lock = threading.Lock()

    def step(self, result: Result, grippers: Sequence[Gripper]) -> Command:
        """As `Servo.step`. One that plans takes seconds, and comes only after one whose velocities were 0."""
        with self._lock:
            return self._compiled.step(result, grippers)

    def material(self) -> Material:
        """As learned so far."""
        with self._lock:
            return self._compiled.material()
