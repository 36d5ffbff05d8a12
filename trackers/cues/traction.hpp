#pragma once

#include <limber/plane.hpp>
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// A rope on a table can be pulled along itself, but not pushed: it would buckle before friction gave way.
/// No image shows such a slide, so without this an error at one end is passed on to all the rest.
class TractionCue final : public Cue {
 public:
  /// `spacing_m` is the length of the rope's segments at rest.
  TractionCue(const Plane& table, double spacing_m, double scale)
      : table_(table), spacing_m_(spacing_m), scale_(scale) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override { last_ = view.in_loop().vertices; }

 private:
  /// A vertex that was on the table, and is in view in this frame.
  struct Lying {
    int vertex;
    Eigen::Vector3d axis;
  };

  void find_lying(const View& view);
  [[nodiscard]] bool is_pushed(const Points& vertices, int vertex) const;

  Plane table_;
  double spacing_m_;
  double scale_;  ///< See `Environment::scale`.
  Points last_;
  std::vector<Lying> lying_;
};

}  // namespace limber::tracking
