import dataclasses

import limber
import numpy as np
import pytest
from support import block, straight_rope

STEP = np.array([0, 0.04, 0.02])


def carrying(**options):
    """A rope that is held at both ends, and is wanted a step away."""
    rope = straight_rope()
    hands = limber.Handling([limber.Gripper(3, rope.vertices[0]), limber.Gripper(8, rope.vertices[-1])])
    ends = rope.vertices[[0, -1]]
    return limber.Task(
        limber.Setup(rope, handling=hands), limber.typical_material("rope"), ends, ends + STEP, **options
    )


def test_a_plan_brings_a_simulated_rope_to_its_goal():
    task = carrying(limits=limber.Limits(speed_m_per_s=0.05))
    plan = limber.plan(task, fps=20, effort_s=1)
    simulator = limber.Simulator(task.setup, task.material)
    for handling in plan.path[1:]:
        simulator.advance(1 / 20, handling)
    assert plan.hindrance == "none" and np.allclose(simulator.shape.vertices[[0, -1]], task.goal, atol=0.005)
    places = np.array([handling.grippers[0].position for handling in plan.path])
    assert 20 * np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.0501


def test_a_closed_loop_steers_what_is_tracked(frames, rope):
    tracker = rope()
    result = tracker.track(frames[0])
    tip = result.mesh.vertices[:1]
    hands = [limber.Gripper(0, tip[0])]
    setup = dataclasses.replace(tracker.setup(), handling=limber.Handling(hands))
    loop = limber.ClosedLoop(limber.Task(setup, limber.typical_material("rope"), tip, tip + (0.05, 0, 0)))
    command = loop.step(result, hands)
    assert command.state == "moving" and command.velocities[0][0] > 0
    assert loop.material().object == "rope" and tracker.hand_eye()[0] == 0


def test_a_plan_tells_what_hinders_it():
    task = carrying(limits=limber.Limits(reach={3: limber.Sphere((0, 0, 0), 0.005)}))
    assert limber.plan(task, effort_s=0.5).hindrance == "reach"
    with pytest.raises(ZeroDivisionError):
        limber.plan(task, on_trial=lambda: 1 / 0)


def test_a_servo_steers_by_results(frames, rope):
    task = carrying()
    servo, simulator = limber.Servo(task), limber.Simulator(task.setup, task.material)
    result, hands = rope().track(frames[0]), task.setup.handling.grippers
    with pytest.raises(limber.InputError, match="another shape"):
        servo.step(result, hands)
    for step in range(300):
        result = dataclasses.replace(
            result, mesh=simulator.shape, vertex_visible=np.ones(16, bool), time_s=step / 30
        )
        command = servo.step(result, hands)
        if command.state != "moving":
            break
        hands = [limber.Gripper(hand.id, hand.position + command.velocities[hand.id] / 30) for hand in hands]
        simulator.advance(1 / 30, limber.Handling(hands))
    assert command.state == "arrived" and np.allclose(
        simulator.shape.vertices[[0, -1]], task.goal, atol=0.006
    )
    servo.aim_at(task.points)
    command = servo.step(dataclasses.replace(result, status="lost", time_s=11), hands)
    assert command.state == "blind" and command.error_m == pytest.approx(np.linalg.norm(STEP), abs=0.006)


@pytest.fixture
def piston():
    """A bar that stands on one end, with a cable through its middle."""
    cable = limber.Cable(winch=(0.01, 0.01, -0.05), guides=[(0.01, 0.01, 0.05), (0.01, 0.01, 0.1)])
    return limber.SoftRobot(
        block((0.02, 0.02, 0.1), (2, 2, 4)),
        limber.typical_material("solid", stiffness=1e5, poisson_ratio=0),
        world=limber.World(pinned=[limber.Plane(offset_m=0.001)]),
        rigid_parts=[limber.Plane((0, 0, -1), -0.099)],
        actuators=[limber.Actuator(cable, limber.Range(0, 1))],
        tips=[(0.01, 0.01, 0.1)],
    )


def test_a_cable_shortens_a_bar_by_hookes_law(piston):
    relaxed = piston.copy()
    piston.actuate([0.4])
    assert piston.answers[0] == pytest.approx(0.4 * 0.1 / (1e5 * 0.02**2), rel=0.05)
    assert piston.tips[0, 2] == pytest.approx(0.1 - piston.answers[0], abs=1e-5)
    assert relaxed.shape.vertices[:, 2].max() == pytest.approx(0.1)
    with pytest.raises(limber.InputError):
        piston.actuate([2])
    seen = piston.tips + (0.001, 0, 0)
    for _ in range(4):
        piston.correct(seen)
    assert np.allclose(piston.tips, seen, atol=2e-4)


def test_the_inverse_solver_finds_the_tension(piston):
    try:
        assert piston.reach_for([(0.01, 0.01, 0.099)]) < 1e-4
    except NotImplementedError as absence:
        pytest.skip(str(absence))
    assert piston.settings[0] == pytest.approx(0.4, rel=0.05)


@pytest.mark.parametrize("grip_n, holds", [(0.5, False), (2, True)])
def test_a_pinch_holds_by_coulombs_law(grip_n, holds):
    cube = block((0.04, 0.04, 0.04), (1, 1, 1))
    pinch = limber.Pinch(
        limber.Mesh(cube.vertices, triangles=cube.triangles), 0.1, friction=0.5, gravity=(0, 0, -10)
    )
    fingers = pinch.fingers_at((0, 0.02, 0.02), (0.04, 0.02, 0.02), grip_n)
    pinch.step(0.001, fingers)
    verdict = pinch.verdict()
    assert verdict.holds == holds and verdict.least_grip_n == pytest.approx(1, rel=0.05)
    assert pinch.verdict(force_n=(0, 0, -1)).least_grip_n == pytest.approx(2, rel=0.05)
    assert pinch.contacts[0].force_n[0] == pytest.approx(grip_n, rel=0.1)
    for _ in range(200):
        pinch.step(0.001, fingers)
    assert (pinch.pose[2, 3] > -0.005) == holds
    with pytest.raises(limber.InputError, match="two fingers"):
        pinch.step(0.001, fingers[:1])
