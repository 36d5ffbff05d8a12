// The members of Loop that let a chain grow as more of it comes into view.

#include <numeric>

#include "shapes/mesh/rods.hpp"
#include "trackers/estimation/loop.hpp"
#include "trackers/state/values.hpp"

namespace limber::tracking {
namespace {

/// `added` goes on from `tip`, and is moved to go on from the chain's last vertex.
Points extended(const Points& chain, const Points& added, const Eigen::Vector3d& tip) {
  Points all(3, chain.cols() + added.cols());
  all << chain, added.colwise() + Eigen::Vector3d(chain.rightCols<1>() - tip);
  return all;
}

/// A point that lay beyond the old tip was on the rope that has now shown, as far along as it lay beyond.
shapes::MaterialPoint along_growth(const shapes::MaterialPoint& point, const Mesh& rope, Eigen::Index added) {
  const Points line = rope.vertices.rightCols(added + 1);
  double left_m = point.offset().norm();
  int from = 0;
  for (; from + 1 < added && left_m > shapes::span_of({from, from + 1}, line).norm(); ++from) {
    left_m -= shapes::span_of({from, from + 1}, line).norm();
  }
  return {line.col(from) + left_m * shapes::span_of({from, from + 1}, line).normalized(), rope};
}

}  // namespace

bool Loop::grow(const FitQuality& quality) {
  constexpr int most_vertices = 400;  // A rope that runs through the view would grow without end.
  const ModelState& old = *state_;
  if (!old.model.growth || quality.status != Status::tracked || rival_ || !old.model.growth(old.view)) {
    return false;
  }
  // So far the frame has been segmented only near the model, and all seems to end there.
  const std::optional<Growth> growth = old.model.growth(old.view.against(sensor_->survey(old.view)));
  if (!growth) {
    return false;
  }
  const Points& added = growth->added;
  const Eigen::Vector3d tip = old.motion.position.rightCols<1>();
  Mesh rest = old.model.mesh;
  rest.vertices = extended(rest.vertices, added, tip);
  const auto count = static_cast<int>(rest.vertices.cols());
  rest.segments = shapes::chain(count);
  auto fresh = std::make_unique<ModelState>(
      old.model.remade(rest, growth->is_whole || count >= most_vertices), start_at(old.view.frame()));
  std::vector<int> old_nodes(count, old.model.body.node_count() - 1);
  std::iota(old_nodes.begin(), old_nodes.end() - added.cols(), 0);
  fresh->motion.position = extended(old.motion.position, added, tip);
  fresh->motion.velocity = old.motion.velocity(Eigen::indexing::all, old_nodes);
  fresh->posterior.take_over(old.posterior, old_nodes);
  fresh->support.start_at(fresh->motion.position);
  fresh->view.move_to(fresh->motion.position);
  for (shapes::MaterialPoint& point : points_) {
    if (added.size() > 0 && point.is_beyond(old_nodes.back(), rest.radius_m)) {
      point = along_growth(point, fresh->view.in_loop(), added.cols());
    }
  }
  settled_vertices_ = extended(settled_vertices_, added, tip);
  first_vertices_ = extended(first_vertices_, added, tip);
  grasps_ = {};
  secondaries_.forget();
  has_grown_ = true;
  state_ = std::move(fresh);
  forget_history();
  return true;
}

void Loop::serialise_growth(const Archive& archive) {
  archive.hint("has_happened", has_grown_);
  if (!has_grown_) {
    return;
  }
  Mesh rest = state_->model.mesh;
  serialise_mesh(archive / "rest", rest);
  const bool is_whole = archive.kept("is_whole", !state_->model.growth);
  archive.serialise("settled", settled_vertices_);
  archive.serialise("first", first_vertices_);
  if (archive.is_read()) {
    archive.require(state_->model.remade && shapes::is_chain(rest) && rest.vertices.cols() > 3 &&
                        rest.radius_m > 0 && settled_vertices_.cols() == rest.vertices.cols() &&
                        first_vertices_.cols() == rest.vertices.cols(),
                    "rest");
    auto fresh =
        std::make_unique<ModelState>(state_->model.remade(rest, is_whole), start_at(state_->view.frame()));
    state_ = std::move(fresh);
    secondaries_.forget();
    appraiser_->take_over(state_->model, state_->view, state_->motion.position);
    teach_cues();
  }
}

}  // namespace limber::tracking
