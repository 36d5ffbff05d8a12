#pragma once

#include <limber/trackers/result.hpp>
#include <string_view>

#include "vision/flow/optical_flow.hpp"
#include "vision/image/normaliser.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// A part of the frame, and the grid of cells on which an object in it is worked on. A large part gets cells
/// of several pixels, which bounds the cost of an object.
class Window {
 public:
  /// Covers as much of `wanted` as is in the frame, and never less than a few cells.
  Window(const cv::Rect& wanted, cv::Size frame, double most_cells);

  /// The same grid elsewhere. It stops at the frame's border.
  [[nodiscard]] Window moved(const cv::Vec2f& step_px) const;

  [[nodiscard]] const cv::Rect& box() const { return box_; }
  [[nodiscard]] cv::Size frame() const { return frame_; }
  [[nodiscard]] cv::Size cells() const { return cells_; }
  [[nodiscard]] float cell_px() const { return cell_px_[0]; }

  [[nodiscard]] cv::Vec2f to_cell(const cv::Vec2f& pixel) const;
  [[nodiscard]] cv::Vec2f to_pixel(const cv::Vec2f& cell) const;
  /// The pixels of the frame that `cells` cover.
  [[nodiscard]] cv::Rect to_pixels(const cv::Rect& cells) const;

  [[nodiscard]] vision::FlowFeatures read(const vision::Normaliser& normaliser, const cv::Mat& image) const;

  /// The share of each cell that the set pixels of a mask of the box cover.
  [[nodiscard]] cv::Mat1f coverage(const cv::Mat1b& mask) const;

  /// A map on the cells of `other`, on these cells. It is `beyond` where `other` does not reach.
  [[nodiscard]] cv::Mat1f take(const cv::Mat1f& map, const Window& other, float beyond) const;

  /// A map on these cells, on the `pixels` of the frame.
  [[nodiscard]] cv::Mat1f enlarge(const cv::Mat1f& map, const cv::Rect& pixels) const;

  /// The pixels on which a map on these cells is positive.
  [[nodiscard]] Mask mask_of(const cv::Mat1f& level) const;

  // These keep the window itself, and what lies on its cells.
  void serialise(const Archive& archive);
  void serialise_map(const Archive& archive, std::string_view name, cv::Mat1f& map) const;
  void serialise_appearance(const Archive& archive, vision::FlowPyramid& pyramid) const;

 private:
  cv::Size frame_;
  cv::Rect box_;
  cv::Size cells_;
  cv::Vec2f cell_px_;
};

}  // namespace limber::tracking
