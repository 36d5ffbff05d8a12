#pragma once

#include <limber/plane.hpp>
#include "shapes/mesh/rods.hpp"
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// A rope on a table can be pulled along itself, but not pushed: it would buckle before friction gave way.
/// No image shows such a slide, so without this an error at one end is passed on to all the rest.
class TractionCue final : public Cue {
 public:
  TractionCue(const Plane& table, Points rest, double scale)
      : table_(table), rest_(std::move(rest)), scale_(scale) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  void learn(const View& view) override { last_ = view.in_loop().vertices; }

 private:
  /// A vertex that was on the table, and is in view in this frame.
  struct Lying {
    int vertex;
    shapes::Rod rod;
    int place;  ///< Along that.
    Eigen::Vector3d axis;
  };

  void find_lying(const View& view);
  [[nodiscard]] bool is_pushed(const Mesh& rope, const Lying& part) const;

  Plane table_;
  Points rest_;
  double scale_;  ///< See `Environment::scale`.
  Points last_;
  std::vector<Lying> lying_;
};

}  // namespace limber::tracking
