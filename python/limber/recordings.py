"""Frames from files and cameras, and masks in files."""

from __future__ import annotations

import os
import threading
from datetime import timedelta

import numpy

from . import _core
from ._record import Array, ArrayLike, InputError, Path
from .frames import Frame


class Recording:
    """Frames in order, decoded one at a time, with lens distortion undone and depth aligned to colour.

    `limber.open` and `limber.open_live` make one. It is an iterator, and in a `with` block it closes itself.
    """

    def __init__(self, name: Path, source: _core.Source) -> None:
        self._name = os.fspath(name)
        self._open_source: _core.Source | None = source
        self._lock = threading.Lock()

    @property
    def _source(self) -> _core.Source:
        if self._open_source is None:
            raise InputError(f"{self._name} has been closed. Open it again.")
        return self._open_source

    def __iter__(self) -> Recording:
        return self

    def __next__(self) -> Frame:
        with self._lock:
            frame = self._source.next()
        if frame is None:
            raise StopIteration
        frame._stack = self._name if self._name.lower().endswith((".tif", ".tiff")) else None
        return frame

    def __enter__(self) -> Recording:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<limber.Recording {self._name!r}{'' if self._open_source else ', closed'}>"

    def close(self) -> None:
        """Lets go of the file or the camera. The frames that it gave stay valid."""
        with self._lock:
            self._open_source = None

    @property
    def fps(self) -> float:
        """Frames per second; a typical rate, if it varies."""
        with self._lock:
            return self._source.fps()

    @property
    def time_source(self) -> str:
        """Where the frames' times come from. If it is "assumed", speeds are right only at `fps`."""
        with self._lock:
            return self._source.time_source()

    @property
    def frame_count(self) -> int | None:
        """How many frames it gives in all, if it can tell. A film or a bag may be a few off until its end."""
        with self._lock:
            return self._source.frame_count()

    @property
    def warnings(self) -> list[str]:
        """What you should know about the frames so far, though it does not stop the reading."""
        with self._lock:
            return self._source.warnings()

    def undistort_mask(self, mask: ArrayLike) -> Array:
        """A mask that was drawn on one of the recording's picture files, as it lies in the frames."""
        with self._lock:
            return self._source.undistortion().of_mask(mask)

    def undistort_pixels(self, pixels: ArrayLike) -> Array:
        """The same for rows of u and v."""
        with self._lock:
            return self._source.undistortion().of_pixels(pixels)


def open(
    path: Path,
    *,
    camera: Path | None = None,
    depth_scale: float | None = None,
    fps: float | None = None,
    start: int | timedelta | None = None,
    end: int | timedelta | None = None,
    color_topic: str | None = None,
    depth_topic: str | None = None,
    pose: Path | None = None,
    world: str | None = None,
    with_depth: bool = True,
    not_a_frame: Path | None = None,
    channel: int | None = None,
    with_planes: bool = False,
    slice_spacing_px: float | None = None,
) -> Recording:
    """Opens a film, a folder, a TIFF stack, a ROS bag, a camera's file or clouds, by looking at it.

    Each option takes the place of what the recording says. Messages name them as the command line does.

    Args:
        camera: A file with the colour camera's intrinsics.
        depth_scale: Counts per metre of 16-bit depth.
        fps: A steady rate.
        start, end: The first and the last frame to give, by number or by time. They keep their numbers.
        color_topic, depth_topic: In a bag that has several.
        pose: A file with the camera's pose in the world, or a table of them.
        world: In a bag, the tf frame in which to give the camera's pose.
        with_depth: If not, depth is left unread.
        not_a_frame: A picture that lies among the frames, such as a mask.
        channel: The one to give as the picture, from 1. Of a colour picture, red is the first.
        with_planes: For cells: frames get `planes`, and a stack may hold volumes.
        slice_spacing_px: Of those.
    """
    return Recording(path, _core.open_recording(path, _core.RecordingOptions(locals())))


def open_live(
    name: Path,
    *,
    size: tuple[int, int] = (0, 0),
    camera: Path | None = None,
    depth_scale: float | None = None,
    fps: float | None = None,
    pose: Path | None = None,
    with_depth: bool = True,
) -> Recording:
    """Opens "realsense:", "openni2:" or "camera:0", or plays a recording at the pace at which it was made.

    It gives only the newest frame, so gaps in `Frame.index` are frames that came too fast.

    Args:
        size: The width and height to ask of a camera. The other options are those of `limber.open`.
    """
    options = _core.RecordingOptions(locals())
    from . import _cameras

    return Recording(name, _cameras.open_live(os.fsencode(name), options, *size))


def list_cameras() -> dict[str, str]:
    """The cameras that are plugged in: a description of each, by its name for `open_live`."""
    from . import _cameras

    return _cameras.list_cameras()


class RecordingWriter:
    """Writes a folder that `limber.open` and the command line read. After each frame it is whole.

    Args:
        folder: One that holds no recording yet.
        raw: Uncompressed pictures, which keep up with a camera, in place of PNG.
    """

    def __init__(self, folder: Path, *, raw: bool = False) -> None:
        self._writer = _core.Writer(folder, bool(raw))
        self._lock = threading.Lock()

    def write(self, frame: Frame) -> None:
        """Adds a frame's images, time and pose. The first one's camera goes into `camera.yaml`."""
        with self._lock:
            self._writer.write(frame)


def read_mask(path: Path, frame: Frame | None = None) -> Array:
    """Reads a picture as labels: 0 on the background, and on each object a value of its own.

    Args:
        frame: The one on whose picture file it was drawn. The mask then gets the same correction of the lens.
    """
    return _in_frame(_core.read_mask(path), frame)


def _has_planes(stack: str | None) -> bool:
    """Whether a frame of it is more than one picture."""
    try:
        planes = next(open(stack, with_planes=True, channel=1)).planes if stack else None
    except InputError:
        return False
    return planes is not None and numpy.shape(planes.channels)[:2] not in ((), (1, 1))


def _in_frame(mask: Array, frame: Frame | None) -> Array:
    undistortion: _core.Undistortion | None = getattr(frame, "_undistortion", None)
    return mask if undistortion is None else undistortion.of_mask(mask)


def write_mask(path: Path, mask: ArrayLike) -> None:
    """Writes labels as a grey PNG. True becomes white."""
    labels = numpy.asarray(mask)
    _core.write_mask(path, labels * numpy.uint8(255) if labels.dtype == bool else labels)
