#pragma once

#include <limber/trackers/result.hpp>

#include "trackers/estimation/parameters.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::tracking {

/// What a frame says of a fit, whichever loop has made that.
struct Evidence {
  double visible_share = 1;  ///< The share that can be checked, of what faces the camera,
  double agreement = 1;      ///< and the share of that which is borne out.
  bool lacks_depth = false;
  double flaws = 0;        ///< By how much its strain, texture and appearance are worse than usual.
  bool has_marks = false;  ///< Whether the object is known by marks on it.
  double unexplained = 0;  ///< The share of what looks like the object that the model leaves out.
};

struct Assessment {
  Status status = Status::tracked;
  double confidence = 1;
  bool is_partial_view = false;  ///< The fit is good, but of too little of the object.
};

/// What follows from the visible share, the agreement and the depth alone.
[[nodiscard]] Assessment assess_frame(const Evidence& evidence);

/// What is reported, given how `reliable` the result is expected to be, from 0 to 1. Tracking goes on as
/// assessed.
[[nodiscard]] Assessment as_reported(Assessment assessment, const Evidence& evidence, double reliable);

/// What is reported of a patch, given the share of its texture that has been found pixel by pixel.
[[nodiscard]] Assessment as_correlated(Assessment assessment, double found_share);

/// The reliability of a model whose expected error is this share of its size.
[[nodiscard]] double reliability_of(double relative_error);

/// The one place where evidence becomes a status. An object that has been missed is on probation for a while,
/// in which more is asked of it.
class StatusMachine {
 public:
  [[nodiscard]] Assessment assess(const Evidence& evidence) const;

  /// Ends a frame.
  void advance(const Assessment& assessment);

  /// The object has been found elsewhere.
  void restart() { probation_ = parameters::assessment.probation_frames; }

  [[nodiscard]] bool is_on_probation() const { return probation_ > 0; }

  void serialise(const Archive& archive);

 private:
  int probation_ = 0;
};

}  // namespace limber::tracking
