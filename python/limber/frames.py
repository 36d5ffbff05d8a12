"""What a tracker is given at one instant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
class Planes(Record):
    """All that a microscope took at one instant, for tracking cells.

    Attributes:
        channels: Numbers of any type, as (channels, slices, height, width).
        channel: The place of the one in which to find the cells, from 0.
        pixel_size_m: Unless the tracker has one of its own.
    """

    channels: Numbers
    channel: int = 0
    slice_spacing_px: float = 1.0
    pixel_size_m: float | None = None

    def _stacked(self) -> tuple[list[Array], int]:
        """Each channel with its slices one below the other, and their number."""
        if self.channels is None:
            return [], 1
        channels = numpy.asarray(self.channels)
        if channels.ndim != 4:
            raise InputError(
                f"planes.channels has the shape {channels.shape}. Give (channels, slices, height, width)."
            )
        return list(channels.reshape(len(channels), -1, channels.shape[3])), channels.shape[1]

    @classmethod
    def _of_stacked(cls, images: list[Array], slices: int, *rest: Any) -> Planes:
        channels = [image.reshape(slices, -1, image.shape[1]) for image in images]
        return cls(numpy.stack(channels) if channels else None, *rest)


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
            For cells it is another segmenter's, numbered in any way, and comes with every frame or none.
        ignored: With depth, true where pixels say nothing, as on a robot.
        depth_scale: Counts per metre of integer depth.
        pose: A 4x4 matrix from the camera's frame to the world's, in which all positions then are.
        others: The frames of further RGB-D cameras at this instant, always in the same order.
        index: Its place in its recording, which becomes `Result.frame`.
        planes: If given, cells are found and measured in them, and `color` is only shown. See `frames_of`.
        correction: For cells, all the labels of this frame as they should be.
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
    planes: Planes | None = None
    correction: Numbers = None
    _undistortion: Any = field(default=None, compare=False, repr=False)
    _stack: str | None = field(default=None, compare=False, repr=False)

    @property
    def rgb(self) -> Array:
        """A copy of `color` as (height, width, 3) in the order red, green, blue, as networks take it."""
        if self.color is None:
            raise InputError("the frame has no colour or grey picture. Use its depth.")
        picture = numpy.atleast_3d(self.color)
        channels = (0, 0, 0) if picture.shape[2] < 3 else (0, 1, 2) if self.order == "rgb" else (2, 1, 0)
        return numpy.stack([picture[..., channel] for channel in channels], axis=-1)


def frames_of(
    array: Any,
    axes: str = "tyx",
    *,
    channel: int | None = None,
    interval_s: float = 1 / 30,
    pixel_size_m: float | None = None,
    slice_spacing_px: float | None = None,
) -> Iterator[Frame]:
    """The frames of a microscope's array, for tracking cells. One that is lazy is read a frame at a time.

    Args:
        array: Numbers of any type.
        axes: A letter for each of its axes, in any order: t, y and x, and perhaps z and c.
        channel: The one in which to find the cells, from 1 as in Fiji.
        slice_spacing_px: The distance between slices, in pixels.
    """
    array = array if hasattr(array, "shape") else numpy.asarray(array)
    axes = axes.lower()
    sizes = dict(zip(axes, array.shape))
    if not (len(sizes) == len(axes) == len(array.shape) and set("tyx") <= set(axes) <= set("tczyx")):
        raise InputError(f"the array has the shape {array.shape}. Name each axis once, such as \"tzcyx\".")
    count = sizes.get("c", 1)
    place = (1 if channel is None and count == 1 else channel or 0) - 1
    if not 0 <= place < count:
        raise InputError(f"the array has {count} channel(s). Give a channel from 1 to {count}.")
    if sizes.get("z", 1) > 1 and slice_spacing_px is None:
        raise InputError("the array has slices. Give slice_spacing_px.")
    rest = axes.replace("t", "") + "".join(axis for axis in "cz" if axis not in axes)
    low, high = 0.0, 0.0
    for index in range(sizes["t"]):
        planes = numpy.asarray(array[(slice(None),) * axes.index("t") + (index,)])
        planes = planes.reshape([sizes.get(axis, 1) for axis in rest]).transpose(*map(rest.index, "czyx"))
        shown = numpy.nan_to_num(planes[place].astype("float32"), posinf=0, neginf=0).max(axis=0)
        if index == 0:
            low, high = shown.min(), shown.max()
        # The first frame takes a quarter of the range, which leaves room for later ones.
        color = numpy.clip((shown - low) * 16384 / ((high - low) or 1), 0, 65535).astype("uint16")
        measured = Planes(planes, place, slice_spacing_px or 1.0, pixel_size_m)
        yield Frame(color, time_s=index * interval_s, index=index, planes=measured)
