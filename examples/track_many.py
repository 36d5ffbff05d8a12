"""Tracks many recordings side by side with Dask Distributed. Each is a folder with a mask.png in it.

Run it again after a failure or a crash, and it does only what is missing.
"""

import argparse
import os
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import limber
from distributed import Client, KilledWorker, Nanny, Scheduler, SpecCluster, as_completed


def track(recording: Path, kind: str, result: Path) -> int:
    """Runs on a worker, and gives the number of frames."""
    limber.set_threads(1)  # The other workers use the other cores.
    tracker = limber.Tracker(kind, mask=recording / "mask.png")
    tables = limber.to_pandas(tracker.track(frame) for frame in limber.open(recording))
    # A result gets its name only when it is whole, so one that has its name is finished.
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=result.parent) as hidden:
        draft = Path(hidden, result.name)
        draft.mkdir()
        for name, table in tables._asdict().items():
            table.to_csv(draft / f"{name}.csv", index=False)
        draft.rename(result)
    return int(tables.frames["frame"].nunique())


def track_all(client: Client, jobs: dict[Path, Path], kind: str) -> dict[Path, Exception]:
    """Takes recordings by their results' folders, and gives the errors of those that fail."""
    results = {client.submit(track, jobs[result], kind, result, pure=False): result for result in jobs}
    errors = {}
    for future in as_completed(results):
        try:
            print(f"{results[future].name}: {future.result()} frames", flush=True)
        except Exception as error:
            errors[results[future]] = error
    return errors


def local_cluster(workers: int) -> SpecCluster:
    """Each worker is a process, so a crash spares the rest. LocalCluster would listen to the network."""
    private: dict[str, Any] = {
        "host": "127.0.0.1",
        "port": 0,
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    worker = {"cls": Nanny, "options": {**private, "nthreads": 1}}
    return SpecCluster(
        dict.fromkeys(range(workers), worker), scheduler={"cls": Scheduler, "options": private}
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--object", default="outline")
    parser.add_argument("--out", required=True, type=Path, help="gets a folder for each recording")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="on this machine")
    parser.add_argument("--scheduler", help="the address of a cluster whose workers see the same files")
    args = parser.parse_args()
    jobs = {args.out.resolve() / path.resolve().name: path.resolve() for path in args.recordings}
    if len(jobs) < len(args.recordings) or any(result in jobs.values() for result in jobs):
        parser.error("give recordings with different names, and an --out that does not hold them")
    args.out.mkdir(parents=True, exist_ok=True)
    missing = {result: recording for result, recording in jobs.items() if not result.exists()}
    print(f"{len(jobs) - len(missing)} of {len(jobs)} are finished already", flush=True)
    if not missing:
        return 0

    cluster: Any = nullcontext(args.scheduler) if args.scheduler else local_cluster(max(args.workers, 1))
    with cluster as address, Client(address) as client:
        errors = track_all(client, missing, args.object)
        # Dask also blames the tasks that only waited on a worker when it died, so each gets a turn alone.
        for result in [result for result, error in errors.items() if isinstance(error, KilledWorker)]:
            del errors[result]
            errors |= track_all(client, {result: missing[result]}, args.object)
    for result, error in errors.items():
        print(f"{result.name}: FAILED: {error}")
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main())
