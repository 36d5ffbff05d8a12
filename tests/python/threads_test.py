import contextlib
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import limber
import pytest
from physics_test import shaken_cable
from support import run_python, straight_rope, track_all, write_clip


def lets_others_run(work):
    """Whether another thread gets a turn within one of some calls, while Python itself hands out none."""
    asked, ran = threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(asked.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        asked.set()
        return any([work(), bool(ran)][1] for _ in range(25))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_gil_is_released_in_long_calls(demo, frames, rope):
    tracker, recording = rope(), limber.open(demo)
    tracker.track(frames[0])
    material = limber.typical_material("rope")
    simulator = limber.Simulator(limber.Setup(straight_rope(), limber.World(gravity=(0, 0, -9.81))), material)
    experiment = shaken_cable(material)
    assert not lets_others_run(lambda: sum(range(100_000)))
    assert lets_others_run(lambda: tracker.track(frames[1]))
    assert lets_others_run(lambda: next(recording))
    assert lets_others_run(lambda: simulator.advance(1))
    assert lets_others_run(lambda: limber.calibrate([experiment], material, fit=["drag_per_s"]))


def test_threads_that_share_a_tracker_and_a_recording_take_turns(demo, rope):
    tracker, recording = rope(), limber.open(demo, end=15)

    def work(_):
        return [(tracker.track(frame).frame, tracker.result, tracker.setup())[0] for frame in recording]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(sum(pool.map(work, range(4)), [])) == list(range(16))


def test_separate_trackers_do_not_disturb_each_other(frames, rope):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: track_all(rope(), frames), range(3))) == 3 * [
            track_all(rope(), frames)
        ]


@contextlib.contextmanager
def ctrl_c_after(seconds):
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


def test_ctrl_c_ends_the_wait_for_a_frame(tmp_path):
    with limber.open_live(write_clip(tmp_path / "clip", 2), fps=0.001) as live:
        next(live)
        with ctrl_c_after(0.1):
            next(live)


def test_python_can_exit_while_a_daemon_thread_works():
    script = """if True:
        import limber, threading, time
        rope = limber.Mesh.chain([(x / 50, 0, 0) for x in range(16)])
        simulator = limber.Simulator(limber.Setup(rope), limber.typical_material("rope"))
        def work():
            while True:
                simulator.advance(0.01)
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
        print("done")"""
    assert run_python("-c", script) == "done\n"
