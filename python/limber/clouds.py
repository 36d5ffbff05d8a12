"""Fitting a shape to a point cloud."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from . import _core
from ._record import Array, ArrayLike, Record
from .shapes import Mesh


@dataclass(slots=True, eq=False, repr=False)
class CloudFit(Record):
    """What `fit_to_cloud` found.

    Attributes:
        mesh: The shape with its own elements, and its vertices warped.
        gaps_m: How far each point of the cloud is from it. NaN for a point that is not finite.
        warp: Carries any points along with the shape, from its frame into the cloud's.
    """

    mesh: Mesh
    gaps_m: Array
    warp: Callable[[ArrayLike], Array] = field(repr=False, compare=False)


def fit_to_cloud(
    shape: Mesh, cloud: ArrayLike, *, finds_pose: bool = False, stiffness: float = 1.0
) -> CloudFit:
    """Deforms a curve, a sheet or a solid until it lies on rows of x, y and z in the same unit.

    The cloud may be noisy, have stray points and show only a part of the shape, but no other object.

    Args:
        finds_pose: Whether the shape may lie anywhere, turned any way. Otherwise it starts near the cloud.
        stiffness: Multiplies the resistance to deforming: try 0.01 for rubber, and 100 for a stiff thing.
    """
    return CloudFit(*_core.fit_to_cloud(shape, cloud, locals()))
