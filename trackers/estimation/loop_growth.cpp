// The members of Loop that let a model grow as more of its object comes into view.

#include <numeric>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"
#include "trackers/estimation/loop.hpp"
#include "trackers/state/values.hpp"

namespace limber::tracking {
namespace {

constexpr int no_root = -1;

/// For each vertex, the one of the first `old_count` that the fewest links lead to.
std::vector<int> roots_of(const Mesh& mesh, Eigen::Index old_count) {
  const auto neighbours = shapes::neighbours_of(mesh.vertices.cols(), shapes::links_of(mesh));
  std::vector<int> reached(old_count);
  std::iota(reached.begin(), reached.end(), 0);
  std::vector<int> roots = reached;
  roots.resize(neighbours.size(), no_root);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const int other : neighbours[reached[next]]) {
      if (roots[other] == no_root) {
        roots[other] = roots[reached[next]];
        reached.push_back(other);
      }
    }
  }
  return roots;
}

bool is_grown_from(const Mesh& mesh, const Mesh& first) {
  const auto neighbours = shapes::neighbours_of(mesh.vertices.cols(), shapes::links_of(mesh));
  return neighbours.size() > 3 && std::ranges::none_of(neighbours, &std::vector<int>::empty) &&
         (first.triangles.empty() ? shapes::is_chain(mesh) && mesh.radius_m > 0 : mesh.segments.empty());
}

int node_of(int vertex, const Model& model) {
  return model.body.skin[vertex].begin()->index;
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

/// A point that lay off a surface was on the part that has now shown, if that lay nearer to it at first.
void rebind_by_first_place(shapes::MaterialPoint& point, const Mesh& first) {
  point.follow(first);
  point = {point.anchor().of(first.vertices) + point.offset(), first};
}

}  // namespace

bool Loop::grow(const FitQuality& quality) {
  ModelState& old = *state_;
  const std::optional<Growth> growth = old.model.growth && quality.status == Status::tracked && !rival_
                                           ? old.model.growth(old.model.mesh, old.view, *sensor_)
                                           : std::nullopt;
  if (!growth) {
    return false;
  }
  const auto& [rest, added, is_whole] = *growth;
  auto fresh = std::make_unique<ModelState>(old.model.remade(rest, is_whole), start_at(old.view.frame()));
  const Points& before = old.view.in_loop().vertices;
  Points now(3, rest.vertices.cols());
  now << before, added;
  const std::vector<int> roots = roots_of(rest, before.cols());
  Mesh first = rest;
  std::vector<int> old_nodes(roots.size());
  for (int vertex = 0; vertex < now.cols(); ++vertex) {
    // A new vertex has come along with its root. One with none has lain where it is.
    const int root = roots[vertex];
    const int like = root == no_root ? shapes::nearest_column(before, now.col(vertex)) : root;
    const double share = root == no_root ? 0 : 1;
    const int node = node_of(vertex, fresh->model);
    old_nodes[node] = node_of(like, old.model);
    fresh->motion.position.col(node) = now.col(vertex);
    fresh->motion.velocity.col(node) = share * old.motion.velocity.col(old_nodes[node]);
    first.vertices.col(vertex) = now.col(vertex) + share * (settled_vertices_.col(like) - before.col(like));
  }
  fresh->posterior.take_over(old.posterior, old_nodes);
  fresh->support.start_at(fresh->motion.position);
  if (old.view.is_sheet()) {
    fresh->support.take_over(old.support, old_nodes);
  }
  fresh->view.move_to(now);
  for (std::size_t cue = 0; cue < old.model.cues.size(); ++cue) {
    fresh->model.cues[cue]->take_over(*old.model.cues[cue]);
  }
  const double noise_m = old.view.frame().depth_noise_m(old.view.distance_m());
  for (shapes::MaterialPoint& point : points_) {
    if (rest.segments.empty() && point.offset().norm() > 2 * noise_m) {
      rebind_by_first_place(point, first);
    } else if (!rest.segments.empty() && added.size() > 0 &&
               point.is_beyond(static_cast<int>(before.cols()) - 1, rest.radius_m)) {
      point = along_growth(point, fresh->view.in_loop(), added.cols());
    }
  }
  settled_vertices_ = first.vertices;
  first_vertices_ = sensor_->to_loop().inverse() * rest.vertices;
  grasps_.reconsider(physics::moved(sensor_->to_loop(), grippers_), fresh->view.in_loop(),
                     static_cast<int>(old.model.mesh.segments.size() + old.model.mesh.triangles.size()));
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
    archive.require(state_->model.remade && is_grown_from(rest, state_->model.mesh) &&
                        settled_vertices_.cols() == rest.vertices.cols() &&
                        first_vertices_.cols() == rest.vertices.cols(),
                    "rest");
    auto fresh =
        std::make_unique<ModelState>(state_->model.remade(rest, is_whole), start_at(state_->view.frame()));
    state_ = std::move(fresh);
    state_->view.move_to(settled_vertices_);
    secondaries_.forget();
    teach_cues();
    state_->view.move_to(rest.vertices);
    appraiser_->take_over(state_->model, state_->view, state_->motion.position);
  }
}

}  // namespace limber::tracking
