"""Tracks things that change shape: ropes, cloth and soft solids with depth, and outlines in video.

    tracker = limber.Tracker("rope", mask="first.png")
    for frame in limber.open("recording"):
        result = tracker.track(frame)

Points are rows, pixels are u (right) and v (down), and all else is SI.
"""

from . import _arrays, _core  # noqa: F401
from ._record import InputError
from .calibration import Candidate, Experiment, MaterialFit, Measurement, Misfit, Replayed, calibrate
from .clouds import CloudFit, fit_to_cloud
from .frames import Camera, Frame, Gripper, Planes, frames_of
from .materials import (Estimate, Material, PhysicsModel, StiffRegion, physics_models, read_material,
                        typical_material, write_material)
from .network import Network
from .physics import Capsule, Forces, Handling, Plane, Setup, Simulator, Sphere, Strain, Tether, Volume, World
from .pictures import Segmentation, fit_shape, segment, warp_picture, warp_volume
from .pinching import FingerContact, GraspVerdict, Pinch
from .recordings import Recording, RecordingWriter, list_cameras, open_live, read_mask, write_mask
from .recordings import open as open  # noqa: F401
from .result_folder import write_result
from .results import Result
from .shapes import (LearnedShape, Mesh, Parameter, ParametricShape, Shape, Template, TemplatePart,
                     learn_shape, read_mesh, read_shape, write_shape, write_vtu)
from .smoothing import track_and_smooth
from .soft_robots import Actuator, Cable, Chamber, Motor, Range, SoftRobot
from .steering import ClosedLoop, Command, Limits, Plan, Servo, Task, plan
from .tables import Tables, read_tables, to_pandas
from .tracking import ModelKind, ObjectKind, SceneTracker, Tracker, object_kinds, set_threads

__version__ = _core.version

# `open` is left out, so that `from limber import *` does not hide Python's own.
__all__ = [
    "Actuator", "Cable", "Camera", "Candidate", "Capsule", "Chamber", "ClosedLoop", "CloudFit", "Command",
    "Estimate", "Experiment", "FingerContact", "Forces", "Frame", "GraspVerdict", "Gripper", "Handling",
    "InputError", "LearnedShape", "Limits", "Material", "MaterialFit", "Measurement", "Mesh", "Misfit",
    "ModelKind", "Motor", "Network", "ObjectKind", "Parameter", "ParametricShape", "PhysicsModel", "Pinch",
    "Plan", "Plane", "Planes", "Range", "Recording", "RecordingWriter", "Replayed", "Result", "SceneTracker",
    "Segmentation", "Servo", "Setup", "Shape", "Simulator", "SoftRobot", "Sphere", "StiffRegion", "Strain",
    "Tables", "Task", "Template", "TemplatePart", "Tether", "Tracker", "Volume", "World", "calibrate",
    "fit_shape", "fit_to_cloud", "frames_of", "learn_shape", "list_cameras", "object_kinds", "open_live",
    "physics_models", "plan", "read_mask", "read_material", "read_mesh", "read_shape", "read_tables",
    "segment", "set_threads", "to_pandas", "track_and_smooth", "typical_material", "warp_picture",
    "warp_volume", "write_mask", "write_material", "write_result", "write_shape", "write_vtu",
]
