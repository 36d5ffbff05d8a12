#pragma once

#include "trackers/cells/augmentation.hpp"
#include "trackers/cells/borders.hpp"
#include "trackers/cells/perceptron.hpp"

namespace limber::cells {

/// Learns from one example what cells look like, in any kind of microscopy.
class Classifier {
 public:
  /// The example must have a cell. The same one always gives the same classifier.
  explicit Classifier(const Example& full);

  /// `image` is as that of the example.
  [[nodiscard]] CellMaps maps_of(const Grid& grid, const cv::Mat1f& image) const;

 private:
  [[nodiscard]] cv::Size working_size(const Grid& grid, double zoom = 1) const;

  double reduction_ = 1;  ///< By which large cells are scaled down before all else.
  double half_width_px_;  ///< After that.
  cv::Vec2f shear_;
  cv::RNG random_;
  Perceptron perceptron_;
};

}  // namespace limber::cells
