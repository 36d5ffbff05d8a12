#include "trackers/cells/detector.hpp"

#include "core/numbers.hpp"
#include "trackers/cells/association.hpp"
#include "trackers/cells/illumination.hpp"
#include "trackers/cells/watershed.hpp"

namespace limber::cells {
namespace {

/// The share of an image's detail, beyond its noise, that lies within a halo's width of the labels.
double explained_share(const Grid& grid, const cv::Mat1f& light, const cv::Mat1w& labels, double halo_px) {
  const cv::Mat1f smooth = blurred(grid, light, 1);
  const cv::Mat1f detail = cv::max(cv::abs(smooth) - noise_of(light, labels), 0);
  const cv::Mat1f near = local_maxima(grid, cv::Mat((labels != 0) & 1), cvCeil(halo_px));
  return detail.dot(detail.mul(near)) / (detail.dot(detail) + 1e-9);
}

}  // namespace

Detector::Detector(const Grid& grid, const cv::Mat1f& image, cv::Mat1w& labels, bool learns)
    : grid_(grid), half_width_px_(half_width_px(grid, labels)) {
  constexpr double most_of_it = 0.8;
  const auto first_light = [&] {
    const cv::Mat1f light = without_background(grid, image, labels, 2 * half_width_px_);
    const double contrast = contrast_of(light, regions_of(labels));
    first_contrast_ = contrast > 0 ? contrast : 1;
    return light_of(image, labels, first_contrast_);
  };
  cv::Mat1f light = first_light();
  if (!learns) {
    return;
  }
  if (explained_share(grid, light, labels, half_width_px_ / 2 + 2) < most_of_it) {
    add_unmarked(light, labels);
    light = first_light();
  }
  classifier_.emplace(Example{grid, light, labels});
  const Detections first = detect(light);
  border_model_.learn(grid, first.fragments, first.maps, labels);
}

/// A first classifier learns only from the marked cells and their surroundings. If it finds many more like
/// them, those are cells too. If it finds few, they are debris that the user has left out.
void Detector::add_unmarked(const cv::Mat1f& light, cv::Mat1w& labels) {
  constexpr double least_presence = 0.8;
  constexpr double least_share = 0.4;  // Of those marked.
  classifier_.emplace(Example{grid_, light, labels, false});
  const Detections found = detect(light);
  border_model_.learn(grid_, found.fragments, found.maps, labels);
  const std::vector<Candidate> candidates = candidates_in(found);
  const EventCosts costs(grid_, candidates_in(as_detections(light, labels)));
  std::vector<Region> unmarked;
  int like_marked = 0;
  for (const Event& event : associate({}, candidates, costs, false)) {
    const Candidate& candidate = candidates[event.candidates[0]];
    const Region region = candidate.region(found.fragments);
    if (5 * std::ranges::count_if(region, [&](int voxel) { return labels(voxel) != 0; }) <
        std::ssize(region)) {
      unmarked.push_back(region);
      like_marked += static_cast<int>(candidate.appearance.presence > least_presence &&
                                      candidate.appearance.radius_px() > 0.7 * costs.radius_px() &&
                                      candidate.appearance.contrast > -0.7);
    }
  }
  if (like_marked > least_share * count_of(labels)) {
    auto label = static_cast<int>(regions_of(labels).size());
    for (const Region& region : unmarked) {
      for (const int voxel : region) {
        labels(voxel) = labels(voxel) == 0 && label <= UINT16_MAX ? label : labels(voxel);
      }
      ++label;
    }
  }
}

cv::Mat1f Detector::light_of(const cv::Mat1f& image, const cv::Mat1w& cells, double contrast) const {
  constexpr float most = 1e4;  // Whatever a frame holds, sums of its squares stay finite.
  return cv::Mat(
      cv::min(cv::max(without_background(grid_, image, cells, 2 * half_width_px_) / contrast, -most), most));
}

Detections Detector::detect(const cv::Mat1f& light) const {
  const CellMaps maps = classifier_->maps_of(grid_, light);
  return {light, maps, fragments_of(grid_, maps.log_odds > 0, maps.depth)};
}

std::vector<Candidate> Detector::candidates_in(const Detections& detections) const {
  const auto& [light, maps, fragments] = detections;
  return candidates_of(grid_, fragments,
                       maps.depth.empty() ? Borders() : border_model_.borders_of(grid_, fragments, maps),
                       light, maps);
}

Detections as_detections(const cv::Mat1f& light, const cv::Mat1w& labels) {
  Detections detections{light, {}, regions_of(labels)};
  std::erase_if(detections.fragments, [](const Region& region) { return region.empty(); });
  return detections;
}

}  // namespace limber::cells
