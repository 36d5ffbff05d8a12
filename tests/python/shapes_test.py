import limber
import numpy as np
import pytest
from support import ROOT, U, V, block, disc, overlap, painted

ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


def oval(height):
    return np.hypot((U - 64) / 36, (V - 48) / height) <= 1


def test_a_mesh_is_read_as_it_was_written(tmp_path):
    limber.write_vtu(tmp_path / "block.vtu", block((1, 2, 3), (2, 1, 1)), fields={"heat": range(12)})
    mesh = limber.read_mesh(tmp_path / "block.vtu")
    corners = mesh.vertices[mesh.tetrahedra]
    assert np.linalg.det(corners[:, 1:] - corners[:, :1]).sum() / 6 == pytest.approx(6)
    assert mesh == limber.read_shape(tmp_path / "block.vtu")
    assert repr(mesh) == "Mesh(vertices=<array 12x3>, triangles=<array 20x3>, tetrahedra=<array 12x4>)"
    with pytest.raises(limber.InputError, match=r"heat has the shape \(3,\)"):
        limber.write_vtu(tmp_path / "block.vtu", mesh, fields={"heat": range(3)})


def test_a_shape_is_learned_from_points_and_fitted(tmp_path):
    examples = np.array(
        [np.c_[64 + 36 * np.cos(ANGLES), 48 + height * np.sin(ANGLES)] for height in range(14, 28, 2)]
    )
    learned = limber.learn_shape(examples, pictures=[painted(oval(height)) for height in range(14, 28, 2)])
    assert learned.modes.shape[1] == 3 * 24 and learned.looks[0].shape[0] == 24
    limber.write_shape(tmp_path / "oval.json", learned)
    again = limber.read_shape(tmp_path / "oval.json")
    assert np.allclose(again.modes, learned.modes, atol=1e-4)
    result = limber.fit_shape(painted(oval(17)), again, (28, 30, 72, 36))
    assert np.abs(np.hypot(*((result.pixels - (64, 48)) / (36, 17)).T) - 1).max() < 0.1


def test_a_shape_is_learned_from_masks_and_tracked():
    learned = limber.learn_shape(masks=[oval(height) for height in (14, 18, 22, 26)])
    tracker = limber.Tracker(mask=oval(20), shape=learned)
    assert (
        overlap(
            [tracker.track(limber.Frame(painted(oval(each)))) for each in (20, 22, 24)][-1].mask, oval(24)
        )
        > 0.93
    )
    with pytest.raises(limber.InputError, match="the mask of example 1"):
        limber.learn_shape(masks=[oval(14), oval(15) / 2, oval(16)])


def test_a_template_is_read_and_built():
    eye = limber.read_shape(ROOT / "examples/eye.yaml")
    assert eye.parameters[0] == limber.Parameter("upper_lid", 0.42, 0.15)
    assert [(part.form, part.seeks) for part in eye.parts[1:5]] == [
        ("parabola", "edge"),
        ("circle", "edge"),
        ("disc", "valley"),
        ("disc", "peak"),
    ]
    ring = limber.Template([], [limber.TemplatePart("circle", ["0", "0", "1"], is_outline=True)])
    found = limber.fit_shape(0.2 + 0.6 * disc(60), ring, (42, 32, 34, 34))
    assert np.allclose(np.hypot(*(found.pixels - (60, 48)).T), 16, atol=0.3)


@pytest.mark.parametrize(
    "start", [dict(box=(40, 30, 40, 40)), dict(circle=(58, 47, 12)), dict(mask=disc(55))]
)
def test_a_picture_is_segmented(start):
    found = limber.segment(-3.0 * disc(60), **start)
    assert found.settled and overlap(found.mask, disc(60)) > 0.95


def test_a_stack_is_segmented():
    ball = np.array([disc(60, radius=np.sqrt(max(100 - (z - 12) ** 2, 0)) - 0.01) for z in range(25)])
    found = limber.segment(ball.astype(np.int64), stack=True, box=(52, 40, 16, 16), slices=(6, 18))
    assert overlap(found.mask, ball) > 0.85 and len(found.mesh.triangles) > 0


def test_images_are_warped():
    picture = painted(disc(60))
    sheet = limber.Mesh([(0, 0), (127, 0), (127, 95), (0, 95)], triangles=[(0, 1, 2), (0, 2, 3)])
    assert np.array_equal(
        limber.warp_picture(picture, sheet, np.add(sheet.vertices, (5, 0)))[:, 5:], picture[:, :-5]
    )
    stack, solid = np.arange(512, dtype=np.float32).reshape(8, 8, 8), block((7, 7, 7), (1, 1, 1))
    assert np.allclose(
        limber.warp_volume(stack, solid, solid.vertices + (0, 0, 2))[2:], stack[:-2], atol=1e-3
    )


def test_a_curve_is_fitted_to_a_cloud_and_carries_other_points():
    def arc(along):
        return 0.5 * np.c_[np.sin(along / 0.5), 1 - np.cos(along / 0.5), 0 * along]

    cloud = np.vstack([arc(np.linspace(-0.15, 0.15, 300)), [(np.nan, 0, 0)]]).astype(np.float32)
    fit = limber.fit_to_cloud(limber.Mesh.chain(np.linspace((-0.15, 0, 0), (0.15, 0, 0), 31)), cloud)
    assert np.isnan(fit.gaps_m[-1]) and fit.gaps_m[:-1].max() < 0.003
    assert np.allclose(fit.warp([(0.1, 0, 0)]), arc(np.array([0.1])), atol=0.004)
