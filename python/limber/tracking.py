"""Following objects from frame to frame."""

from __future__ import annotations

import dataclasses
import os
import pathlib
import re
import threading
import uuid
import warnings
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy

from . import _core
from ._record import Array, ArrayLike, Box, InputError, Path, Record
from .frames import Frame
from .materials import Material
from .network import Network
from .physics import Setup, Simulator
from .recordings import _has_planes, _in_frame
from .results import Result
from .shapes import ParametricShape, Shape

Outcome = TypeVar("Outcome", Result, list[Result])
Self = TypeVar("Self", bound="_Tracking[Any]")

# The line that goes before the library's state, which does not have the frame's number.
_HEADING = b"limber tracker at frame %d\n"


@dataclass(slots=True, eq=False, repr=False)
class ModelKind(Record):
    """A way to describe a kind of object, and its predictors with the default first."""

    name: str
    description: str
    physics: list[str]


@dataclass(slots=True, eq=False, repr=False)
class ObjectKind(Record):
    """Something that limber can track, and its models with the default first."""

    name: str
    description: str
    models: list[ModelKind]
    needs_depth: bool


def object_kinds() -> list[ObjectKind]:
    """All that a tracker's `object`, `model` and `physics` may be."""
    return _core.object_kinds()


def set_threads(count: int) -> None:
    """Bounds the threads that trackers use within a frame. It is OpenCV's setting, for the whole process."""
    _core.set_threads(count)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _numbered(outcome: Result | list[Result], frame: int) -> None:
    for result in outcome if isinstance(outcome, list) else (outcome,):
        result.frame = frame


def _rows(pixels: Any) -> Any:
    return [pixels] if numpy.ndim(pixels) == 1 else pixels


def _stacked(mask: Any) -> Any:
    """The slices of a volume, one below the other."""
    return numpy.concatenate(mask) if numpy.ndim(mask) == 3 else mask


def _has_booleans(frame: Frame) -> bool:
    return "bool" in str(getattr(getattr(frame, "mask", None), "dtype", ""))


def _labels_in(mask: ArrayLike) -> list[int]:
    return [int(label) for label in numpy.unique(mask) if label]


def _labelled(frame: Frame, labels: list[int]) -> Frame:
    """With its booleans as the label of the only object."""
    if len(labels) > 1:
        raise InputError("a mask of booleans does not tell the objects apart. Give each its label.")
    return dataclasses.replace(frame, mask=numpy.asarray(frame.mask) * numpy.uint16(sum(labels)))


class _Tracking(Generic[Outcome]):
    _compiled_class: ClassVar[Any]

    def __init__(
        self,
        object: str = "outline",
        mask: ArrayLike | Path | None = None,
        *,
        box: Box | None = None,
        click: ArrayLike | None = None,
        not_at: ArrayLike | None = None,
        points: ArrayLike | None = None,
        model: str | None = None,
        physics: str | None = None,
        shape: Shape | Path | None = None,
        material: Material | Path | None = None,
        learns_material: bool = False,
        down: ArrayLike | None = None,
        length_m: float | None = None,
        pixel_size_m: float | None = None,
        grows: bool = False,
        particles: int = 0,
        gauge_px: float | None = None,
        parents: dict[int, int] | None = None,
        joins: dict[int, int] | None = None,
        network: Network | None = None,
    ) -> None:
        """Makes a tracker that starts with the first frame that it is given.

        Args:
            object: With depth "rope", "cloth" or "solid". In video "outline", "curve", "patch", "landmarks".
                A SceneTracker also takes "cells". With depth, one for each label: "1=rope,2=cloth".
            mask: The object in the first frame, as an image or a file. Without it, `box` or `click`, the
                first frame's own mask marks the object; or else, with depth, the one thing on a table does.
            box, click: u, v, width and height around the object; or u and v on it, or rows of them.
                A mask that is in doubt gives a warning.
            not_at: With those, u and v of a pixel that is not on the object, or rows of them.
            points: Rows of u and v, or of x, y and z: the material points to report, as they lie in the
                first frame. They do not shape the model, except for landmarks. The default is the model's.
            model, physics: See `object_kinds`.
            shape: What is known of the shape beforehand, or its file. A mesh is a solid's or a
                cloth's own, in any pose. A cloth's may be a size, such as "0.4x0.3m".
            material: With depth, one to predict with, or its file. Results then have strain and stress.
            learns_material: Whether to go on fitting that material, or a typical one, while tracking.
            down: Gravity's direction in the world's frame. The default is from the table, if there is one.
            length_m: Of a rope, if part of it is hidden in the first frame.
            pixel_size_m: In video, the width of a pixel on the object. With it the measures are in SI units.
            grows: Whether a curve's length may change.
            particles: In video, the guesses with which a particle filter first looks far and wide.
            gauge_px: On a patch, the length over which strain is a mean. The default is from the data.
            parents, joins: For cells, by label: its parent or 0; and the earlier label of the same cell.
            network: Marks the object from `box` or `click`, corrects drift, and finds it when it is lost.
        """
        given = {name: value for name, value in locals().items() if name != "self"}
        if sum(mark is not None for mark in (mask, box, click)) > 1:
            raise InputError("the object must be marked in one way. Give one of mask, box and click.")
        if not_at is not None and mask is not None:
            raise InputError("not_at corrects a box or a click. With a mask, leave it out.")
        given["edits"] = {"parents": parents or {}, "joins": joins or {}}
        given["is_mask_a_file"] = _is_path(mask)
        if _is_path(mask):
            given["mask"] = _core.read_mask(mask)
        elif mask is not None:
            given["mask"] = _core.own_mask(_stacked(mask) if object == "cells" else mask)
        if _is_path(shape):
            given["shape"] = _core.read_shape(shape)
        if _is_path(material):
            given["material"] = _core.read_material(material, object)
        self._begin(given, None, -1)

    def _begin(self, given: dict[str, Any], compiled: Any, frame: int) -> None:
        self._given = given
        self._options = None if compiled else _core.TrackerOptions(given)
        self._compiled = compiled
        self._frame = frame
        self._key_frames: _core.KeyFrames | None = None
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        stage = f"at frame {self._frame}" if self._compiled else "before its first frame"
        return f"<limber.{type(self).__name__} {stage}>"

    def _started(self) -> Any:
        if self._compiled is None:
            raise InputError("the tracker has seen no frame yet. Call track first.")
        return self._compiled

    def _first_mask(self, frame: Frame) -> Any:
        mask, box, click = (self._given[name] for name in ("mask", "box", "click"))
        if mask is None and box is None and click is None:
            if self._given["object"] == "cells":
                return None
            mask = getattr(frame, "mask", None)
        elif self._given.get("is_mask_a_file"):
            mask = _in_frame(mask, frame)
        if mask is None:
            excluded = _rows(self._given.get("not_at"))
            network = self._given.get("network")
            compiled = network._compiled if network else None
            groups = [_rows(each) for each in self._objects_in(click)]
            mask, doubts = _core.mark(frame, self._objects_in(box), groups, excluded, self._options, compiled)
            for doubt in doubts:
                warnings.warn(doubt, stacklevel=3)
        return mask

    def _objects_in(self, marks: Any) -> list[Any]:
        return [] if marks is None else [marks]

    def _suited(self, frame: Frame, first_mask: Any = None) -> Frame:
        return frame

    def _latest(self) -> Outcome:
        with self._lock:
            outcome: Outcome = self._started().latest()
            _numbered(outcome, self._frame)
        return outcome

    def track(self, frame: Frame, *, mask: ArrayLike | None = None) -> Outcome:
        """Moves on to a frame. Losing the object is no error: see `Result.status`.

        Args:
            mask: From your own segmenter, in place of `frame.mask`.

        Raises:
            InputError: If the frame cannot be used. The tracker then stays as it was.
        """
        if mask is not None and isinstance(frame, Frame):
            frame = dataclasses.replace(frame, mask=mask)
        with self._lock:
            if self._compiled is None:
                first_mask = self._first_mask(frame)
                self._compiled = self._compiled_class(
                    self._suited(frame, first_mask), first_mask, self._options
                )
                outcome: Outcome = self._compiled.latest()
            elif self._key_frames:
                outcome = self._key_frames.track(self._suited(frame), self._compiled)
            else:
                outcome = self._compiled.track(self._suited(frame))
            network = self._given.get("network")
            results: Any = [outcome] if isinstance(outcome, Result) else outcome
            if network and not self._key_frames and all(each.status == "tracked" for each in results):
                self._key_frames = _core.KeyFrames(
                    network._compiled, self._suited(frame), self._compiled, network._is_live
                )
            self._frame = self._frame + 1 if frame.index is None else frame.index
            _numbered(outcome, self._frame)
        return outcome

    def idle_cameras(self) -> list[int]:
        """The places in `Frame.others` of the cameras that have found no object so far. Check their poses."""
        with self._lock:
            return list(self._started().idle_cameras())

    def _state(self) -> bytes:
        with self._lock:
            state: bytes = self._started().save()
            return _HEADING % self._frame + state

    def _restore(self, state: bytes, shape: ParametricShape | None, network: Network | None) -> None:
        heading = re.match(_HEADING.replace(b"%d", rb"(-?\d{1,18})"), state)
        compiled = self._compiled_class.resume(state.removeprefix(heading[0] if heading else b""), shape)
        self._begin({"shape": shape, "network": network}, compiled, int(heading[1]) if heading else 0)

    def save(self, path: Path) -> None:
        """Writes the tracker's state for `resume`. An earlier one there stays until the new one is whole."""
        path = pathlib.Path(path)
        state = self._state()
        if path.exists():
            with path.open("rb") as earlier:
                if not _HEADING.startswith(earlier.read(_HEADING.index(b"%"))):
                    raise InputError(
                        f"{path} is no saved tracker, and so is not replaced. Name another file."
                    )
        draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
        try:
            with draft.open("xb") as file:
                file.write(state)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    @classmethod
    def resume(
        cls: type[Self], path: Path, *, shape: ParametricShape | None = None, network: Network | None = None
    ) -> Self:
        """Goes on from a file that `save` wrote. Give it the frame after that of its latest result.

        Args:
            shape, network: A ParametricShape and a Network are not in the file: give them again.
        """
        tracker = cls.__new__(cls)
        try:
            tracker._restore(pathlib.Path(path).read_bytes(), shape, network)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return tracker

    def __getstate__(self) -> tuple[dict[str, Any], bytes | None]:
        if self._compiled is None:
            return self._given, None
        shape = self._given["shape"]
        own_shape = shape if isinstance(shape, ParametricShape) else None
        return {"shape": own_shape, "network": self._given.get("network")}, self._state()

    def __setstate__(self, pickled: tuple[dict[str, Any], bytes | None]) -> None:
        given, state = pickled
        if state is None:
            self._begin(given, None, -1)
        else:
            self._restore(state, given["shape"], given.get("network"))


class Tracker(_Tracking[Result]):
    """Follows one object: all that is true or non-zero in its mask.

    Threads that share a tracker take turns, and separate trackers run side by side. It can be pickled and
    copied.
    """

    _compiled_class = _core.Tracker

    @property
    def result(self) -> Result:
        """That of the latest frame."""
        return self._latest()

    def down(self) -> Array | None:
        """Gravity's direction as given or as found; None if gravity is off."""
        with self._lock:
            return self._started().down()

    def hand_eye(self) -> tuple[float, Array, float]:
        """As found so far: the grippers' delay in seconds, their offset in metres, and the poses' delay."""
        with self._lock:
            return self._started().hand_eye()

    def setup(self) -> Setup:
        """With depth: the object, its speed, its grippers, gravity and the table as of the latest frame."""
        with self._lock:
            return self._started().setup()

    def forecast(self) -> Simulator:
        """A simulator in that state, with the tracker's material or a typical one. The tracker stays put."""
        with self._lock:
            return Simulator._of(self._started().forecast())


class SceneTracker(_Tracking[list[Result]]):
    """Follows several objects: one for each non-zero value of the first mask, or each click or box.

    It gives a result for each object alive, by rising label. Later masks carry the same labels. In all else
    it is like `Tracker`.
    """

    _compiled_class = _core.SceneTracker

    def _objects_in(self, marks: Any) -> list[Any]:
        are_several = numpy.iterable(marks) and any(map(numpy.iterable, marks))
        return list(marks) if are_several else super()._objects_in(marks)

    def _suited(self, frame: Frame, first_mask: Any = None) -> Frame:
        kind = self._compiled.kind() if self._compiled else self._given["object"]
        if kind == "cells" and isinstance(frame, Frame):
            if not self._compiled and frame.planes is None and _has_planes(frame._stack):
                raise InputError(f"{frame._stack} has channels or slices. Open it with with_planes=True.")
            mask, correction = _stacked(frame.mask), _stacked(frame.correction)
            return dataclasses.replace(frame, mask=mask, correction=correction)
        if not _has_booleans(frame):
            return frame
        if first_mask is None:
            return _labelled(frame, [result.label for result in self._compiled.latest()])
        return _labelled(frame, _labels_in(first_mask))

    @property
    def results(self) -> list[Result]:
        """Those of the latest frame."""
        return self._latest()

    def down(self, label: int) -> Array | None:
        """See `Tracker.down`."""
        with self._lock:
            return self._started().down(label)

    def hand_eye(self, label: int) -> tuple[float, Array, float]:
        """See `Tracker.hand_eye`."""
        with self._lock:
            return self._started().hand_eye(label)

    def setup(self, label: int) -> Setup:
        """See `Tracker.setup`."""
        with self._lock:
            return self._started().setup(label)

    def forecast(self, label: int) -> Simulator:
        """See `Tracker.forecast`."""
        with self._lock:
            return Simulator._of(self._started().forecast(label))
