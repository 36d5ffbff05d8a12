"""What a tracker tells."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy

from ._record import Array, Record
from .materials import Material
from .physics import Strain
from .shapes import Mesh


@dataclass(slots=True, eq=False, repr=False, kw_only=True)
class Result(Record):
    """One object in one frame. It is yours: it stays as it is when the tracker moves on.

    Attributes:
        frame: `Frame.index`, or without that one more than in the last result.
        label: Its value in a SceneTracker's first mask. An object born later gets one above all so far.
        parent: The label of the object whose division it was born of; otherwise 0.
        status: If "occluded", too little shows and this is mostly a prediction. If "lost", the frame
            contradicts it.
        confidence: From 0 to 1: how much of the object this frame confirms.
        positions: Of the material points, as rows of x, y and z in metres in the world's frame. In video
            they are u, v and 0.
        pixels: Their u and v.
        visible: Whether each is seen.
        uncertainty: The root of the expected squared error of each position.
        covariance: The 3x3 covariance of each position.
        ids: The place of each among the tracker's `points`, or else among this object's default points.
        point_strain: On a patch, the 2x2 Green-Lagrange strain at each since the first frame.
        point_field: On a patch, the quantities of strain.csv at each, by name. Where it is not measured,
            a point has only its displacement.
        mesh: With depth, only its vertices change, unless it grows. In video they may change in number.
        vertex_visible: One for each vertex of the mesh.
        has_depth: False in video.
        size: The frame's width and height.
        box: u, v, width and height of the part of the frame that `mask_in_box` is.
        measures: Length, area or volume, and speed, by names that end in their unit.
        parameters: Of a model that has them: its pose, mode weights, control points.
        material: If the tracker predicts with one: that, as learned so far.
        strain: With a material, at each vertex.
        timings: Milliseconds in each stage.
        field: On a patch, the quantities of strain.csv on a grid of material points, by name. "first_u" and
            "first_v" are where those lie in the first frame.
        pixel_size_m: On a patch, the tracker's.
        crossings: Where a rope with depth passes over itself, each with the columns of crossings.csv.
        junctions: The vertices at which a rope branches.
        volume_in_box: Of a cell in a volume, its mask in each slice. `mask_in_box` is then its shadow.
    """

    frame: int = 0
    time_s: float
    label: int
    parent: int = field(repr=False)
    status: Literal["tracked", "occluded", "lost"]
    confidence: float
    positions: Array
    pixels: Array = field(repr=False)
    visible: Array = field(repr=False)
    uncertainty: Array = field(repr=False)
    covariance: Array = field(repr=False)
    ids: Array = field(repr=False)
    point_strain: Array | None = field(repr=False)
    mesh: Mesh = field(repr=False)
    vertex_visible: Array = field(repr=False)
    has_depth: bool = field(repr=False)
    size: tuple[int, int] = field(repr=False)
    box: tuple[int, int, int, int] = field(repr=False)
    mask_in_box: Array = field(repr=False)
    measures: dict[str, float] = field(repr=False)
    parameters: dict[str, float] = field(repr=False)
    material: Material | None = field(repr=False)
    strain: Strain | None = field(repr=False)
    timings: dict[str, float] = field(repr=False, compare=False)
    crossings: list[dict[str, float]] = field(default_factory=list, repr=False)
    junctions: list[int] = field(default_factory=list, repr=False)
    volume_in_box: Array | None = field(default=None, repr=False)
    pixel_size_m: float | None = field(default=None, repr=False)
    point_field: dict[str, Array] | None = field(default=None, repr=False)
    field: dict[str, Array] | None = field(default=None, repr=False)

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        """Version 0.1 had only the uncertainty of a point, which then counts alike along each axis."""
        axes = numpy.diag([1, 1, state[1]["has_depth"]])
        covariance = state[1]["uncertainty"][:, None, None] ** 2 * axes / axes.sum()
        Record.__setstate__(self, (None, {"covariance": covariance} | state[1]))

    @property
    def mask(self) -> Array:
        """True on the visible part of the object. It has the frame's size, and is made when asked for."""
        u, v, width, height = self.box
        whole = numpy.zeros(self.size[::-1], dtype=bool)
        whole[v:v + height, u:u + width] = self.mask_in_box
        return whole
