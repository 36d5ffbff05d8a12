#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "vision/image/normaliser.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::vision {

/// Keeps a thumbnail of an object in video, to tell whether it is still there and to find it anywhere near.
/// Likeness is by pattern, contrast and the mix of colours, so it falls but does not vanish when the pose
/// changes.
class TemplateDetector {
 public:
  struct Place {
    cv::Point2f centre;  ///< Of the object's area, in pixels.
    float scale = 1;
    float likeness = 0;  ///< From 0 to 1, as is
    float palette = 0;   ///< that of the mix of colours alone.
  };

  /// `mask` marks the object within `box` of the image, and is not empty.
  void remember(const Normaliser& normaliser, const cv::Mat& image, const cv::Mat1b& mask,
                const cv::Rect& box);

  [[nodiscard]] bool knows_object() const { return !mask_.empty(); }
  [[nodiscard]] const cv::Point2f& centre() const { return centre_; }  ///< Where it was then.

  /// The likest place within about a quarter of the object's width.
  [[nodiscard]] Place best_near(const Normaliser& normaliser, const cv::Mat& image, cv::Point2f centre) const;

  /// The likest place within several widths, unless something else was as like it when it was remembered.
  [[nodiscard]] std::optional<Place> find(const Normaliser& normaliser, const cv::Mat& image) const;

  /// The remembered mask at a place, on the pixels of `box`.
  [[nodiscard]] cv::Mat1b mask_at(const Place& place, const cv::Rect& box) const;

  void serialise(const Archive& archive);

 private:
  /// A part of an image, in cells.
  struct Thumbnail {
    cv::Mat3b colours;
    cv::Point2f corner;  ///< In pixels.
    float cell_px = 1;
  };

  [[nodiscard]] Thumbnail thumbnail_of(const Normaliser& normaliser, const cv::Mat& image, cv::Point2f centre,
                                       int reach_cells, float scale) const;
  [[nodiscard]] std::vector<Place> likest_places(const Thumbnail& thumbnail, int count) const;

  cv::Point2f centre_;
  Thumbnail object_;
  cv::Mat1b mask_;  ///< On those cells.
  Thumbnail scene_;
};

}  // namespace limber::vision
