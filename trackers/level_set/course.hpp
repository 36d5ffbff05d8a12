#pragma once

#include <array>
#include <limber/trackers/result.hpp>
#include <optional>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// The shape and speed that an object had when it last touched no other. Look-alikes that pass over each
/// other show no border between them, and flow would have them bounce, so only this tells which is which.
class Course {
 public:
  /// Ends a frame.
  void learn(const Mask& mask, bool is_free);

  /// If the two have gone on through each other: the part of `one` and `other` together that is each one's.
  [[nodiscard]] static std::optional<std::array<Mask, 2>> crossed(Course& first, Course& second,
                                                                  const Mask& one, const Mask& other);

  /// The box that it would have in the next frame.
  [[nodiscard]] cv::Rect expected_box() const;

  [[nodiscard]] bool is_crossing() const { return is_crossing_; }
  [[nodiscard]] const cv::Vec2f& step_px() const { return step_px_; }

  void serialise(const Archive& archive);

 private:
  Mask free_;
  cv::Vec2f centre_;
  cv::Vec2f step_px_;
  cv::Vec2f travel_px_;  ///< Since then.
  bool is_crossing_ = false;
};

}  // namespace limber::tracking
