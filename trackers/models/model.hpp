#pragma once

#include <functional>
#include <limber/error.hpp>
#include <limber/trackers/result.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "physics/stepping/motion_model.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/cues/cue.hpp"
#include "trackers/estimation/search_range.hpp"

namespace limber::tracking {

class Detector;
class Sensor;

/// A difference between nodes that a correction should change little, and by how much it may in a thirtieth
/// of a second.
struct Coherence {
  shapes::Stencil difference;
  double slack_m = 0;
};

/// What has come into view of an object that the first frame showed in part.
struct Growth {
  Mesh rest;     ///< Of all of it. The new vertices and elements follow the old.
  Points added;  ///< Where the new vertices are, in the space of the loop.
  bool is_whole = false;
};

/// All that sets one kind of object apart from another. The loop knows no more than this.
///
/// A camera sees only stiffness over mass, so the unit of mass is free. Here it is chosen so that the body's
/// energy reads as a negative log probability, and adds directly to that of the matches.
struct Model {
  Mesh mesh;
  std::unique_ptr<shapes::Mapping> mapping;
  physics::Body body;
  std::vector<Coherence> coherence;
  Cues cues;
  Cues plugged_cues;        ///< The user's, which work in the space of the loop.
  Cues priors;              ///< So do those that read no image, and hold the model to how it was.
  int rounds = 0;           ///< Of matching in each frame.
  int steps_per_round = 0;  ///< Of Gauss-Newton.
  /// Whether a round that hardly moves it saves the next. Not so for a rope, which creeps along itself.
  bool may_skip_rounds = false;
  double tolerated_strain = 0.05;  ///< A mean strain above the usual that counts as one flaw.
  double tolerated_error_m = 0;    ///< An expected error below this is `tracked`, however small the object.
  double error_factor = 1;         ///< Its measured errors, over those that its noises and energies imply.
  double drag_s = 0;               ///< How long a part that is not seen keeps its speed, under physics;
  double coasting_s = 0;           ///< and with none, where nothing else slows it.

  /// A gripper that is farther off than this may hold a layer that the model lacks.
  double doubtful_grasp_m = std::numeric_limits<double>::infinity();

  /// By how much each node may be off at first, if some were placed unseen.
  Eigen::VectorXd first_errors_m;
  std::optional<Points> rival_nodes;  ///< Another reading of the first frame, about as likely.

  /// Each fits the new model to its own frame. Otherwise the first step would shift it, and every point with
  /// it.
  std::vector<SearchRange> settlings{SearchRange()};
  bool has_landmarks = false;  ///< Its vertices are the points to report, and any given have placed them.
  /// What finds it in a whole frame, if it knows better than the sensor's usual one.
  std::unique_ptr<Detector> (*make_detector)(const Sensor&) = nullptr;

  Measure (*size_of)(const Mesh&) = [](const Mesh& line) {
    return Measure{"length_m", shapes::length_of(line)};
  };
  /// For a shape that can outgrow its nodes: a new model of it as the view shows it, if one with that rest
  /// shape no longer suits.
  std::function<std::optional<Model>(const Mesh& rest, const View&)> renew;
  /// For one whose vertices are material points: whether it is time to `renew` it, with the same vertices. A
  /// frame's mask then only tells where to look.
  std::function<bool(const View&)> needs_renewal;

  /// For one of which more may show: whether it has, or has been seen to end;
  std::function<std::optional<Growth>(const Mesh& rest, const View&, Sensor&)> growth;
  /// and the model of the larger one, which has a node for each vertex.
  std::function<Model(Mesh rest, bool is_whole)> remade;

  [[nodiscard]] bool is_renewed_by_masks() const { return renew && !needs_renewal; }
};

/// What `make` makes, or nothing if its mask will not do. A later mask is then taken as a segmentation only.
template <typename Make>
auto unless_refused(Make make) -> std::optional<decltype(make())> {
  try {
    return make();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace limber::tracking
