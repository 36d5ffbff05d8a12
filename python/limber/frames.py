"""What a tracker is given at one instant."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

import numpy

from ._record import Array, InputError, Numbers, Record

Order: TypeAlias = Literal["bgr", "rgb"]


@dataclass(slots=True, eq=False, repr=False)
class Camera(Record):
    """A pinhole camera, in pixels: x right, y down, z forward, and (0, 0) amid the top-left pixel."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(slots=True, eq=False, repr=False)
class Gripper(Record):
    """A point that holds the object, from the first frame that lists it nearby to the first that does not.

    Attributes:
        position: x, y and z in the world's frame, in metres.
        orientation: A quaternion x, y, z, w. If given, what it holds also turns with it.
    """

    id: int
    position: Numbers
    orientation: Numbers | None = None


@dataclass(slots=True, eq=False, repr=False)
class Frame(Record):
    """All that is known at one instant. The images have one size.

    limber reads them during a call, and neither changes nor keeps them.

    Attributes:
        color: Grey or colour: uint8, uint16, or floats from 0 to 1. In video also with alpha.
        depth: Aligned to `color`: integer counts or float metres, and 0 or NaN where unknown.
        camera: Needed only with depth.
        order: Of the channels of `color`. OpenCV has "bgr", and most other libraries "rgb".
        time_s: If it does not rise from frame to frame, 30 frames a second are assumed.
        mask: True or non-zero on the object, or for a SceneTracker its label. With depth it takes the place
            of limber's own segmentation. In video it is a correction, which the result adopts.
        ignored: With depth, true where pixels say nothing, as on a robot.
        depth_scale: Counts per metre of integer depth.
        pose: A 4x4 matrix from the camera's frame to the world's, in which all positions then are.
        others: The frames of further RGB-D cameras at this instant, always in the same order.
        index: Its place in its recording, which becomes `Result.frame`.
    """

    color: Numbers = None
    depth: Numbers = None
    camera: Camera | None = None
    _: KW_ONLY
    order: Order = "bgr"
    time_s: float = 0.0
    mask: Numbers = None
    ignored: Numbers = None
    depth_scale: float = 1000.0
    pose: Numbers = None
    grippers: Sequence[Gripper] = ()
    others: Sequence[Frame] = ()
    index: int | None = None
    _undistortion: Any = field(default=None, compare=False, repr=False)

    @property
    def rgb(self) -> Array:
        """A copy of `color` as (height, width, 3) in the order red, green, blue, as networks take it."""
        if self.color is None:
            raise InputError("the frame has no colour or grey picture. Use its depth.")
        picture = numpy.atleast_3d(self.color)
        channels = (0, 0, 0) if picture.shape[2] < 3 else (0, 1, 2) if self.order == "rgb" else (2, 1, 0)
        return numpy.stack([picture[..., channel] for channel in channels], axis=-1)
