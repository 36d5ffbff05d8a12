"""Tracking a whole recording, forwards and backwards."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from . import _core
from ._record import ArrayLike, InputError, Path
from .frames import Frame
from .results import Result
from .tracking import SceneTracker, _numbered


def track_and_smooth(
    frames: Iterable[Frame],
    object: str = "outline",
    mask: ArrayLike | Path | None = None,
    *,
    periodic: bool = False,
    on_step: Callable[[], Any] | None = None,
    **options: Any,
) -> list[list[Result]]:
    """Tracks recorded video as a SceneTracker does, but each frame's results draw on later frames too.

    A mask in any frame corrects the frames before it as well as those after it. It holds all frames.

    Args:
        object, mask, options: Those of `Tracker`.
        periodic: Whether the first frame follows the last, as in a heartbeat.
        on_step: Called after each frame of each pass. What it raises ends the work, as Ctrl-C does.
    """
    start = SceneTracker(object, mask, **options)
    frames = list(frames)
    if not frames:
        raise InputError(
            "there are no frames. If they come from a recording that has been read, open it again."
        )
    first_mask = start._first_mask(frames[0])
    frames = [start._suited(frame, first_mask) for frame in frames]
    outcomes = _core.track_and_smooth(frames, first_mask, start._options, bool(periodic), on_step)
    for place, (frame, outcome) in enumerate(zip(frames, outcomes)):
        _numbered(outcome, place if frame.index is None else frame.index)
    return outcomes
