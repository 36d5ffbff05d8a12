#pragma once

#include <vector>

#include "vision/flow/flow_features.hpp"
#include "vision/segmentation/pixel_forest.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// The colour and texture of each cell, and its place relative to an object at `centre`, row after row.
[[nodiscard]] std::vector<vision::PixelFeatures> traits_of(const vision::FlowFeatures& features,
                                                           const cv::Vec2f& centre, float radius);

/// What an object and its surroundings look like, as a fixed number of examples. Those from the user's mask
/// stay for good, so the model cannot drift far; the others are slowly replaced.
class Appearance {
 public:
  /// Learns from the user's mask.
  void anchor(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& object,
              const cv::Mat1b& surroundings);

  /// Learns from the tracker's own outline.
  void refresh(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& object,
               const cv::Mat1b& surroundings);

  /// The log of how much likelier each `wanted` cell's traits are on the object than around it.
  [[nodiscard]] cv::Mat1f log_odds(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& wanted);

  /// From 0 to 1: how far the `chosen` cells together have the object's mix of colours. A patch of background
  /// may pass for the object cell by cell, but seldom as a whole.
  [[nodiscard]] float resemblance(const std::vector<vision::PixelFeatures>& traits,
                                  const cv::Mat1b& chosen) const;

  void serialise(const Archive& archive);

 private:
  /// The examples of one side of the outline.
  struct Examples {
    std::vector<vision::PixelFeatures> anchored;
    std::vector<vision::PixelFeatures> recent;
  };

  void draw(const std::vector<vision::PixelFeatures>& traits, const cv::Mat1b& chosen, std::size_t count,
            std::size_t capacity, std::vector<vision::PixelFeatures>& examples);

  Examples object_;
  Examples surroundings_;
  cv::RNG random_;
};

}  // namespace limber::tracking
