#pragma once

#include <Eigen/Geometry>
#include <cstddef>
#include <cstdint>
#include <limber/gripper.hpp>
#include <limber/vision/camera.hpp>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace limber {

/// How a frame was made from an image that users can open and draw on: with lens distortion undone, and
/// square pixels. If it is empty, the frame is that image.
struct Undistortion {
  cv::Size stored_size;
  cv::Mat2f sources;  ///< For each pixel of the frame, where it lies in the image.

  /// A mask or a pixel of the image, as it lies in the frame. A mask of another shape stays as it is.
  [[nodiscard]] cv::Mat of_mask(const cv::Mat& mask) const;
  [[nodiscard]] Eigen::Vector2d of_pixel(const Eigen::Vector2d& pixel) const;
};

/// A mask as it was drawn on an image file. A tracker gives it the first frame's undistortion.
struct DrawnMask : cv::Mat {
  explicit DrawnMask(cv::Mat pixels = {}) : cv::Mat(std::move(pixels)) {}
  using cv::Mat::operator=;
};

/// All that a microscope took at one instant, for tracking cells.
struct Planes {
  /// Each is grey, with numbers of any type. A volume has its slices one below the other, as its masks do.
  std::vector<cv::Mat> channels{};
  int channel = 0;  ///< The place of the one in which to find the cells.
  int slices = 1;
  double slice_spacing_px = 1;
  std::optional<double> pixel_size_m{};  ///< Unless the tracker's options say otherwise.
};

/// All that is known at one instant. The images have one size; limber neither changes nor keeps them.
struct Frame {
  cv::Mat color;  ///< BGR or grey, of 8 or 16 bits; in video also BGRA. May be empty if there is depth.
  cv::Mat depth;  ///< Aligned to `color`. 16-bit counts or 32-bit float metres; 0 or NaN where unknown.
  /// Optional in each frame, 8- or 16-bit: non-zero on the object, or for a SceneTracker its label. With
  /// depth it takes the place of limber's own segmentation. In video it is a correction, which the result
  /// adopts. For cells it is another segmenter's, numbered in any way, and comes with every frame or none.
  cv::Mat mask;
  cv::Mat ignored;  ///< Optional with depth, 8-bit: non-zero where pixels say nothing, as on a robot.
  double depth_counts_per_m = 1000;  ///< The unit of 16-bit depth.
  Camera camera;                     ///< Needed only with depth.
  /// From the camera's frame to the world's, such as a robot's base. All positions that go in or come out are
  /// in the world's frame. It may change from frame to frame.
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  double time_s = 0;  ///< If it does not increase from one frame to the next, 30 frames a second are assumed.
  std::size_t index = 0;  ///< Its place in its recording. A tracker does not read it.
  std::vector<Gripper> grippers;
  /// The images, intrinsics and poses of further RGB-D cameras at this instant, always in the same order. A
  /// camera that has no image this time has an empty `depth`.
  std::vector<Frame> others;

  Undistortion undistortion{};
  std::optional<std::uint64_t> stamp_ns{};  ///< That of its message, if it came live from ROS 2.

  /// If it has channels, cells are found and measured in those, and `color` is only shown.
  Planes planes{};
  cv::Mat correction{};  ///< Optional for cells: all the labels of this frame as they should be.

  [[nodiscard]] cv::Size size() const { return (color.empty() ? depth : color).size(); }
};

}  // namespace limber
