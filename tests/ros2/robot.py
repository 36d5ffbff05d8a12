"""A robot with a camera on a rope, as the rosbags package serialises it and Fast DDS sends it."""

import collections
import os
import struct
import subprocess
import threading
import time
import zlib

import numpy as np
from rosbags.typesys import Stores, get_typestore

ROS = get_typestore(Stores.ROS2_JAZZY)
DOMAIN = 20 + os.getpid() % 80
START_NS = 1_700_000_000_123_456_789
HEIGHT_M, RADIUS_M = 0.6, 0.008
COLOR, DEPTH = "/camera/color/image_raw", "/camera/aligned_depth_to_color/image_raw"


def make(name, *fields):
    return ROS.types[name.replace("/", "/msg/")](*fields)


def header(stamp_ns, frame="optical"):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp_ns, 10**9)), frame)


def stamp_of(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def tf(stamp_ns, parent, child, position, turn=(0, 0, 0, 1)):
    pose = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", *position),
                make("geometry_msgs/Quaternion", *turn))
    stamped = make("geometry_msgs/TransformStamped", header(stamp_ns, parent), child, pose)
    return make("tf2_msgs/TFMessage", [stamped])


def image(stamp_ns, pixels, encoding):
    return make("sensor_msgs/Image", header(stamp_ns), *pixels.shape[:2], encoding, 0, pixels[0].nbytes,
                pixels.view(np.uint8).ravel())


def png(stamp_ns, rgb):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    data = (b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR" + struct.pack(">IIBBBBB", *rgb.shape[1::-1], 8, 2, 0, 0, 0))
            + chunk(b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in rgb), 1))
            + chunk(b"IEND"))
    return make("sensor_msgs/CompressedImage", header(stamp_ns), "rgb8; png compressed bgr8",
                np.frombuffer(data, np.uint8))


def camera_info(stamp_ns, width, height):
    k = np.array([[width, 0, (width - 1) / 2], [0, width, (height - 1) / 2], [0, 0, 1]])
    return make("sensor_msgs/CameraInfo", header(stamp_ns), height, width, "plumb_bob", np.zeros(5),
                k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel(), 0, 0,
                make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False))


def pictures(width, height, ropes_y):
    """Colour, depth and the first rope's mask. The camera looks down on ropes along x, from -0.2 to 0.2 m."""
    random = np.random.default_rng(0)
    v, u = np.mgrid[:height, :width]
    axis_m = HEIGHT_M - RADIUS_M
    x, y = (u - (width - 1) / 2) / width * axis_m, -(v - (height - 1) / 2) / width * axis_m
    color, depth_m, masks = np.full((height, width, 3), 150.0), np.full(u.shape, HEIGHT_M), []
    for rope_y, paint in zip(ropes_y, [(200, 40, 40), (40, 60, 200)]):
        crest = RADIUS_M**2 - (y - rope_y)**2 - np.maximum(abs(x) - 0.2, 0)**2
        masks.append(crest > 0)
        color[crest > 0], depth_m[crest > 0] = paint, axis_m - np.sqrt(crest[crest > 0])
    return ((color + random.normal(0, 2, color.shape)).astype(np.uint8),
            (1000 * depth_m + random.normal(0.5, 0.5, u.shape)).astype(np.uint16), masks[0].astype(np.uint8))


class Peer:
    def __init__(self, program):
        self.process = subprocess.Popen([program, str(DOMAIN)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.types, self.heard, self.lock = {}, collections.defaultdict(list), threading.Lock()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        for line in self.process.stdout:
            topic, size = line.decode().split()
            data = self.process.stdout.read(int(size))
            self.heard[topic.removeprefix("rt")].append((time.monotonic(), data))

    def order(self, order, topic, kind, qos, data=b""):
        name = "rt" + topic if topic.startswith("/") else topic
        line = f"{order} {name} {kind.replace('/msg/', '::msg::dds_::')}_ {qos} {len(data)}\n"
        with self.lock:
            self.process.stdin.write(line.encode() + data)
            self.process.stdin.flush()

    def listen(self, topic, kind, qos="reliable"):
        self.types[topic] = kind.replace("/", "/msg/")
        self.order("listen", topic, self.types[topic], qos)

    def offer(self, topic, kind, qos="reliable"):
        self.order("offer", topic, kind.replace("/", "/msg/"), qos)

    def send(self, topic, message, length=None):
        self.order("send", topic, "-", "-", bytes(ROS.serialize_cdr(message, message.__msgtype__))[:length])

    def latest(self, topic):
        return ROS.deserialize_cdr(self.heard[topic][-1][1], self.types[topic]) if self.heard[topic] else None

    def close(self):
        self.process.stdin.close()
        self.process.wait(20)


class Robot(Peer):
    """It publishes at 30 Hz until it is closed. Its attributes may be changed meanwhile."""

    def __init__(self, program, size, qos="reliable", is_compressed=False, ropes_y=(0.05, -0.1)):
        super().__init__(program)
        self.size, self.ropes_y, self.is_compressed = size, ropes_y, is_compressed
        self.is_running, self.is_closed, self.sent = True, False, {}
        self.color = COLOR + "/compressed" * is_compressed
        self.offer(self.color, "sensor_msgs/CompressedImage" if is_compressed else "sensor_msgs/Image", qos)
        for topic, kind in ((DEPTH, "sensor_msgs/Image"), ("/rope/mask", "sensor_msgs/Image"),
                            ("/camera/color/camera_info", "sensor_msgs/CameraInfo"),
                            ("/tf", "tf2_msgs/TFMessage"), ("/hand/closed", "std_msgs/Bool")):
            self.offer(topic, kind, qos)
        self.offer("/tf_static", "tf2_msgs/TFMessage", "latched")
        self.send("/tf_static", tf(0, "base", "optical", (1, 0, HEIGHT_M), (1, 0, 0, 0)))
        self.thread = threading.Thread(target=self.publish)
        self.thread.start()

    def publish(self):
        state = None
        while self.is_running:
            if state != (self.size, self.ropes_y):
                state = self.size, self.ropes_y
                color, depth, mask = pictures(*state[0], state[1])
            time.sleep(-time.monotonic() % (1 / 30))
            now = START_NS + time.monotonic_ns()
            self.send("/tf", tf(now, "base", "hand", (0.8, self.ropes_y[0], RADIUS_M)))
            self.send("/hand/closed", make("std_msgs/Bool", self.is_closed))
            self.send("/camera/color/camera_info", camera_info(now, *state[0]))
            self.send("/rope/mask", image(now, mask, "mono8"))
            self.send(self.color, png(now, color) if self.is_compressed else image(now, color, "rgb8"))
            self.send(DEPTH, image(now + 1000, depth, "16UC1"))
            self.sent[now] = time.monotonic()

    def close(self):
        self.is_running = False
        self.thread.join()
        super().close()
