"""Work on one picture or one stack."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy

from . import _core
from ._record import Array, ArrayLike, Box, InputError, Record
from .frames import Order
from .results import Result
from .shapes import LearnedShape, Mesh, Template


@dataclass(slots=True, eq=False, repr=False)
class Segmentation(Record):
    """What `segment` found.

    Attributes:
        mask: True on the object; for a stack, in each slice.
        mesh: Closed loops, or for a stack closed surfaces, in pixels. Empty if the outline shrank to nothing.
        measures: By names that end in their unit.
        settled: False if the outline was still moving when its time was up.
    """

    mask: Array
    mesh: Mesh
    measures: dict[str, float]
    settled: bool


def segment(
    image: ArrayLike,
    *,
    box: Box | None = None,
    circle: tuple[float, float, float] | None = None,
    mask: ArrayLike | None = None,
    stack: bool = False,
    slices: tuple[int, int] | None = None,
    model: Literal["levelset", "snake", "simplex"] = "levelset",
    force: Literal["region", "edge", "flow"] = "region",
    balloon: float | None = None,
    smoothness_px: float | None = None,
    blur_px: float | None = None,
    slice_spacing_px: float = 1.0,
    pixel_size_m: float | None = None,
) -> Segmentation:
    """Finds an object in a grey or colour picture of any type of number, or in a stack of them.

    Args:
        box, circle, mask: Roughly where it is. Give one: u, v, width and height; u, v and the radius, in a
            stack of a ball; or an image like `image`.
        stack: Whether the first axis of `image` counts slices.
        slices: In a stack, the first slice of the box and the one after its last. A ball lies half way.
        model: A level set splits, merges and keeps holes. A snake is one closed curve or surface.
        force: What draws it: the mean colours inside and outside, edges nearby, or edges from afar.
        balloon: Pushes outwards, or inwards if negative.
        smoothness_px: The radius of the sharpest bend that the picture can make.
        pixel_size_m: With it, the measures are in SI units.
    """
    options = dict(locals())
    if sum(start is not None for start in (box, circle, mask)) != 1:
        raise InputError("the object must be marked in one way. Give one of box, circle and mask.")
    if slices is not None and (not stack or mask is not None):
        raise InputError("slices places a box or a ball in a stack. Leave it out.")
    options["mask"] = mask if stack or mask is None else [mask]
    options["slices"] = (0, 2**31 - 1) if slices is None else slices
    options["slice"] = None if slices is None else (slices[0] + slices[1] - 1) / 2
    masks, mesh, measures, settled = _core.segment(image if stack else [image], options)
    return Segmentation((numpy.stack(masks) if stack else masks[0]) != 0, mesh, measures, settled)


def fit_shape(
    picture: ArrayLike, shape: LearnedShape | Template, box: Box, *, order: Order = "bgr"
) -> Result:
    """Fits a shape to one picture, in which it about fills the box u, v, width, height.

    The result's points are the landmarks.
    """
    return _core.fit_shape(picture, order, shape, box)


def warp_picture(picture: ArrayLike, before: Mesh, after: ArrayLike) -> Array:
    """Carries a picture along with the triangles of a mesh in pixels, whose vertices move to `after`.

    What they do not cover is black.
    """
    return _core.warp_picture(picture, before, after)


def warp_volume(stack: ArrayLike, before: Mesh, after: ArrayLike) -> Array:
    """The same for a stack and a solid, in which z counts slices."""
    return numpy.stack(_core.warp_volume(stack, before, after))
