#pragma once

#include <limber/trackers/tracker.hpp>
#include <optional>
#include <vector>

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// One object as the user marked it in the first frame.
struct MarkedObject {
  int label = 0;
  Mask mask;
  std::vector<int> point_ids;  ///< The places in `TrackerOptions::points` of those nearest to it, rising.
};

/// What a backend starts from. In video all of it has been checked, and every query is a finite pixel.
struct BackendInputs {
  const Frame& first;
  cv::Mat1w labels;                   ///< Of the frame's size; for cells perhaps empty. Nobody else holds it.
  std::vector<MarkedObject> objects;  ///< At least one, by rising label; but none for cells.
  const TrackerOptions& options;
  bool may_divide = true;  ///< If not, the results are those of `objects` for ever.
  bool fits_range = true;  ///< Whether 16-bit images get the range of the objects, or else their whole.
};
class Loop;

/// Follows all the objects of a labelled mask. It keeps none of the caller's images.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend(Backend&&) = delete;
  Backend& operator=(const Backend&) = delete;
  Backend& operator=(Backend&&) = delete;
  virtual ~Backend() = default;

  /// The frame's mask, if it has one, holds 16-bit labels. In video the frame is like the first in size and
  /// bit depth. Cells aside, only a division ends an object: one that is lost or out of view keeps its
  /// result.
  virtual std::vector<Result>& track(const Frame& frame) = 0;

  /// One for each object alive, by rising label.
  [[nodiscard]] virtual const std::vector<Result>& results() const = 0;

  /// Saves all that has changed since the opening, or resumes from it in a backend that is new.
  virtual void serialise(const Archive& archive) = 0;

  /// That of one object, if it has physics.
  [[nodiscard]] virtual const Loop* loop(int /*label*/) const { return nullptr; }
};

}  // namespace limber::tracking
