#pragma once

#include <limber/trackers/result.hpp>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// Predicts how well the masks of an outline overlap the true ones (the Jaccard index, J). It uses nothing
/// that the tracker has adapted, since an appearance that has learned the background agrees with any outline
/// on it: only the colours of the marked frame, and the agreement of each mask with the one before.
class OutlineAudit {
 public:
  /// Starts again from a mask that is known to be right. Images have 8 bits.
  void marked(const cv::Mat& image, const Mask& mask);

  /// Takes the mask of the next frame.
  void examine(const cv::Mat& image, const Mask& mask);

  [[nodiscard]] double expected_overlap() const;

  void serialise(const Archive& archive);

  /// Shares of the pixels, by brightness and two hues.
  using Palette = Eigen::Array<float, 9 * 9 * 9, 1, Eigen::DontAlign>;

 private:
  Palette first_ = Palette::Zero();
  double first_gap_ = 0;  ///< By how much the object was more like itself than its surroundings were.
  Palette last_ = Palette::Zero();
  cv::Mat1b last_mask_;  ///< Empty if the object did not show.

  double distinctness_ = 1;  ///< That gap now, as a share of the first.
  double continuity_ = 1;    ///< The least agreement of one frame with the next, lately.
};

}  // namespace limber::tracking
