#pragma once

#include "vision/observation.hpp"

namespace limber::vision {

/// Finds how an RGB-D camera moves, by aligning the brightness and the depth of the still scene with those of
/// a key frame (direct odometry). Whatever else moves is an outlier, so most of the view must stand still.
class Odometry {
 public:
  /// `object` is left out of the scene.
  Odometry(const Observation& first, const cv::Mat1b& object);

  /// From the frame's camera to the first. Exactly the same as before for as long as the camera rests.
  const Eigen::Isometry3d& follow(const Observation& frame, const cv::Mat1b& object);

  void serialise(const Archive& archive);

 private:
  /// A frame in cells of several pixels, which average its noise away.
  struct Thumbnail {
    cv::Mat1f log_brightness;
    cv::Mat1f depth_m;  ///< 0 where it is unknown, uneven or of the object.
  };
  struct Sample {
    Eigen::Vector3d point;
    Eigen::Vector3d slope;  ///< Of the brightness, as the point moves.
    Eigen::Vector3d normal;
    double log_brightness;
  };
  struct Alignment {
    Eigen::Isometry3d from_key;
    double overlap = 0;  ///< The share of the samples that are in view.
    double misfit = 0;   ///< The interquartile range of their residuals in brightness.
  };

  [[nodiscard]] Thumbnail thumbnail_of(const Observation& frame, const cv::Mat1b& object) const;
  void take_key(Thumbnail key);
  [[nodiscard]] Alignment aligned(const Thumbnail& frame, const Eigen::Isometry3d& guess, int steps) const;
  [[nodiscard]] double shift_cells(const Eigen::Isometry3d& one, const Eigen::Isometry3d& other) const;
  [[nodiscard]] std::vector<float> probes_of(const Observation& frame) const;

  int cell_px_;
  Camera camera_;  ///< Of the thumbnails.
  Thumbnail key_;
  std::vector<Sample> samples_;
  Eigen::Isometry3d key_pose_ = Eigen::Isometry3d::Identity();
  Eigen::Isometry3d pose_ = Eigen::Isometry3d::Identity();
  Eigen::Isometry3d step_ = Eigen::Isometry3d::Identity();  ///< Into the latest frame.
  std::vector<cv::Point> probe_pixels_;  ///< A few on edges, which tell cheaply that nothing has moved.
  std::vector<float> probes_;            ///< Their brightness when the camera was last seen to rest,
  double usual_change_ = 0;              ///< and by how much that has varied meanwhile.
};

}  // namespace limber::vision
