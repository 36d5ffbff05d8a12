#include "trackers/initialisation/surface.hpp"

#include <limber/error.hpp>

#include "vision/depth/smooth_depth.hpp"
#include "vision/depth/triangulation.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

using vision::SmoothDepth;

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
