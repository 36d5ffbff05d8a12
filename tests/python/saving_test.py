import copy
import pickle

import limber
import numpy as np
import pytest
from support import disc, overlap, painted, rolling_disc, run_python, track_all
from tracking_test import OVAL, Ellipse


def test_another_process_goes_on_from_a_saved_tracker(demo, frames, rope, tmp_path):
    tracker = rope()
    track_all(tracker, frames[:3])
    tracker.save(tmp_path / "rope.state")
    script = f"""if True:
        import limber, numpy
        tracker = limber.Tracker.resume("rope.state")
        for frame in limber.open({str(demo)!r}, start=tracker.result.frame + 1, end=5):
            print(tracker.track(frame).frame)
        numpy.save("positions.npy", tracker.result.positions)"""
    assert run_python("-c", script, cwd=tmp_path).split() == ["3", "4", "5"]
    assert np.allclose(
        np.load(tmp_path / "positions.npy"), track_all(tracker, frames[3:])[-1].positions, atol=1e-3
    )


def test_a_state_holds_nothing_of_the_buffers_that_were_lent(frames, rope):
    tracker = rope()
    track_all(tracker, frames[:2])
    before = pickle.dumps(tracker)
    for frame in frames[:2]:
        frame.color[:] = frame.depth[:] = 0
    assert pickle.dumps(tracker) == before


@pytest.mark.parametrize(
    "twin_of", [copy.copy, copy.deepcopy, lambda tracker: pickle.loads(pickle.dumps(tracker))]
)
@pytest.mark.parametrize("seen", [0, 3])
def test_a_twin_goes_its_own_way(twin_of, seen):
    clip, scene = rolling_disc(), limber.SceneTracker(mask=9 * disc(40))
    track_all(scene, clip[:seen])
    (last,) = track_all(twin_of(scene), clip[seen:])[-1]
    assert (last.frame, last.label) == (5, 9) and overlap(last.mask, disc(55)) > 0.9
    assert scene.track(clip[seen])[0].frame == seen


def test_a_shape_written_in_python_is_pickled_along_or_given_again(tmp_path):
    tracker, frame = limber.Tracker(mask=OVAL, shape=Ellipse()), limber.Frame(painted(OVAL))
    tracker.track(frame)
    tracker.save(tmp_path / "state")
    with pytest.raises(limber.InputError):
        limber.Tracker.resume(tmp_path / "state")
    for twin in (
        pickle.loads(pickle.dumps(tracker)),
        limber.Tracker.resume(tmp_path / "state", shape=Ellipse()),
    ):
        assert twin.track(frame).parameters["width"] == pytest.approx(0.5, abs=0.03)


def test_only_a_state_is_replaced_and_only_a_whole_one_is_resumed(tmp_path):
    tracker, state, other = limber.Tracker(mask=disc(40)), tmp_path / "state", tmp_path / "mask.png"
    for frame in rolling_disc(2):
        tracker.track(frame)
        tracker.save(state)
    assert limber.Tracker.resume(state).result.frame == 1
    limber.write_mask(other, disc(40))
    with pytest.raises(limber.InputError, match="not replaced"):
        tracker.save(other)
    assert np.array_equal(limber.read_mask(other), 255 * disc(40)) and sorted(tmp_path.iterdir()) == [
        other,
        state,
    ]
    state.write_bytes(state.read_bytes()[:-20])
    for wrong in (state, other):
        with pytest.raises(limber.InputError, match=wrong.name):
            limber.Tracker.resume(wrong)


def test_an_outline_that_is_saved_while_lost_has_the_same_speed_when_it_is_found():
    places = [40] * 3 + [-99] * 6 + [70] * 3
    frames = [limber.Frame(painted(disc(u)), time_s=index / 30) for index, u in enumerate(places)]
    steady = limber.Tracker(mask=disc(40), model="snake")
    assert [steady.track(frame).status for frame in frames[:9]][-1] == "lost"
    both = steady, copy.copy(steady)
    speeds = [[each.track(frame).measures["speed_px_per_s"] for frame in frames[9:]] for each in both]
    assert np.nanmax(speeds[0]) > 50 and np.allclose(*speeds, atol=5, equal_nan=True)


def test_what_the_first_release_pickled_lacks_the_newer_fields(frames, rope):
    result = rope().track(frames[0])
    newer = {"covariance", "crossings", "field", "planes", "correction", "adhesion", "_undistortion"}
    for value in result, frames[0], limber.typical_material("rope"):
        state = {name: getattr(value, name) for name in value.__slots__ if name not in newer}
        old = object.__new__(type(value))
        old.__setstate__((None, state))
        if value is result:
            assert np.allclose(np.trace(old.covariance, axis1=1, axis2=2), result.uncertainty**2)
            old.covariance = result.covariance
        assert old == value
