"""Reads what `limber track --mcap` writes with rosbags, and compares it with points.csv and frames.csv.

Messages are decoded by the definitions that rosbags has of ROS 2, and not by those in the file.
Usage: check_mcap.py LIMBER
"""

import csv
import struct
import subprocess
import sys
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import zstandard
from numpy.testing import assert_allclose
from rosbags import rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

LIMBER = Path(sys.argv[1]).resolve()
ROS = get_typestore(Stores.ROS2_JAZZY)
DATE_NS = 1_700_000_000_250_000_000
TOPICS = {
    "/tf": "tf2_msgs/msg/TFMessage",
    "/limber/shape": "visualization_msgs/msg/MarkerArray",
    "/limber/points": "sensor_msgs/msg/PointCloud2",
    "/limber/status": "diagnostic_msgs/msg/DiagnosticArray",
    "/limber/overlay/camera_info": "sensor_msgs/msg/CameraInfo",
    "/limber/overlay/image/compressed": "sensor_msgs/msg/CompressedImage",
}


def limber(folder, arguments):
    done = subprocess.run([LIMBER, *arguments.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def rows_by_frame(file):
    frames = defaultdict(list)
    with file.open() as lines:
        for row in csv.DictReader(lines):
            frames[int(row["frame"])].append(row)
    return frames


def columns(rows, names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def xyz(value):
    return np.array([value.x, value.y, value.z])


def matrix_of(transform):
    q = transform.rotation
    cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]])
    assert_allclose(q.w**2 + xyz(q) @ xyz(q), 1)
    return np.eye(3) + 2 * q.w * cross + 2 * cross @ cross, xyz(transform.translation)


def record_at(data, place):
    op, length = struct.unpack_from("<BQ", data, place)
    return op, data[place + 9:place + 9 + length]


def check_indexes(data, message_count):
    """Seeks each message as a player does. rosbags itself reads whole chunks."""
    start, offsets, checksum = struct.unpack("<QQI", data[-28:-8])
    assert zlib.crc32(data[start:-12]) == checksum
    found = 0
    for place in range(offsets, len(data) - 37, 26):
        group, place, length = struct.unpack("<BQQ", record_at(data, place)[1])
        end = place + length
        while place < end:
            op, body = record_at(data, place)
            assert op == group
            place += 9 + len(body)
            if op != 8:
                continue
            first_ns, last_ns, chunk_place, chunk_length, map_bytes = struct.unpack_from("<QQQQI", body)
            chunk = record_at(data, chunk_place)[1]
            assert len(chunk) + 9 == chunk_length
            records = zstandard.decompress(chunk[44:])
            assert chunk[:28] == struct.pack("<QQQI", first_ns, last_ns, len(records), zlib.crc32(records))
            for channel, index_place in struct.iter_unpack("<HQ", body[36:36 + map_bytes]):
                for time_ns, offset in struct.iter_unpack("<QQ", record_at(data, index_place)[1][6:]):
                    op, message = record_at(records, offset)
                    assert (op, *struct.unpack_from("<H4xQ", message)) == (5, channel, time_ns)
                    assert first_ns <= time_ns <= last_ns
                    found += 1
    assert found == message_count


def read(file):
    """For each time, its message on each topic."""
    moments = defaultdict(dict)
    with rosbag2.Reader(file) as reader:
        assert {each.topic: each.msgtype for each in reader.connections} == TOPICS
        for each in reader.connections:
            own = get_typestore(Stores.EMPTY)
            own.register(get_types_from_msg(each.msgdef.data, each.msgtype))
            for release in (Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY, Stores.ROS2_KILTED):
                assert own.hash_rihs01(each.msgtype) == get_typestore(release).hash_rihs01(each.msgtype)
        for each, time_ns, raw in reader.messages():
            message = ROS.deserialize_cdr(raw, each.msgtype)
            assert bytes(ROS.serialize_cdr(message, each.msgtype)) == bytes(raw)
            moments[time_ns][each.topic] = message
        assert (reader.start_time, reader.message_count) == (min(moments), len(TOPICS) * len(moments))
        check_indexes(file.read_bytes(), reader.message_count)
    return moments


def points_of(cloud):
    types = {6: "<u4", 7: "<f4"}
    layout = {field.name: (types[field.datatype], field.offset) for field in cloud.fields}
    points = cloud.data.view(np.dtype(layout))
    assert (cloud.height, cloud.width, cloud.point_step) == (1, len(points), points.itemsize)
    assert cloud.row_step == points.nbytes
    return points


def check_status(statuses, rows):
    assert len(statuses) == len(rows)
    for status, row in zip(statuses, rows):
        assert ["tracked", "occluded", "lost"][status.level] == status.message == row["status"]
        values = {each.key: float(each.value) for each in status.values}
        assert_allclose(values["confidence"], float(row["confidence"]), atol=6e-4)
        for name in row.keys() - {"time", "status", "confidence"}:
            assert_allclose(values[name], float(row[name]), rtol=1e-5)


def check_shape(markers, points, places, spaces):
    """The corners of a model lie at its own points, or near those that were given."""
    assert markers[0].action == markers[0].DELETEALL
    drawn = {(marker.ns, marker.id) for marker in markers[1:]}
    assert drawn == {(space, label) for space in spaces for label in points["object"]}, drawn
    for marker in markers[1:]:
        kind, count = {"line": (5, 2), "surface": (11, 3), "points": (7, 1)}[marker.ns]
        assert (marker.type, marker.action, len(marker.points) % count) == (kind, marker.ADD, 0)
        assert len(marker.colors) == len(marker.points) and marker.scale.x > 0
        corners = np.array([xyz(point) for point in marker.points])
        own = points["object"] == marker.id
        gaps = np.linalg.norm(places[own][:, None] - corners, axis=2)
        is_exact = marker.ns == "points" or spaces == {"surface"}
        if marker.ns != "line" or "surface" not in spaces:  # A patch's line is only its border.
            assert np.median(gaps.min(axis=1)) < (1e-6 if is_exact else 0.015)
        if is_exact:
            is_teal = np.array([color.b > color.r for color in marker.colors])
            assert (is_teal[gaps.argmin(axis=1)] == points["visible"][own]).all()


def check(folder, name, arguments, spaces, world="limber_world", date_ns=0):
    limber(folder, f"track {arguments} --mcap --out {name}")
    moments = read(folder / name / "result.mcap")
    frames = rows_by_frame(folder / name / "frames.csv")
    tracks = rows_by_frame(folder / name / "points.csv")
    assert len(moments) == len(frames)
    for (time_ns, messages), (frame, rows) in zip(moments.items(), frames.items()):
        assert abs(time_ns - date_ns - 1e9 * float(rows[0]["time"])) < 2000
        transforms, markers = messages["/tf"].transforms, messages["/limber/shape"].markers
        cloud, info = messages["/limber/points"], messages["/limber/overlay/camera_info"]
        picture, status = messages["/limber/overlay/image/compressed"], messages["/limber/status"]
        for part in (*transforms, *markers, cloud, info, picture, status):
            assert part.header.stamp.sec * 10**9 + part.header.stamp.nanosec == time_ns
        assert {part.header.frame_id for part in (*markers, cloud, transforms[0])} == {world}
        assert info.header.frame_id == picture.header.frame_id == transforms[0].child_frame_id
        check_status(status.status, rows)

        points = points_of(cloud)
        places = np.column_stack([points[axis] for axis in "xyz"]).astype(float)
        for column in ("id", "object", "visible", "u", "v"):
            assert_allclose(points[column], columns(tracks[frame], [column])[:, 0], atol=1e-3)
        if "x" in tracks[frame][0]:
            assert_allclose(places, columns(tracks[frame], "xyz"), atol=1e-6)
        check_shape(markers, points, places, spaces)

        # A viewer that projects through /tf and the camera must draw each point on its pixel.
        rotation, origin = matrix_of(transforms[0].transform)
        seen = (places - origin) @ rotation @ info.k.reshape(3, 3).T
        assert_allclose(seen[:, :2] / seen[:, 2:], columns(tracks[frame], "uv"), atol=0.01)
        assert_allclose(info.p.reshape(3, 4)[:, :3], info.k.reshape(3, 3))
        jpeg = picture.data.tobytes()
        assert struct.unpack_from(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5) == (info.height, info.width)

        assert len(transforms) == (2 if world == "limber_world" else 1)
        if "z" in tracks[frame][0] and world == "limber_world" and frame == 0:  # It lies on a table.
            up = matrix_of(transforms[1].transform)[0][2]
            assert np.ptp(places @ up) < 0.07
            assert rotation[:, 2] @ up < -0.3  # The camera looks down.
    print(f"{name}: {len(moments)} frames of {len(rows)} object(s) agree")


def write_robot_bag(recording, folder):
    """The recording as a robot would have made it, with dates and a camera that is tilted on its base."""
    def make(name, *fields):
        return ROS.types[name.replace("/", "/msg/")](*fields)

    numbers = (recording / "camera.yaml").read_text().split("camera_matrix")[1].split("[")[1].split("]")[0]
    k = np.array([float(number) for number in numbers.split(",")])
    with rosbag2.Writer(folder, version=9) as writer:
        connections = {}
        for index, color in enumerate(sorted((recording / "color").iterdir())):
            time_ns = DATE_NS + index * 40_000_000
            stamp = make("builtin_interfaces/Time", *divmod(time_ns, 10**9))
            header = make("std_msgs/Header", stamp, "eye")
            depth = bytes(12) + (recording / "depth" / color.name).read_bytes()
            mount = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", 1.0, 0.0, 0.5),
                         make("geometry_msgs/Quaternion", 0.8, 0.0, 0.0, 0.6))
            info = make("sensor_msgs/CameraInfo", header, 480, 640, "plumb_bob", np.zeros(5), k,
                        np.eye(3).ravel(), np.zeros(12), 0, 0,
                        make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False))
            base = make("std_msgs/Header", stamp, "base")
            for topic, message in {
                "/tf": make("tf2_msgs/TFMessage",
                            [make("geometry_msgs/TransformStamped", base, "eye", mount)]),
                "/color/camera_info": info,
                "/depth/camera_info": info,
                "/color/image/compressed":
                    make("sensor_msgs/CompressedImage", header, "png", np.fromfile(color, np.uint8)),
                "/depth/image/compressedDepth":
                    make("sensor_msgs/CompressedImage", header, "16UC1; compressedDepth png",
                         np.frombuffer(depth, np.uint8)),
            }.items():
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=ROS)
                writer.write(connections[topic], time_ns, ROS.serialize_cdr(message, message.__msgtype__))


def write_two_labels(points_file, mask_file):
    """Two squares on an object."""
    pixels = columns(rows_by_frame(points_file)[0], "uv")
    labels = np.zeros((480, 640), np.uint8)
    u, v = np.median(pixels, axis=0).astype(int)
    labels[v - 30:v + 30, u - 70:u - 10] = 3
    labels[v - 30:v + 30, u + 10:u + 70] = 200
    mask_file.write_bytes(b"P5 640 480 255\n" + labels.tobytes())


def main(folder):
    def scene(kind):
        return f"{kind}/recording --mask {kind}/recording/mask.png"

    for kind in ("rope", "cloth", "solid"):
        limber(folder, f"demo --object {kind} --frames 16 --out {kind}")
    write_robot_bag(folder / "rope/recording", folder / "robot")
    write_two_labels(folder / "cloth/points.csv", folder / "two.pgm")
    (folder / "pose.txt").write_text("0 1 0 2\n0 0 1 0\n1 0 0 0.5\n")

    check(folder, "a_rope", f"{scene('rope')} --object rope --points rope/recording/truth.csv",
          {"line", "points"})
    check(folder, "a_cloth", f"{scene('cloth')} --object cloth --pose pose.txt", {"surface"})
    check(folder, "a_solid", f"{scene('solid')} --object solid", {"surface"})
    check(folder, "two_cloths", "cloth/recording --mask two.pgm --object cloth --end 5", {"surface"})
    check(folder, "a_robot", "robot --mask rope/recording/mask.png --object rope --world base", {"line"},
          world="base", date_ns=DATE_NS)
    check(folder, "two_outlines", "cloth/recording --mask two.pgm --end 5", {"line"})
    check(folder, "a_curve", f"{scene('rope')} --object curve --pixel-size 1.3mm", {"line"})
    check(folder, "a_patch", f"{scene('cloth')} --object patch --end 5", {"line", "surface"})


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
