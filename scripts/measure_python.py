"""Measures what Python adds to the time per frame. Usage: measure_python.py RECORDING KIND MASK [MODEL]

Each call of `Tracker.track` is timed from outside, and the library's own times of its stages are subtracted.
All that is left counts as Python's, though some of it is the library's too.
"""

import sys
import time
from statistics import median

import limber


def main(recording: str, kind: str, mask: str, model: str | None = None) -> None:
    limber.set_threads(1)
    tracker = limber.Tracker(kind, mask, model=model)
    frames = limber.open(recording)
    result = tracker.track(next(frames))
    whole_ms, added_ms = [], []
    for frame in frames:
        processor_s, wall_s = time.thread_time(), time.perf_counter()
        result = tracker.track(frame)
        wall_s, processor_s = time.perf_counter() - wall_s, time.thread_time() - processor_s
        added_ms.append(1000 * wall_s - sum(result.timings.values()))
        whole_ms.append(1000 * processor_s)  # Unlike wall time, it does not grow on a busy machine.
    added = median(added_ms)
    library = median(whole_ms) - added
    print(f"{len(added_ms)} frames: library {library:.2f} ms, Python {added:.3f} ms, {added / library:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
