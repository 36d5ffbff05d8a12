#include "trackers/status/fit_quality.hpp"

#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::tracking {
namespace {

/// The very tip of a tube lies in pixels that are half background, so it is judged a little further in.
Points clear_of_tips(const Mesh& mesh) {
  Points vertices = mesh.vertices;
  for (const Segment& tip : mesh.radius_m > 0 ? shapes::tips_of(mesh) : std::vector<Segment>()) {
    vertices.col(tip[1]) -= mesh.radius_m * shapes::span_of(tip, mesh.vertices).normalized();
  }
  return vertices;
}

}  // namespace

std::vector<int> FitQuality::trusted_vertices() const {
  std::vector<int> vertices;
  for (int vertex = 0; status == Status::tracked && vertex < std::ssize(visibilities); ++vertex) {
    if (visibilities[vertex] == Visibility::seen) {
      vertices.push_back(vertex);
    }
  }
  return vertices;
}

vision::Observation as_recognised(const View& view, const Cues& cues) {
  vision::Observation frame = view.frame();
  for (const auto& cue : cues) {
    if (const std::optional<Recognition> recognition = cue->recognise(view)) {
      const bool is_absent = recognition->support < 1;
      frame.object = is_absent ? cv::Mat1b(frame.size(), 0) : recognition->shown;
      frame.background = cv::Mat1b(frame.size(), is_absent ? 255 : 0);
    }
  }
  return frame;
}

FitQuality judge(const View& view) {
  const Points vertices = clear_of_tips(view.mesh());
  const vision::Observation& frame = view.frame();
  FitQuality quality;
  double exposed = 0;
  double checked = 0;
  double agreeing = 0;
  for (const auto& vertex : vertices.colwise()) {
    const Visibility visibility = quality.visibilities.emplace_back(view.visibility_of(vertex));
    const cv::Point pixel = vision::nearest_pixel(frame.camera.project(vertex));
    exposed += static_cast<int>(!frame.bounds().contains(pixel) || !view.is_self_occluded(vertex));
    checked += static_cast<int>(visibility != Visibility::hidden);
    if (visibility == Visibility::seen) {
      const bool has_depth = frame.is_object(pixel) && frame.depth_at(pixel) > 0;
      agreeing +=
          has_depth ? robust_weight(frame.depth(pixel) - vertex.z(), 3 * view.depth_margin_m(vertex.z())) : 1;
    }
  }
  quality.evidence = {checked / std::max(exposed, 1.0), agreeing / std::max(checked, 1.0),
                      view.lacks_depth()};
  static_cast<Assessment&>(quality) = assess_frame(quality.evidence);
  return quality;
}

Mask visible_mask(const View& view) {
  constexpr int slack_px = 4;
  const vision::Observation& frame = view.frame();
  Mask mask{frame.size(), {}, {}};
  if (!view.rendering().box.empty()) {
    mask.box = vision::grown(view.rendering().box, slack_px) & frame.bounds();
    const cv::Mat1b near_model = vision::widened(view.rendering().element(mask.box) >= 0, slack_px);
    cv::bitwise_and(near_model, frame.object(mask.box) >= vision::Observation::likely, mask.pixels);
  }
  return mask;
}

}  // namespace limber::tracking
