#pragma once

#include <limber/trackers/result.hpp>
#include <optional>
#include <variant>
#include <vector>

namespace limber {

struct StartBox {
  cv::Rect pixels;
  cv::Range slices = cv::Range::all();
};

/// In a stack it is a ball.
struct StartCircle {
  cv::Point2d centre;
  double radius_px = 0;
  std::optional<double> slice{};  ///< Of the centre. The default is the middle of the stack.
};

/// Roughly where the object is: a box, a circle, or the non-zero pixels of one mask for each slice.
using SegmentStart = std::variant<StartBox, StartCircle, std::vector<cv::Mat>>;

enum class SegmentModel {
  level_set,  ///< Splits, merges and keeps holes.
  snake,      ///< One closed spline, or in a stack one closed surface.
  simplex,    ///< For a stack: one closed simplex mesh, which smoothing does not shrink.
};

enum class SegmentForce {
  region,  ///< Parts the mean colour inside from that outside (Chan-Vese).
  edge,    ///< Stops on edges: Kass's snake, or the geodesic active contour.
  flow,    ///< Draws to edges from afar and from both sides (gradient vector flow). Not for stacks.
};

struct SegmentOptions {
  SegmentModel model = SegmentModel::level_set;
  SegmentForce force = SegmentForce::region;
  /// Pushes outwards, or inwards if negative. The default is -0.5 for `edge`, and 0 otherwise.
  std::optional<double> balloon{};
  /// The radius of the sharpest bend that the image can make. The default is 2 for `edge`, and 1 otherwise.
  std::optional<double> smoothness_px{};
  std::optional<double> blur_px{};  ///< The default is 1 for `region`, and 1.5 otherwise.
  double slice_spacing_px = 1;
  std::optional<double> pixel_size_m{};  ///< With it, the measures are in SI units.
};

struct Segmentation {
  std::vector<cv::Mat1b> masks;  ///< One for each slice: 255 on the object.
  /// Closed loops as in `Result::mesh`, or for a stack closed surfaces with z = slice * `slice_spacing_px`.
  /// In pixels. Empty if the outline shrank to nothing.
  Mesh mesh;
  std::vector<Measure> measures;
  bool settled = false;  ///< False if the outline was still moving when its time was up.
};

/// The most pixels that an image or a whole stack may have.
inline constexpr std::size_t max_segment_pixels = std::size_t{1} << 27;

/// Finds an object in one image, or in a stack of several with one size and type: grey, BGR or BGRA, of any
/// depth. Throws InputError for input that it cannot use.
[[nodiscard]] Segmentation segment(const std::vector<cv::Mat>& slices, const SegmentStart& start,
                                   const SegmentOptions& options = {});

}  // namespace limber
