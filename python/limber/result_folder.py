"""The folder that the command line writes."""

from __future__ import annotations

import dataclasses
import pathlib
from collections.abc import Iterable, Sequence

from . import _core
from ._record import Path
from .frames import Frame
from .recordings import Recording
from .tracking import SceneTracker, Tracker


def write_result(
    folder: Path,
    tracker: Tracker | SceneTracker,
    frames: Iterable[Frame],
    *,
    point_ids: Sequence[str] = (),
    overwrite: bool = False,
    video: bool = False,
    mcap: bool = False,
    covariance: bool = False,
    extensometers: Iterable[Sequence[float]] = (),
    line_cuts: Iterable[Sequence[float]] = (),
) -> pathlib.Path:
    """Tracks the frames and writes all that `limber track` would. Gives the path of its report.html.

    Args:
        point_ids: A name for each of the tracker's `points`. The default is their places.
        overwrite: Whether to replace an earlier result. No other file is ever replaced.
        video, mcap: Whether to write overlay.mp4 and result.mcap too.
        covariance: Whether points.csv gets the covariance of each point.
        extensometers, line_cuts: On a patch, u and v of one end of each and then of the other.
    """
    options = dict(
        overwrite=overwrite, video=video, mcap=mcap, covariance=covariance, point_ids=list(point_ids),
        extensometers=list(extensometers), line_cuts=list(line_cuts),
    )
    origin = dict(source="frames", fps=30.0, time_source="stamps")
    if isinstance(frames, Recording):
        origin = dict(source=frames._name, fps=frames.fps, time_source=frames.time_source)
    writer = _core.ResultWriter(folder, {**options, **origin})
    for frame in frames:
        tracker.track(frame)
        with tracker._lock:
            images = dataclasses.replace(frame, mask=None, correction=None)
            writer.add(images, tracker._frame, tracker._compiled)
    writer.finish(frames.warnings if isinstance(frames, Recording) else [])
    return pathlib.Path(folder, "report.html")
