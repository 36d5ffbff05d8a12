import copy

import limber
import numpy as np
import pytest
from support import block, straight_rope

DOWN = (0, 0, -9.81)


def clamp_at(y):
    return limber.Handling([limber.Gripper(0, (0, y, 0)), limber.Gripper(1, (0.02, y, 0))])


def shaken_cable(material):
    setup = limber.Setup(straight_rope(), limber.World(gravity=DOWN), clamp_at(0))
    cable, measurements = limber.Simulator(setup, material), []
    for step in range(1, 41):
        hand = clamp_at(0.05 * np.sin(0.2 * step))
        cable.advance(0.02, hand)
        measurements.append(limber.Measurement(0.02 * step, hand, np.array([15]), cable.shape.vertices[15:]))
    return limber.Experiment(setup, measurements)


def test_a_thrown_rope_flies_on_a_parabola_and_a_copy_goes_its_own_way():
    setup = limber.Setup(straight_rope(), limber.World(gravity=DOWN), velocity=np.tile((0, 1, 0), (16, 1)))
    simulator = limber.Simulator(setup, limber.typical_material("rope", drag_per_s=0), step_s=1e-3)
    twin, start = copy.copy(simulator), simulator.shape
    simulator.advance(0.5)
    assert np.allclose(simulator.shape.vertices - start.vertices, (0, 0.5, -9.81 / 8), atol=0.005)
    assert np.allclose(simulator.velocity, (0, 1, -9.81 / 2), atol=0.02)
    assert twin.shape == start and np.array_equal(start.vertices, setup.shape.vertices)


def test_a_gripper_bears_the_weight_of_a_rope():
    hand = limber.Handling([limber.Gripper(5, (0, 0, 0), orientation=(0, 0, 0, 1))])
    setup = limber.Setup(straight_rope(), limber.World(gravity=(9.81, 0, 0)), hand)
    simulator = limber.Simulator(setup, limber.typical_material("rope", density=0.2, drag_per_s=20))
    simulator.advance(2, hand)
    weight = 0.2 * 0.3 * 9.81
    assert np.allclose(simulator.forces.grippers[5], (-weight, 0, 0), atol=0.01 * weight)
    assert simulator.strain.stress[8] == pytest.approx(weight * 7 / 15, rel=0.05)


def test_a_table_bears_the_weight_of_a_block():
    world = limber.World(gravity=DOWN, obstacles=[limber.Capsule((1, 0, 0), (1, 1, 0), 0.1), limber.Plane()])
    foam = limber.typical_material("solid", drag_per_s=20)
    simulator = limber.Simulator(limber.Setup(block((0.1, 0.1, 0.1), (2, 2, 2)), world), foam)
    simulator.advance(1)
    assert np.allclose(simulator.forces.obstacles, [(0, 0, 0), (0, 0, 0.981)], atol=0.02)


def test_calibration_finds_the_material(tmp_path):
    experiment, guess = shaken_cable(limber.typical_material("rope", bending=1e-3)), limber.typical_material(
        "rope"
    )
    fit = limber.calibrate([experiment], guess, fit=["bending_stiffness_n_m2"], threads=2)
    assert fit.material.bending == pytest.approx(1e-3, rel=0.05)
    assert fit.estimates[0].name == "bending_stiffness_n_m2"
    assert fit.misfit.position_m < fit.if_still.position_m / 20
    assert np.allclose(fit.replays[0][-1].positions, experiment.measurements[-1].positions, atol=0.005)
    limber.write_material(tmp_path / "cable.toml", fit.material, fit.estimates)
    assert limber.read_material(tmp_path / "cable.toml").bending == pytest.approx(
        fit.material.bending, rel=1e-3
    )
    with pytest.raises(ZeroDivisionError):
        limber.calibrate([experiment], guess, threads=2, on_trial=lambda: 1 / 0)


def test_each_field_of_a_material_is_the_one_of_that_name_in_its_file(tmp_path):
    keys = dict(
        density="mass_per_length_kg_per_m",
        stiffness="stretch_stiffness_n",
        bending="bending_stiffness_n_m2",
        twisting="twist_stiffness_n_m2",
    )
    names = [
        *keys,
        "stiffening",
        "strain_limit",
        "damping_s",
        "drag_per_s",
        "friction",
        "thickness_m",
        "rest_scale",
        "shape_memory",
        "rest_curvature_per_m",
    ]
    values = {name: 0.25 + place / 32 for place, name in enumerate(names)}
    (tmp_path / "rope.toml").write_text(
        "".join(f"{keys.get(name, name)} = {values[name]}\n" for name in names)
    )
    material = limber.read_material(tmp_path / "rope.toml", "rope")
    assert {name: getattr(material, name) for name in names} == values


def test_errors_name_what_is_wrong(tmp_path):
    rope, material = straight_rope(), limber.typical_material("rope")
    with pytest.raises(TypeError, match=r"setup\.world\.obstacles\[1\] must be"):
        limber.Simulator(limber.Setup(rope, limber.World(obstacles=[limber.Plane(), 3])), material)
    with pytest.raises(limber.InputError, match=r"setup\.world\.gravity has the shape \(2,\)"):
        limber.Simulator(limber.Setup(rope, limber.World(gravity=(0, 1))), material)
    with pytest.raises(limber.InputError, match="its 16 vertices"):
        limber.Simulator(
            limber.Setup(limber.Mesh(rope.vertices, segments=rope.segments + [(15, 16)])), material
        )
    with pytest.raises(limber.InputError, match=limber.physics_models("rope")[0].integrators[0]):
        limber.Simulator(limber.Setup(rope), material, integrator="guess")
    with pytest.raises(FileNotFoundError):
        limber.write_material(tmp_path / "absent" / "rope.toml", material)
    with pytest.raises(AttributeError):
        material.bendng = 1
