#include "trackers/cues/outline.hpp"

#include "trackers/observation/image_segmenter.hpp"
#include "vision/features/edges.hpp"
#include "vision/flow/warp.hpp"

namespace limber::tracking {

void FlowCue::match(const View& view, const Round& /*round*/, std::vector<Match>& matches) {
  constexpr double noise_px = 2;
  const vision::Observation& frame = view.frame();
  const double noise_m = noise_px * frame.pixel_size_m(view.distance_m());
  for (int index = 0; index < frame.carried.cols(); ++index) {
    const int vertex = view.mesh().segments[index][0];
    const Eigen::Vector3d target =
        frame.camera.back_project(frame.carried.col(index), view.mesh().vertices(2, vertex));
    matches.push_back({{{vertex, 1}}, target, physics::in_all_directions(1 / square(noise_m)), false});
  }
}

void BorderCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const vision::Observation& frame = view.frame();
  if (round.is_first()) {
    edges_ = vision::edge_map(frame.color, 0.7);
    if (frame.carried.cols() > 0) {
      return;  // Flow brings the outline close first.
    }
  }
  constexpr int reach_px = 5;
  constexpr double reluctance = 0.1;
  const auto edge_at = [&](const Eigen::Vector2d& pixel) {
    return vision::sample(edges_, cv::Vec2f(cv::Vec2d(pixel.x(), pixel.y())));
  };
  const ImageCurve outline = image_curve_of(view);
  const Round generous{round.progress, reach_px * frame.pixel_size_m(view.distance_m())};
  const cv::Mat1b inside = outline.drawn(frame.object.size());
  std::vector<double> merits(2 * reach_px + 1);
  for (int index = 0; index < outline.line.cols(); ++index) {
    const int vertex = view.mesh().segments[index][0];
    const Eigen::Vector2d start = outline.line.col(index);
    const Eigen::Vector2d outwards = outline.normal_at(index);
    if (outwards.isZero()) {
      continue;
    }
    merits[reach_px] = edge_at(start);
    for (const int way : {-1, 1}) {
      double gain = 0;
      bool is_own = true;
      for (int step = 1; step <= reach_px; ++step) {
        // Across a gap or a limb lies another part of the outline, which looks after itself.
        const cv::Point ahead = vision::nearest_pixel(start + way * (step + 1) * outwards);
        is_own =
            is_own && (step == 1 || !frame.bounds().contains(ahead) || (inside(ahead) != 0) == (way < 0));
        gain +=
            is_own ? way * (frame.object_at(start + way * (step - 0.5) * outwards) - 0.5) - reluctance : -1;
        merits[reach_px + way * step] = gain + edge_at(start + way * step * outwards);
      }
    }
    const auto best = std::ranges::max_element(merits);
    auto shift_px = static_cast<double>(best - merits.begin() - reach_px);
    const bool is_balloon = best == merits.begin() || best + 1 == merits.end();
    if (!is_balloon) {
      shift_px += (best[1] - best[-1]) / (2 * std::max(2 * best[0] - best[1] - best[-1], 1e-9));
    }
    matches.push_back(image_match(view, {{vertex, 1}}, outwards, shift_px, is_balloon ? 2 : 1, generous));
  }
}

}  // namespace limber::tracking
