#include "trackers/estimation/disturbance_observer.hpp"

#include "core/archive.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

constexpr double most_borne = 4;  // A node in a hand also bears what hangs from it.

}  // namespace

DisturbanceObserver::DisturbanceObserver(const physics::Body& body, physics::Environment environment,
                                         const vision::Observation& first)
    : environment_(body.skin.empty() ? physics::Environment() : std::move(environment)),
      resting_height_m_(body.thickness_m / 2 + 2 * first.depth_noise_m(body.rest.vertices.row(2).mean())),
      links_(shapes::links_of(body.rest)),
      skin_(links_.empty() ? std::vector<shapes::Stencil>() : body.skin),
      borne_(body.node_count()) {
  start_at(body.rest.vertices);
}

void DisturbanceObserver::start_at(const Points& nodes) {
  for (int node = 0; node < borne_.size(); ++node) {
    borne_[node] = is_on_table(nodes.col(node)) ? 0 : 1;
  }
  hooks_.clear();
}

bool DisturbanceObserver::is_on_table(const Eigen::Vector3d& node) const {
  return environment_.table && environment_.table->height_of(node) < resting_height_m_;
}

void DisturbanceObserver::apply_to(physics::Motion& motion) const {
  motion.support = -environment_.gravity * borne_.transpose();
  motion.hooks = hooks_;
}

void DisturbanceObserver::learn(const Points& nodes, const Points& pull,
                                const std::vector<Visibility>& visibilities, double step_s) {
  constexpr double gain = 0.3;
  constexpr double fading_in_air_s = 1.0;
  constexpr double fading_on_table_s = 0.05;
  for (int node = 0; node < borne_.size(); ++node) {
    const double lift =
        -pull.col(node).dot(environment_.gravity) / (environment_.scale * square(physics::standard_gravity));
    const double fading_s = is_on_table(nodes.col(node)) ? fading_on_table_s : fading_in_air_s;
    borne_[node] = std::clamp(borne_[node] * std::exp(-step_s / fading_s) + gain * lift, 0.0, most_borne);
  }

  std::vector<bool> is_peak(nodes.cols(), !links_.empty() && !environment_.gravity.isZero());
  for (const Segment& link : links_) {
    is_peak[link[shapes::span_of(link, nodes).dot(environment_.gravity) > 0 ? 1 : 0]] = false;
  }
  hooks_.clear();
  for (std::size_t vertex = 0; vertex < skin_.size(); ++vertex) {
    const int node = skin_[vertex].begin()->index;
    if (is_peak[node] && visibilities[vertex] == Visibility::hidden && !is_on_table(nodes.col(node))) {
      hooks_.push_back(node);
    }
  }
}

void DisturbanceObserver::serialise(const Archive& archive) {
  archive.hint("borne", borne_);
  archive.serialise("hooks", hooks_);
  archive.require(std::ranges::all_of(hooks_, [&](int node) { return node >= 0 && node < borne_.size(); }),
                  "hooks");
}

}  // namespace limber::tracking
