"""Runs `limber track ros2:` beside a peer that shares no code with it. All stay on 127.0.0.1.

Usage: check_ros2.py LIMBER PEER [SECONDS]
With SECONDS it only measures the latency and the memory for so long, at 640x480.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from robot import COLOR, DOMAIN, RADIUS_M, ROS, Peer, Robot, image, make, pictures, stamp_of

LIMBER, PEER = sys.argv[1:3]
ENVIRONMENT = os.environ | {"ROS_DOMAIN_ID": str(DOMAIN), "ROS_LOCALHOST_ONLY": "1", "ROS_DISTRO": "jazzy"}
TOPICS = {"/limber/points": "sensor_msgs/PointCloud2", "/limber/status": "diagnostic_msgs/DiagnosticArray",
          "/limber/shape": "visualization_msgs/MarkerArray",
          "/limber/overlay/image/compressed": "sensor_msgs/CompressedImage"}
SMALL = 320, 240


def until(condition, what):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline, f"it never came about that {what}"
        time.sleep(0.05)


def listener():
    peer = Peer(PEER)
    for topic, kind in TOPICS.items():
        peer.listen(topic, kind)
    peer.listen("ros_discovery_info", "rmw_dds_common/ParticipantEntitiesInfo", "latched")
    return contextlib.closing(peer)


@contextlib.contextmanager
def tracking(folder, *flags, environment=ENVIRONMENT):
    """Gives the process, and a function for all that it has said."""
    log = folder / "log"
    with log.open("w") as file:
        process = subprocess.Popen([LIMBER, "track", "ros2:", "--object", "rope", "--out", folder / "result",
                                    "--overwrite", *flags], env=environment, stderr=file, stdout=file)
    try:
        yield process, log.read_text
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0
    except BaseException:
        print(log.read_text()[-2000:], file=sys.stderr)
        raise
    finally:
        process.kill()


def points_of(peer):
    cloud = peer.latest("/limber/points")
    return cloud and {field.name: cloud.data.view(np.float32).reshape(cloud.width, -1)[:, field.offset // 4]
                      for field in cloud.fields}


def wait_for_rope(peer, y):
    peer.heard["/limber/points"].clear()
    until(lambda: (points := points_of(peer)) and abs(points["y"] - y).max() < 0.004, f"y is {y}")


def check_a_run_with_mishaps(folder):
    robot = Robot(PEER, SMALL)
    flags = "--click", "160,92", "--world", "base", "--gripper-frame", "hand:/hand/closed", "--publish"
    try:
        with listener() as peer, tracking(folder, *flags) as (_, said):
            peer.offer("/limber/click", "geometry_msgs/Point")
            peer.offer("/limber/mask", "sensor_msgs/Image")
            wait_for_rope(peer, 0.05)
            points, cloud = points_of(peer), peer.latest("/limber/points")
            assert cloud.header.frame_id == "base"
            until(lambda: stamp_of(cloud) in robot.sent, "a result has its picture's stamp")
            assert abs(points["x"].mean() - 1) < 0.005 and abs(points["z"].mean() - RADIUS_M) < 0.003
            assert 0 < points["c_zz"].min() and points["c_zz"].max() < 0.01**2
            until(lambda: all(map(peer.latest, TOPICS)), "every topic has a message")
            assert peer.latest("/limber/status").status[0].message == "tracked"
            until(lambda: (info := peer.latest("ros_discovery_info")) and [
                (node.node_name, len(node.writer_gid_seq)) for node in info.node_entities_info_seq
            ] == [("limber", 6)], "the node has announced its writers")

            for length in 8, 100:
                robot.send(COLOR, image(max(robot.sent) + 1, pictures(*SMALL, [0])[0], "rgb8"), length)
            until(lambda: f"on {COLOR} were skipped" in said(), "a malformed message is told of")

            peer.send("/limber/click", make("geometry_msgs/Point", 160, 174, 0))
            wait_for_rope(peer, -0.1)
            peer.send("/limber/mask", image(0, pictures(*SMALL, [0.05])[2], "mono8"))
            wait_for_rope(peer, 0.05)

            robot.close()
            until(lambda: "nothing comes on" in said(), "a stall is told of")
            robot = Robot(PEER, (424, 240), "best_effort", ropes_y=(0.056, -0.1))
            robot.is_closed = True
            wait_for_rope(peer, 0.056)
            assert "came back" in said() and "changed to 424x240" in said()
            robot.close()
            until(lambda: said().count("nothing comes on") == 2, "it waits again, to be stopped so")
    finally:
        robot.close()
    assert json.loads((folder / "result/summary.json").read_text())["complete"]


def check_masks_and_silence(folder):
    local = ENVIRONMENT | {"ROS_LOCALHOST_ONLY": "0", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    with contextlib.closing(Robot(PEER, SMALL, is_compressed=True)), listener() as peer:
        with tracking(folder, "--mask-topic", "rope/mask", "--stream", environment=local) as (_, said):
            until(lambda: said().count('"tracked"') > 20, "results are streamed")
            line = json.loads([line for line in said().splitlines() if line.startswith("{")][10])
            assert all(abs(point["y"] + 0.05) < 0.004 for point in line["objects"][0]["points"])
            assert not any(map(peer.latest, TOPICS))


def check_refusals(folder):
    def refusal(*flags, **variables):
        run = subprocess.run([LIMBER, "track", "ros2:", "--object", "rope", "--stream", *flags], text=True,
                             env=ENVIRONMENT | variables, capture_output=True, timeout=40)
        assert run.returncode == 2, run.stderr
        return run.stderr

    with contextlib.closing(Peer(PEER)) as peer:
        peer.offer("/joint_states", "sensor_msgs/JointState")
        assert "/joint_states (sensor_msgs/JointState)" in refusal()
    with contextlib.closing(Robot(PEER, SMALL)):
        assert "base, hand, optical" in refusal("--gripper-frame", "claw", "--color-topic", COLOR)
    assert "0 to 232" in refusal(ROS_DOMAIN_ID="one")
    assert "no other node" in refusal(ROS_LOCALHOST_ONLY="", ROS_AUTOMATIC_DISCOVERY_RANGE="OFF")


def measure(folder, seconds):
    with contextlib.closing(Robot(PEER, (640, 480))) as robot, listener() as peer:
        with tracking(folder, "--click", "320,185", "--publish") as (process, _):
            wait_for_rope(peer, -0.05)
            for _ in range(6):
                for messages in peer.heard.values():
                    messages.clear()
                time.sleep(seconds / 6)
                heard = peer.heard["/limber/points"][:-1]
                waits = [at - robot.sent[stamp_of(ROS.deserialize_cdr(data, peer.types["/limber/points"]))]
                         for at, data in heard]
                memory = Path(f"/proc/{process.pid}/status").read_text().split("VmRSS:")[1].split()[0]
                print(f"{len(heard)} results, {1000 * np.median(waits):.1f} ms after sending, {memory} kB")
    print("tracking:", json.loads((folder / "result/summary.json").read_text())["track_ms_median"], "ms")


with tempfile.TemporaryDirectory() as scratch:
    if len(sys.argv) > 3:
        measure(Path(scratch), float(sys.argv[3]))
    else:
        for check in check_a_run_with_mishaps, check_masks_and_silence, check_refusals:
            check(Path(scratch))
            print(check.__name__, "passed")
