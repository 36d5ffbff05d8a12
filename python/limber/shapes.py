"""Meshes, learned shapes and templates, and their files."""

from __future__ import annotations

import abc
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from . import _core
from ._record import Array, ArrayLike, InputError, Numbers, Path, Record
from .frames import Order


@dataclass(slots=True, eq=False, repr=False)
class Mesh(Record):
    """A curve, a surface or a volume.

    Attributes:
        vertices: One row of x, y and z for each, in metres. In a picture they are u, v and 0; you may leave
            out the 0.
        segments: Two vertex numbers for each piece of a curve, in order along each rod or loop.
        triangles: A sheet, or the boundary of a volume, anticlockwise as seen from outside.
        tetrahedra: The inside of a volume, where that is known.
        radius_m: Of the tube around the segments.
    """

    vertices: Numbers
    _: KW_ONLY
    segments: Numbers = ()
    triangles: Numbers = ()
    tetrahedra: Numbers = ()
    radius_m: float = 0.0

    @classmethod
    def chain(cls, vertices: Numbers, *, closed: bool = False, radius_m: float = 0.0) -> Mesh:
        """The curve through the vertices in order, such as a rope, or if `closed` an outline."""
        count = len(vertices)
        segments = [(first, (first + 1) % count) for first in range(count if closed else count - 1)]
        return cls(vertices, segments=segments, radius_m=radius_m)


@dataclass(slots=True, eq=False, repr=False)
class LearnedShape(Record):
    """What examples of a shape have in common, and how they differ. `learn_shape` makes one.

    Attributes:
        mean: Centred, with a root mean square radius of 1: the unit of all else here.
        modes: Each row moves x, y and z of each point in turn by one standard deviation, the largest first.
        residual: The root mean square of what the modes leave of each coordinate.
        outlines: If it is an outline, some of the examples, aligned.
        looks: If there were pictures, a filter that finds each point (rows), at each scale.
    """

    dimensions: int
    mean: Mesh
    modes: Array
    residual: float
    outlines: list[Array]
    looks: list[Array]


@dataclass(slots=True, eq=False, repr=False)
class Parameter(Record):
    """A number of a shape: the name that results give it, where a fit starts, and how far it usually goes."""

    name: str
    value: float = 0.0
    spread: float = math.inf


@dataclass(slots=True, eq=False, repr=False)
class TemplatePart(Record):
    """One figure of a template, and the feature of the picture that draws it.

    Attributes:
        numbers: Sums of numbers and multiples of parameters, such as "0.5 * width + 1". They are x, y and the
            radius of a circle or a disc; x and y of each end of a parabola, then its height; or x and y of
            each point of a spline.
        is_outline: Such parts, end to end and in order, enclose the object.
        is_behind: It shows only within the outline, as an iris does.
    """

    form: Literal["circle", "disc", "parabola", "spline"]
    numbers: Sequence[str]
    seeks: Literal["edge", "valley", "peak"] = "edge"
    is_outline: bool = False
    is_behind: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Template(Record):
    """A deformable template, in a unit of its own with x right and y down."""

    parameters: Sequence[Parameter]
    parts: Sequence[TemplatePart]


class ParametricShape(abc.ABC):
    """A shape that a few numbers describe. Derive from it to track with a model of your own.

    Describe it in its own frame: limber adds the pose, and in video the scale. It must not use its tracker.
    """

    @abc.abstractmethod
    def parameters(self) -> Sequence[Parameter]:
        """Its numbers, in the order in which the other methods get their values."""

    @abc.abstractmethod
    def mesh(self, values: Array) -> Mesh:
        """A closed or an open chain, or triangles. Only the vertices' places may depend on `values`."""

    def jacobian(self, values: Array) -> ArrayLike | None:
        """How the vertices change with each value, as (values, vertices, 3). None for finite differences."""
        return None


Shape: TypeAlias = Mesh | LearnedShape | Template | ParametricShape


def read_mesh(path: Path) -> Mesh:
    """Reads a surface or a volume from an OBJ, PLY, STL, VTK or VTU file, in the file's own unit."""
    return _core.read_mesh(path)


def write_vtu(
    path: Path, mesh: Mesh, *, visible: ArrayLike | None = None, fields: Mapping[str, ArrayLike] | None = None
) -> None:
    """Writes a mesh for ParaView. `visible` and each of the `fields` have one value for each vertex."""
    _core.write_vtu(path, mesh, visible, dict(fields or {}))


def read_shape(path: Path) -> Mesh | LearnedShape | Template:
    """Reads a mesh, a learned shape or a template."""
    return _core.read_shape(path)


def write_shape(path: Path, shape: LearnedShape) -> None:
    """Writes a learned shape, as `limber learn` does."""
    _core.write_shape(path, shape)


def learn_shape(
    points: Sequence[Mesh | ArrayLike] | Array | None = None,
    *,
    masks: Sequence[ArrayLike] | Array | None = None,
    pictures: Sequence[ArrayLike] | Array | None = None,
    order: Order = "bgr",
) -> LearnedShape:
    """Aligns three or more examples, and finds the modes in which they differ.

    Args:
        points: For each example a mesh, or rows of u and v, which correspond from one to the next.
        masks: In place of points, a mask of each.
        pictures: In 2D, the picture in which each lies. They are asked for by index, one at a time.
        order: Of the pictures' channels.
    """
    examples = masks if points is None else points
    if examples is None or (points is not None and masks is not None):
        raise InputError("a shape is learned from either points or masks. Give one of the two.")
    if pictures is not None and len(pictures) != len(examples):
        raise InputError(f"there are {len(pictures)} pictures of {len(examples)} examples. Give one of each.")
    meshes = None if points is None else [each if isinstance(each, Mesh) else Mesh(each) for each in points]
    return _core.learn_shape(len(examples), meshes, masks, pictures, order)
