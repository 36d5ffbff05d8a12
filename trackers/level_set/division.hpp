#pragma once

#include <array>
#include <limber/trackers/result.hpp>
#include <optional>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// Tells a cell that has divided from an object that something in front of it cuts in two. A cell is a
/// plain blob, and pinches off into two rounded ones; a cut leaves flat faces.
class DivisionDetector {
 public:
  explicit DivisionDetector(const Mask& first);

  /// The daughters, once the masks of two frames in a row have shown them. Crumbs go to the larger.
  [[nodiscard]] std::optional<std::array<Mask, 2>> next(const Mask& mask);

  void serialise(const Archive& archive);

 private:
  bool is_blob_ = false;
  double whole_area_px_;
  int frames_apart_ = 0;
};

}  // namespace limber::tracking
