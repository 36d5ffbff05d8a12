#include "trackers/initialisation/surface.hpp"

#include <limber/error.hpp>

#include "vision/depth/plane_fit.hpp"
#include "vision/depth/triangulation.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

using Eigen::Vector2d;

/// Smooth depth anywhere in or near a mask, from planes fitted to the known depths around.
class SmoothDepth {
 public:
  SmoothDepth(const vision::Observation& frame, const cv::Mat1b& mask) : frame_(&frame) {
    constexpr int smeared_px = 2;
    cv::erode(mask, trusted_, cv::Mat(), {-1, -1}, smeared_px);
    trusted_ &= frame.depth > 0;
    if (cv::countNonZero(trusted_) < fewest_samples) {
      trusted_ = mask & (frame.depth > 0);
    }
  }

  /// Widens the neighbourhood from `radius_px` until it holds enough depths.
  [[nodiscard]] double at(const Vector2d& pixel, double radius_px) const {
    const double widest = 2.0 * (trusted_.cols + trusted_.rows);
    while (radius_px < widest &&
           cv::countNonZero(trusted_(box_at(pixel, radius_px))) <
               std::max<double>(fewest_samples, std::min(square(radius_px) / 2, 200.0))) {
      radius_px *= 1.3;
    }
    const cv::Rect box = box_at(pixel, radius_px);
    std::vector<float> depths = vision::depths_under(trusted_(box), frame_->depth(box));
    const double typical = quantile(depths, 0.5);
    const int stride = 1 + static_cast<int>(std::sqrt(static_cast<double>(depths.size()) / 1000));
    Eigen::Vector3d plane(0, 0, 1 / typical);
    for (const double tolerance : {30.0, 6.0, 3.0}) {
      vision::PlaneFit fit;
      for (int v = box.y; v < box.br().y; v += stride) {
        for (int u = box.x; u < box.br().x; u += stride) {
          if (trusted_(v, u) != 0) {
            const Vector2d offset = (Vector2d(u, v) - pixel) / radius_px;
            const double value = 1 / frame_->depth(v, u);
            const double residual = value - plane.head<2>().dot(offset) - plane.z();
            fit.add(offset.x(), offset.y(), value,
                    std::exp(-2 * offset.squaredNorm()) *
                        robust_weight(residual, tolerance * frame_->noise_per_m));
          }
        }
      }
      plane = fit.solve(1e-4).value_or(plane);
    }
    return 1 / std::clamp(plane.z(), 0.7 / typical, 1.4 / typical);
  }

 private:
  static constexpr int fewest_samples = 8;

  [[nodiscard]] cv::Rect box_at(const Vector2d& pixel, double radius_px) const {
    return vision::grown({vision::nearest_pixel(pixel), cv::Size(1, 1)}, nearest_int(radius_px) + 1) &
           frame_->bounds();
  }

  const vision::Observation* frame_;
  cv::Mat1b trusted_;
};

/// Adds to a mask those bays and gaps of it that are filled by something nearer, such as a hand.
cv::Mat1b with_covered_parts(const vision::Observation& frame, const cv::Mat1b& mask,
                             const SmoothDepth& depth) {
  constexpr int near_px = 8;
  std::vector<cv::Point> pixels;
  std::vector<cv::Point> hull;
  cv::findNonZero(mask, pixels);
  cv::convexHull(pixels, hull);
  cv::Mat1b bays(mask.size(), 0);
  cv::fillConvexPoly(bays, hull, 255);
  bays.setTo(0, mask);
  cv::morphologyEx(bays, bays, cv::MORPH_OPEN, cv::Mat());

  const cv::Mat1b near_outline = vision::widened(mask, near_px);
  cv::Mat1b whole = mask.clone();
  cv::Mat1i labels;
  cv::Mat1i boxes;
  cv::Mat1d centres;
  const int count = cv::connectedComponentsWithStats(bays, labels, boxes, centres);
  for (int label = 1; label < count; ++label) {
    const cv::Rect box(boxes(label, 0), boxes(label, 1), boxes(label, 2), boxes(label, 3));
    const cv::Mat1b bay = labels(box) == label;
    const double behind = depth.at({centres(label, 0), centres(label, 1)}, 8);
    const auto is_covered = [&](const cv::Mat1b& part) {
      std::vector<float> depths = vision::depths_under(part, frame.depth(box));
      return !depths.empty() && quantile(depths, 0.7) < behind - 4 * frame.depth_noise_m(behind);
    };
    // A bay that an arm merely crosses is a garment's own, and bare along the outline.
    if (is_covered(bay) && is_covered(bay & near_outline(box))) {
      whole(box).setTo(255, bay);
    }
  }
  cv::morphologyEx(whole, whole, cv::MORPH_CLOSE, cv::Mat());
  return whole;
}

}  // namespace

Mesh surface_from_mask(const vision::Observation& frame, const cv::Mat1b& mask, int vertex_count) {
  constexpr double finest_px = 3;
  constexpr double area_per_vertex = 0.97;  // Of a honeycomb with unit spacing, allowing for its border.
  const SmoothDepth depth(frame, mask);
  const cv::Mat1b whole = with_covered_parts(frame, mask, depth);
  const double spacing_px =
      std::max(std::sqrt(cv::countNonZero(whole) / (area_per_vertex * vertex_count)), finest_px);
  const vision::Triangulation flat = vision::triangulate(whole, spacing_px);
  if (flat.triangles.size() < 4) {
    throw InputError(
        "the mask is too small or too thin for a surface: mark the whole object, or track it as a rope");
  }
  Mesh surface;
  surface.triangles = flat.triangles;
  surface.vertices.resize(3, std::ssize(flat.pixels));
  for (int i = 0; i < surface.vertices.cols(); ++i) {
    surface.vertices.col(i) = frame.camera.back_project(flat.pixels[i], depth.at(flat.pixels[i], spacing_px));
  }
  return surface;
}

}  // namespace limber::tracking
