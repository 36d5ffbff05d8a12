#!/usr/bin/env python3
"""Writes the samples in data/bags, data/messages and data/devices that data/README.md describes.

It needs the rosbags package, which conda-forge has, and ffmpeg. Neither is limber's, so the files test
limber's readers against other people's writers.
"""

import json
import shutil
import struct
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

DATA = Path(__file__).resolve().parent.parent / "data"
WIDTH, HEIGHT, FOCAL = 16, 12, 20.0
TIMES_MS = [0, 33, 100, 133]  # One frame was dropped.
EPOCH_NS = 1_700_000_000 * 10**9
V, U = np.mgrid[:HEIGHT, :WIDTH]
Record = tuple[str, int, Any]


def depth_mm(frame: int) -> Any:
    return np.where((U == 3) & (V < 2), 0, 500 + 100 * frame + 10 * V + U).astype("<u2")


def rgb(frame: int) -> Any:
    return np.dstack([50 * frame + 0 * U, 10 * V, 8 * U]).astype("u1")


def ffmpeg(arguments: str, pixels: bytes = b"") -> bytes:
    command = ["ffmpeg", "-v", "error", "-y", *arguments.split()]
    return subprocess.run(command, input=pixels, stdout=subprocess.PIPE, check=True).stdout


def png(pixels: Any) -> bytes:
    layout = "rgb24" if pixels.ndim == 3 else "gray16le"
    return ffmpeg(
        f"-f rawvideo -pix_fmt {layout} -s {WIDTH}x{HEIGHT} -i - -c:v png -f image2pipe -", pixels.tobytes()
    )


def rvl(depth: Any) -> bytes:
    numbers, values, last = [], [int(value) for value in depth.ravel()], 0
    while values:
        zeros = next((i for i, value in enumerate(values) if value), len(values))
        end = next((i for i in range(zeros, len(values)) if not values[i]), len(values))
        numbers += [zeros, end - zeros]
        for value in values[zeros:end]:
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        values = values[end:]
    digits = ""
    for number in numbers:
        groups = f"{number:o}"[::-1]
        digits += "".join(f"{int(group) + 8:x}" for group in groups[:-1]) + groups[-1]
    words = [int(word.ljust(8, "0"), 16) for word in textwrap.wrap(digits, 8)]
    return struct.pack(f"<{2 + len(words)}I", WIDTH, HEIGHT, *words)


class Messages:
    """Builds those of ROS 1 or of ROS 2."""

    def __init__(self, is_ros1: bool) -> None:
        self.is_ros1 = is_ros1
        self.store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
        if is_ros1:
            self.store.register(
                get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
            )

    def new(self, kind: str, *fields: Any) -> Any:
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def header(self, time_ms: int, frame: str) -> Any:
        stamp = self.new("builtin_interfaces/Time", *divmod(EPOCH_NS + time_ms * 10**6, 10**9))
        return self.new("std_msgs/Header", *[0] * self.is_ros1, stamp, frame)

    def image(self, header: Any, encoding: str, pixels: Any, padding: int = 0) -> Any:
        rows = np.pad(np.frombuffer(pixels.tobytes(), "u1").reshape(HEIGHT, -1), ((0, 0), (0, padding)))
        is_big = pixels.dtype.byteorder == ">"
        return self.new(
            "sensor_msgs/Image", header, HEIGHT, WIDTH, encoding, is_big, rows.shape[1], rows.ravel()
        )

    def compressed(self, header: Any, form: str, data: bytes) -> Any:
        return self.new("sensor_msgs/CompressedImage", header, form, np.frombuffer(data, "u1"))

    def info(self, header: Any) -> Any:
        k = np.array([[FOCAL, 0, 7.5], [0, FOCAL, 5.5], [0, 0, 1]])
        return self.new(
            "sensor_msgs/CameraInfo",
            header,
            HEIGHT,
            WIDTH,
            "plumb_bob",
            np.zeros(5),
            k.ravel(),
            np.eye(3).ravel(),
            np.c_[k, np.zeros(3)].ravel(),
            0,
            0,
            self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
        )

    def cloud(self, header: Any, frame: int) -> Any:
        points = np.zeros((HEIGHT, WIDTH), [("x", "<f8"), ("y", "<f8"), ("z", "<f8"), ("bgra", "u1", 4)])
        z = np.where(depth_mm(frame) > 0, depth_mm(frame) / 1000, np.nan)
        points["x"], points["y"], points["z"] = (U - 7.5) / FOCAL * z, (V - 5.5) / FOCAL * z, z
        points["bgra"][..., :3] = rgb(frame)[..., ::-1]
        fields = [
            self.new("sensor_msgs/PointField", name, 8 * i, 7 if name == "rgb" else 8, 1)
            for i, name in enumerate(["x", "y", "z", "rgb"])
        ]
        return self.new(
            "sensor_msgs/PointCloud2",
            header,
            HEIGHT,
            WIDTH,
            fields,
            False,
            28,
            28 * WIDTH,
            np.frombuffer(points.tobytes(), "u1"),
            False,
        )

    def tf(self, time_ms: int, parent: str, child: str, x: float, turn_rad: float = 0) -> Any:
        move = self.new(
            "geometry_msgs/Transform",
            self.new("geometry_msgs/Vector3", x, 0, 0),
            self.new("geometry_msgs/Quaternion", 0, 0, np.sin(turn_rad / 2), np.cos(turn_rad / 2)),
        )
        return self.new(
            "tf2_msgs/TFMessage",
            [self.new("geometry_msgs/TransformStamped", self.header(time_ms, parent), child, move)],
        )

    def color(self, form: str, header: Any, frame: int) -> Any:
        if form == "png":
            return self.compressed(header, "rgb8; png compressed bgr8", png(rgb(frame)))
        if form == "bgra8":
            return self.image(header, form, np.dstack([rgb(frame)[..., ::-1], U.astype("u1")]))
        return self.image(header, "rgb8", rgb(frame), padding=5)

    def depth(self, form: str, header: Any, frame: int) -> Any:
        mm = depth_mm(frame)
        if form == "rvl":
            return self.compressed(header, "16UC1; compressedDepth rvl", bytes(12) + rvl(mm))
        if form == "inverse":
            counts = np.where(mm > 0, np.round(10100e3 / np.maximum(mm, 1) - 1009), 0).astype("<u2")
            return self.compressed(
                header, "32FC1; compressedDepth png", struct.pack("<iff", 0, 10100, -1009) + png(counts)
            )
        if form == "32FC1":
            return self.image(header, form, np.where(mm > 0, mm / 1000, np.nan).astype("<f4"))
        return self.image(header, "16UC1", mm.astype(">u2"))

    def camera(
        self, color: str, depth: str, name: str = "/camera", depth_frame: str = "eye"
    ) -> Iterator[Record]:
        for frame, time_ms in enumerate(TIMES_MS):
            seen, felt = self.header(time_ms, "eye"), self.header(time_ms + 4, depth_frame)
            yield f"{name}/color/camera_info", time_ms, self.info(seen)
            yield f"{name}/color/image_raw" + "/compressed" * (color == "png"), time_ms, self.color(
                color, seen, frame
            )
            yield f"{name}/depth/camera_info", time_ms, self.info(felt)
            ending = "/compressedDepth" * (depth in ("rvl", "inverse"))
            yield f"{name}/depth/image_raw{ending}", time_ms + 40, self.depth(depth, felt, frame)

    def realsense(self) -> Iterator[Record]:
        """As the SDK's writer of .db3 files has it, with the unit of a D405."""
        lens = f"width={WIDTH};height={HEIGHT};fx={FOCAL};ppx=7.5;fy={FOCAL};ppy=5.5"
        lens += ";model=Brown Conrady;coeffs=0,0,0,0,0"
        color, depth = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
        texts = {"/file_version": "4", "/device_0/sensor_0/option/Depth_Units/value": "0.0001"}
        for stream in (color, depth):
            texts |= {
                f"{stream}/camera_info": lens,
                f"{stream}/tf/ref_0": "rotation=0,1,0,-1,0,0,0,0,1;translation=0.1,0,0",
            }
        yield from ((topic, 0, self.new("std_msgs/String", text)) for topic, text in texts.items())
        for frame, time_ms in enumerate(TIMES_MS):
            yield f"{color}/image/data", time_ms, self.image(self.header(time_ms, "0"), "rgb8", rgb(frame))
            yield f"{depth}/image/data", time_ms, self.image(
                self.header(time_ms, "0"), "mono16", 10 * depth_mm(frame)
            )

    def write(self, writer: Any, records: list[Record], name: str) -> None:
        connections: dict[str, Any] = {}
        serialise = self.store.serialize_ros1 if self.is_ros1 else self.store.serialize_cdr
        with writer:
            for topic, time_ms, message in sorted(records, key=lambda record: record[1]):
                payload = bytes(serialise(message, message.__msgtype__))
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic, message.__msgtype__, typestore=self.store
                    )
                    if name in ("bz2.bag", "clouds.bag", "sqlite", "mcap"):
                        (DATA / "messages" / (name.split(".")[0] + topic.replace("/", "_"))).write_bytes(
                            payload
                        )
                writer.write(connections[topic], EPOCH_NS + time_ms * 10**6, payload)


def write_ros1() -> None:
    ros = Messages(True)
    wrist = [
        *ros.camera("rgb8", "16UC1", depth_frame="beside"),
        ("/tf_static", 0, ros.tf(0, "eye", "beside", 0.05)),
        ("/tf_static", 0, ros.tf(0, "hand", "eye", 0.1)),
        *(("/tf", ms, ros.tf(ms, "base", "hand", ms / 1000, np.pi / 2)) for ms in range(0, 200, 20)),
    ]
    bags = {
        "same/plain.bag": [*ros.camera("rgb8", "16UC1")],
        "same/bz2.bag": [*ros.camera("png", "rvl")],
        "same/lz4.bag": [*ros.camera("bgra8", "32FC1")],
        "wrist.bag": wrist,
        "same/clouds.bag": [
            ("/points", ms, ros.cloud(ros.header(ms, "eye"), i)) for i, ms in enumerate(TIMES_MS)
        ],
        "two_cameras.bag": [*ros.camera("rgb8", "16UC1", "/left"), *ros.camera("png", "rvl", "/right")],
    }
    for name, records in bags.items():
        writer = rosbag1.Writer(DATA / "bags" / name)
        writer.chunk_threshold = 2000
        if (method := Path(name).stem.upper()) in ("BZ2", "LZ4"):
            writer.set_compression(rosbag1.Writer.CompressionFormat[method])
        ros.write(writer, records, Path(name).name)


def write_ros2() -> None:
    ros = Messages(False)
    same = DATA / "bags/same"

    def write(folder: Path, records: list[Record], mode: str = "NONE") -> None:
        storage = rosbag2.StoragePlugin["MCAP" if "mcap" in folder.name else "SQLITE3"]
        writer = rosbag2.Writer(folder, version=9, storage_plugin=storage)
        if mode != "NONE":
            writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
        ros.write(writer, records, folder.name)

    write(same / "sqlite", [*ros.camera("rgb8", "32FC1")])
    write(same / "sqlite_zstd_messages", [*ros.camera("rgb8", "16UC1")], "MESSAGE")
    write(same / "sqlite_zstd_file", [*ros.camera("rgb8", "16UC1")], "FILE")
    write(same / "mcap", [*ros.camera("png", "inverse")])
    write(same / "mcap_zstd_chunks", [*ros.camera("png", "rvl")], "STORAGE")
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "realsense"), [*ros.realsense()])
        shutil.copy(Path(scratch, "realsense/realsense.db3"), same)
        (same / "split").mkdir()
        for part, (start, end) in {9: (0, 50), 10: (50, 120), 11: (120, 999)}.items():
            write(
                Path(scratch, f"mcap_{part}"),
                [record for record in ros.camera("rgb8", "16UC1") if start <= record[1] < end],
            )
            packed = zstandard.compress(Path(scratch, f"mcap_{part}/mcap_{part}.mcap").read_bytes())
            (same / f"split/walk_{part}.mcap.zstd").write_bytes(packed)


def write_kinect() -> None:
    """A wall at 1 m with a board at 0.5 m before it, in the binned narrow mode."""

    def camera(purpose: str, fx: float, fy: float, x: float) -> dict[str, Any]:
        return {
            "Purpose": "CALIBRATION_CameraPurpose" + purpose,
            "Intrinsics": {"ModelParameters": [0.5, 0.5, fx, fy] + [0] * 10},
            "Rt": {"Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1], "Translation": [x, 0, 0]},
        }

    depth = np.full((288, 320), 1000, ">u2")
    depth[116:216, 110:210] = 500
    with tempfile.TemporaryDirectory() as scratch:
        calibration = Path(scratch, "calibration.json")
        calibration.write_text(
            json.dumps(
                {
                    "CalibrationInformation": {
                        "Cameras": [
                            camera("Depth", 0.5, 0.5, 0),
                            camera("PhotoVideo", 0.4, 0.4 * 4 / 3, -0.03),
                        ]
                    }
                }
            )
        )
        ffmpeg(
            "-f lavfi -i color=red:320x180:r=5:d=0.2 -f rawvideo -pix_fmt gray16be -s 320x288 -r 5 -i - "
            "-map 0 -map 1 -c:v:0 mjpeg -c:v:1 rawvideo -tag:v:1 b16g -allow_raw_vfw 1 "
            "-metadata:s:0 title=COLOR -metadata:s:1 title=DEPTH "
            f"-attach {calibration} -metadata:s:2 mimetype=application/octet-stream "
            f"{DATA}/devices/kinect.mkv",
            depth.tobytes(),
        )


def main() -> None:
    for folder in ("bags", "messages"):
        shutil.rmtree(DATA / folder, ignore_errors=True)
    for folder in ("bags/same", "messages", "devices"):
        (DATA / folder).mkdir(parents=True, exist_ok=True)
    write_ros1()
    write_ros2()
    write_kinect()


if __name__ == "__main__":
    main()
