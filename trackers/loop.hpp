#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/grasps.hpp"
#include "trackers/registration.hpp"
#include "trackers/support.hpp"
#include "vision/segmenter.hpp"

namespace limber {

/// Predict, look, register, learn: the one loop that every kind of object goes through.
class Loop {
 public:
  /// `mask`, and that of any frame, is 8-bit and non-zero on this one object.
  Loop(const Frame& first, const cv::Mat& mask, const TrackerOptions& options);

  const Result& track(const Frame& frame);

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] const Eigen::Vector3d& gravity() const { return surroundings_.gravity; }

 private:
  [[nodiscard]] Expectation expectation(double error_m) const;
  void settle();
  void conclude(const Frame& frame, const Verdict& verdict);

  Observation frame_;
  Surroundings surroundings_;
  Model model_;
  std::unique_ptr<Dynamics> dynamics_;
  Motion motion_;
  UnseenSupport support_;
  TrackRecord record_;
  Grasps grasps_;
  Segmenter segmenter_;
  Registration registration_;
  View view_;
  std::vector<MaterialPoint> points_;
  Result result_;
};

}  // namespace limber
