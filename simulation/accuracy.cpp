#include "simulation/accuracy.hpp"

#include <algorithm>

namespace limber::simulation {

Accuracy::Accuracy(const Truth& first) {
  constexpr double least_spacing_m = 0.03;
  for (int vertex = 0; vertex < first.vertices.cols(); ++vertex) {
    const Eigen::Vector3d start = first.vertices.col(vertex);
    const auto is_near = [&](const Eigen::Vector3d& other) {
      return (other - start).norm() < least_spacing_m;
    };
    if (first.visible[vertex] && std::ranges::none_of(starts_, is_near)) {
      vertices_.push_back(vertex);
      starts_.push_back(start);
    }
  }
}

std::vector<Query> Accuracy::queries() const {
  return {starts_.begin(), starts_.end()};
}

std::vector<TrackedPoint> Accuracy::landmarks(const SimulatedFrame& simulated) const {
  std::vector<TrackedPoint> points;
  for (const int vertex : vertices_) {
    const Eigen::Vector3d position = simulated.truth.vertices.col(vertex);
    points.push_back({position, simulated.frame.camera.project(position), simulated.truth.visible[vertex]});
  }
  return points;
}

void Accuracy::add(const std::vector<TrackedPoint>& truth, const std::vector<TrackedPoint>& tracked) {
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    const double distance_m = (tracked.at(i).position - truth.at(i).position).norm();
    error_m_.add(distance_m);
    if (!truth[i].visible) {
      hidden_error_m_.add(distance_m);
    }
    standing_still_m_.add((starts_[i] - truth[i].position).norm());
  }
}

}  // namespace limber::simulation
