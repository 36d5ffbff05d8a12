#pragma once

#include <optional>

#include "trackers/cells/candidates.hpp"
#include "trackers/cells/classifier.hpp"

namespace limber::cells {

/// What one frame shows.
struct Detections {
  cv::Mat1f light;  ///< The image without its background, in units of a cell's contrast.
  CellMaps maps;    ///< Empty if another segmenter has found the cells, so that they are sure.
  std::vector<Region> fragments;
};

/// Learns from the first frame how cells look, and finds pieces of them in later ones.
class Detector {
 public:
  /// `labels` must have a cell. If they are only some, the others are added to them. One that does not
  /// `learn` must be given the cells of every frame.
  Detector(const Grid& grid, const cv::Mat1f& image, cv::Mat1w& labels, bool learns);

  [[nodiscard]] bool has_learned() const { return classifier_.has_value(); }
  [[nodiscard]] double first_contrast() const { return first_contrast_; }

  /// `cells` mark where cells were or are, and `contrast` is theirs in the units of the image.
  [[nodiscard]] cv::Mat1f light_of(const cv::Mat1f& image, const cv::Mat1w& cells, double contrast) const;
  [[nodiscard]] Detections detect(const cv::Mat1f& light) const;
  [[nodiscard]] std::vector<Candidate> candidates_in(const Detections& detections) const;

 private:
  void add_unmarked(const cv::Mat1f& light, cv::Mat1w& labels);

  Grid grid_;
  double half_width_px_;
  double first_contrast_ = 1;
  std::optional<Classifier> classifier_;
  BorderModel border_model_;
};

/// Each label as one sure fragment, by rising label.
[[nodiscard]] Detections as_detections(const cv::Mat1f& light, const cv::Mat1w& labels);

}  // namespace limber::cells
