#pragma once

#include <Eigen/Core>
#include <limber/physics/simulator.hpp>
#include <limber/shapes/parametric.hpp>
#include <limber/trackers/field.hpp>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace limber {

enum class Status {
  tracked,   ///< The frame shows the object where the result says it is.
  occluded,  ///< Too little of it shows, or has depth: the result is mostly a prediction.
  lost,      ///< The frame contradicts the result.
};

[[nodiscard]] std::string_view to_string(Status status);

/// Where one material point is.
struct TrackedPoint {
  Eigen::Vector3d position;  ///< In the world's frame, in metres. In video, (u, v, 0) in pixels.
  Eigen::Vector2d pixel;
  bool visible = false;
  int id = 0;  ///< Its place in `TrackerOptions::points`, or else among this object's default points.
  /// On a patch: the Green-Lagrange strain since the first frame, in that frame's u and v. NaN where it is
  /// not measured.
  std::optional<Eigen::Matrix2d> strain{};
  /// The root of the expected squared error of `position`, in the same unit: that of the trace of
  /// `covariance`.
  double uncertainty = 0;
  Eigen::Matrix3d covariance = Eigen::Matrix3d::Zero();  ///< Of `position`.
  /// On a patch: the field at this point, with its quality. Where that has no displacement, it is the mesh's.
  std::optional<FieldSample> sample{};
};

/// A part of a frame. It takes memory for the box around the object only.
struct Mask {
  cv::Size frame;
  cv::Rect box;      ///< Lies within the frame. May be empty.
  cv::Mat1b pixels;  ///< Of the size of `box`: 255 on the object, 0 elsewhere.

  /// The mask at the size of the frame.
  [[nodiscard]] cv::Mat1b whole() const;
};

/// A number with a name that ends in its unit, such as `length_m`. The name stays valid for ever.
struct Measure {
  std::string_view name;
  double value = 0;
};

/// Where the camera sees one strand of a rope pass over another.
struct Crossing {
  Eigen::Vector2d pixel;
  /// Places on the mesh, in segments: 7.25 is a quarter of the way along segment 7.
  double over = 0;
  double under = 0;
  int sign = 1;  ///< 1 if it is right-handed, else -1. An overhand knot has three of one sign.
};

/// One object in one frame. A copy stays as it is when the tracker moves on.
struct Result {
  int label = 1;   ///< Its value in the first mask. An object born later gets a value above all so far.
  int parent = 0;  ///< The label of the object whose division it was born of; otherwise 0.
  double time_s = 0;
  Status status = Status::tracked;
  double confidence = 1;  ///< From 0 to 1: how much of the object this frame confirms.
  /// With depth, only the vertices change from frame to frame, unless the object grows. A rope's segments are
  /// rods, one after the other: a chain or a ring, and then each branch from a vertex of an earlier one. In
  /// video the vertices are (u, v, 0) in pixels and may change in number. The segments then form one open
  /// chain, or closed loops whose shoelace area in (u, v) is positive around the object and negative around a
  /// hole. A patch also has triangles, and landmarks may have vertices that no segment joins.
  Mesh mesh;
  std::vector<bool> vertex_visible;  ///< One for each vertex of `mesh`.
  /// Those of `TrackerOptions::points` that lie on this object, in order. With none given, the model's own.
  std::vector<TrackedPoint> points;
  Mask mask;  ///< The visible part of the object; with a level set's shape prior, the whole.
  /// Length, area or volume, and speed: the same names in every frame. While it is `lost` they are NaN.
  std::vector<Measure> measures;
  std::vector<NamedValue> parameters;  ///< Of a model that has them: its pose, mode weights, control points.
  /// If the tracker predicts with a material: that, as learned so far, and the strain at each vertex.
  std::optional<Material> material;
  Strain strain;
  std::shared_ptr<const Field> field;  ///< Of a patch.
  std::vector<Crossing> crossings;     ///< Of a rope with depth.
  std::vector<int> junctions;          ///< The vertices at which a rope branches.
  std::vector<Mask> slices;            ///< Of a cell in a volume, one for each. `mask` is then its shadow.
  /// Milliseconds spent in each stage: the same names in every frame. The objects' add up to the scene's.
  std::vector<Measure> timings;
};

}  // namespace limber
