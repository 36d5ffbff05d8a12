import copy
import dataclasses
import gc
import pickle
import sys
import tracemalloc

import limber
import numpy as np
import pytest
from support import disc, overlap, painted, rolling_disc, track_all


def padded(image):
    """A crop of a wider image."""
    return np.concatenate([image, image], axis=1)[:, : image.shape[1]]


def read_only(image):
    return np.frombuffer(image.tobytes(), image.dtype).reshape(image.shape)


def unaligned(image):
    return np.frombuffer(b"-" + image.tobytes(), image.dtype, offset=1).reshape(image.shape)


class Tensor:
    """Like those of PyTorch, it has no buffer."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


LAYOUTS = {
    "padded": padded,
    "read-only": read_only,
    "unaligned": unaligned,
    "by columns": np.asfortranarray,
    "every second": lambda image: np.repeat(image, 2, axis=1)[:, ::2],
    "upside down": lambda image: image[::-1].copy()[::-1],
    "big-endian": lambda image: image.astype(image.dtype.newbyteorder(">")),
    "tensor": Tensor,
}
VARIANTS = {
    name: lambda frame, change=change: dict(color=change(frame.color), depth=change(frame.depth))
    for name, change in LAYOUTS.items()
} | {
    "rgb": lambda frame: dict(color=frame.rgb, order="rgb"),
    "rgb view": lambda frame: dict(color=frame.color[..., ::-1], order="rgb"),
    "float colour": lambda frame: dict(color=frame.color / 255),
    "half float colour": lambda frame: dict(color=(frame.color / 255).astype(np.float16)),
    "wide counts": lambda frame: dict(depth=frame.depth.astype(np.int64)[..., None]),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_any_layout_gives_the_same_result(variant, frames, rope):
    changed = [dataclasses.replace(frame, **VARIANTS[variant](frame)) for frame in frames[:3]]
    assert track_all(rope(), changed) == track_all(rope(), frames[:3])


def test_float_depth_is_in_metres(frames, rope):
    metres = [
        dataclasses.replace(each, depth=np.where(each.depth, each.depth / 1000, np.nan)) for each in frames
    ]
    assert np.allclose(
        track_all(rope(), metres)[-1].positions, track_all(rope(), frames)[-1].positions, atol=1e-3
    )


@pytest.mark.parametrize("change", [np.float32, np.int64, np.asfortranarray, Tensor, np.ndarray.tolist])
def test_a_mask_may_be_of_any_type(change):
    frame = rolling_disc(1)[0]
    assert limber.Tracker().track(frame, mask=change(disc(40))) == limber.Tracker(mask=disc(40)).track(frame)


@pytest.mark.parametrize(
    "field, change, message",
    [
        ("color", lambda color: color.astype(float), "floats from 0 to 1"),
        ("color", lambda color: color.astype(int), "astype"),
        ("color", lambda color: color * np.nan, "nan"),
        ("color", lambda color: color.transpose(2, 0, 1), "channels come first"),
        ("color", lambda color: color[None], r"\(1, 480, 640, 3\)"),
        ("color", lambda color: color[:0], "at least one"),
        ("depth", lambda depth: depth.astype(np.uint8), "16 bits"),
        ("depth", lambda depth: depth.astype(int) - 1000, "16 bits"),
        ("depth", lambda depth: np.dstack([depth] * 3), "one value for each pixel"),
        ("mask", lambda _: np.full((480, 640), 0.7), "mask > 0.5"),
        ("mask", lambda _: np.full((480, 640), -1), "labels from 0"),
        ("order", lambda _: "RGBA", "bgr, rgb"),
    ],
)
def test_an_array_that_cannot_work_says_why(field, change, message, frames, rope):
    with pytest.raises(limber.InputError, match=message):
        rope().track(dataclasses.replace(frames[0], **{field: change(getattr(frames[0], field))}))


def numpy_bytes_in(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_images_go_in_and_come_out_without_copies(demo, frames, rope):
    tracker, frame = rope(), frames[1]
    mask = tracker.track(frames[0]).mask
    cropped = dataclasses.replace(frame, color=padded(frame.color), depth=read_only(frame.depth), mask=mask)
    assert numpy_bytes_in(lambda: tracker.track(cropped)) < mask.nbytes / 2
    assert numpy_bytes_in(lambda: next(limber.open(demo))) < mask.nbytes / 2
    by_columns = dataclasses.replace(frame, depth=np.asfortranarray(frame.depth))
    assert numpy_bytes_in(lambda: tracker.track(by_columns)) >= frame.depth.nbytes
    assert not frame.color.flags.owndata and not tracker.result.positions.flags.owndata


def test_a_buffer_is_neither_changed_nor_kept(frames, rope):
    tracker, color, depth = rope(), np.empty_like(frames[0].color), np.empty_like(frames[0].depth)
    references = sys.getrefcount(color)
    for frame in frames:
        color[:], depth[:] = frame.color, frame.depth
        last = tracker.track(dataclasses.replace(frame, color=color, depth=depth))
        assert np.array_equal(color, frame.color) and np.array_equal(depth, frame.depth)
        color[:], depth[:] = 0, 0
    assert last == track_all(rope(), frames)[-1]
    assert sys.getrefcount(color) == references


def test_the_first_mask_is_taken_as_it_was_given():
    mask = disc(40)
    tracker = limber.Tracker(mask=mask)
    mask[:] = False
    assert tracker.track(limber.Frame(painted(disc(40)))).mask.sum() > 700


def test_what_is_kept_outlives_its_source(demo, rope):
    tracker, recording = rope(), limber.open(demo, end=5)
    frame = next(recording)
    result = tracker.track(frame)
    views = [frame.depth[::2], result.positions[1:], result.mesh.vertices.T, result.mask_in_box]
    copies, whole = [view.copy() for view in views], copy.deepcopy(result)
    assert track_all(tracker, recording)[-1] != result == whole
    del tracker, recording, frame, result
    gc.collect()
    track_all(rope(), limber.open(demo, start=1, end=4))  # It would take over any memory that was freed.
    assert all(map(np.array_equal, views, copies))


def test_writing_into_a_result_does_not_reach_the_tracker(frames, rope):
    tracker = rope()
    for frame in frames[:-1]:
        result = tracker.track(frame)
        result.positions[:] = result.mesh.vertices[:] = result.mesh.segments[:] = result.mask_in_box[:] = 0
    assert tracker.track(frames[-1]) == track_all(rope(), frames)[-1]


def test_frames_and_results_can_be_pickled(frames, rope):
    values = [frames[0], rope().track(frames[0])]
    assert pickle.loads(pickle.dumps(values)) == values


def test_a_scene_has_an_object_for_each_click_or_box():
    both = disc(30) | disc(90)
    for marks in dict(click=[(30, 48), (90, 48)]), dict(box=[(10, 28, 40, 40), (70, 28, 40, 40)]):
        results = limber.SceneTracker(**marks).track(limber.Frame(painted(both)))
        assert [each.label for each in results] == [1, 2]
        assert overlap(results[0].mask, disc(30)) > 0.9 and overlap(results[1].mask, disc(90)) > 0.9


def test_frames_with_no_times_are_recorded_as_such(tmp_path):
    writer = limber.RecordingWriter(tmp_path)
    for frame in rolling_disc(3):
        writer.write(frame)
    assert limber.open(tmp_path).time_source == "assumed"
