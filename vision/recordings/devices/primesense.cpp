#include "vision/recordings/devices/primesense.hpp"

#include <opencv2/imgproc.hpp>

#include "vision/recordings/calibration/rectifier.hpp"

namespace limber::recordings {
namespace {

/// Colour has the wider view, so depth that is registered to it has a blank border.
bool looks_registered(const cv::Mat& depth) {
  const cv::Rect top(0, 0, depth.cols, depth.rows / 50 + 1);
  const cv::Rect right(depth.cols * 97 / 100, 0, depth.cols / 100 + 1, depth.rows);
  return cv::countNonZero(depth(top)) + cv::countNonZero(depth(right)) == 0;
}

/// The two cameras of each unit point a degree or two apart. This finds by how much, from where the steps of
/// depth meet the strongest edges of colour.
void turn_edges_together(Frame frame, Rig& rig) {
  const int reach_px = frame.color.cols / 26;
  Rectifier(rig).apply(frame);
  cv::Mat1f farthest;
  cv::dilate(frame.depth, farthest, cv::Mat(), {-1, -1}, reach_px / 4);
  cv::Mat1b is_in_front = (frame.depth > 0) & (1.15 * frame.depth < farthest);

  cv::dilate(frame.depth, farthest, cv::Mat());
  cv::Mat1b is_beside_gap;
  cv::dilate(frame.depth == 0, is_beside_gap, cv::Mat());
  std::vector<cv::Point> outline;
  cv::findNonZero(is_in_front & (is_beside_gap | (1.1 * frame.depth < farthest)), outline);

  cv::Mat edges;
  cv::morphologyEx(frame.color, edges, cv::MORPH_GRADIENT, cv::Mat());
  cv::reduce(edges.reshape(1, static_cast<int>(edges.total())), edges, 1, cv::REDUCE_MAX);
  cv::Mat1f strength;
  edges.reshape(1, frame.color.rows).convertTo(strength, CV_32F);
  cv::GaussianBlur(strength, strength, {0, 0}, 1.5);
  cv::copyMakeBorder(strength, strength, reach_px, reach_px, reach_px, reach_px, cv::BORDER_REFLECT);
  cv::Mat1f sums = cv::Mat1f::zeros(2 * reach_px + 1, 2 * reach_px + 1);
  for (const cv::Point& pixel : outline) {
    sums += strength({pixel, sums.size()});
  }
  double most = 0;
  cv::Point best;
  cv::minMaxLoc(sums, nullptr, &most, nullptr, &best);
  if (most > 1.2 * cv::mean(sums)[0]) {
    const Camera& camera = rig.color->camera;
    const Eigen::Vector3d ray((best.x - reach_px) / camera.fx, (best.y - reach_px) / camera.fy, 1);
    rig.depth_to_color.prerotate(Eigen::Quaterniond::FromTwoVectors(Eigen::Vector3d::UnitZ(), ray));
  }
}

}  // namespace

Rig primesense_rig(Calibration color, bool has_depths_angle, const std::optional<Calibration>& depth,
                   const Frame& first) {
  constexpr double color_over_depth_focal = 525 / 575.8;
  constexpr double baseline_m = 0.025;
  if (has_depths_angle) {
    color.camera.fx *= color_over_depth_focal;
    color.camera.fy *= color_over_depth_focal;
  }
  if (!depth || looks_registered(first.depth)) {
    return {color, {}};
  }
  Rig rig{color, depth, Eigen::Isometry3d(Eigen::Translation3d(-baseline_m, 0, 0))};
  if (first.color.size() == color.size) {
    turn_edges_together(first, rig);
  }
  return rig;
}

}  // namespace limber::recordings
