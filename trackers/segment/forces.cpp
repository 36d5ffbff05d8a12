#include "trackers/segment/forces.hpp"

#include <numeric>

#include "core/numbers.hpp"
#include "vision/features/edges.hpp"

namespace limber::tracking::segmentation {
namespace {

struct EdgeLevels {
  float noise;   ///< What the flat parts of the image seldom exceed.
  float strong;  ///< Near the strongest, but not set by one hot pixel.
};

EdgeLevels levels_of(const shapes::Field& edges) {
  constexpr int sample_size = 4000;
  const double strongest =
      std::max(Eigen::ArrayXf::Map(edges.values.data(), edges.grid.count()).maxCoeff(), 1e-30F);
  double weights = 1e-30;
  double sum = 1e-30;
  for (const float edge : edges.values) {
    const double weight = square(square(edge * (1 / strongest)));
    weights += weight;
    sum += weight * edge;
  }
  std::vector<float> sample = sample_of(edges, sample_size);
  const auto strong = static_cast<float>(sum / weights);
  return {std::min(3 * quantile(sample, 0.5), strong / 2), strong};
}

}  // namespace

RegionForce::RegionForce(Channels channels) : channels_(std::move(channels)) {
  all_ = sums_over({0, channels_.front().grid.count()});
}

float RegionForce::outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& /*normal*/,
                            float balloon) const {
  float force = balloon;
  for (int i = 0; i < std::ssize(channels_); ++i) {
    force += weights_[i] * (channels_[i].at(point) - between_means_[i]);
  }
  return force;
}

float RegionForce::outwards(int cell, float balloon) const {
  float force = balloon;
  for (int i = 0; i < std::ssize(channels_); ++i) {
    force += weights_[i] * (channels_[i].values[cell] - between_means_[i]);
  }
  return force;
}

void RegionForce::learn(const std::vector<shapes::CellRun>& inside) {
  inside_.setZero();
  for (const shapes::CellRun& run : inside) {
    inside_ += sums_over(run);
  }
  compare_means();
}

void RegionForce::learn_change(const std::vector<int>& gained, const std::vector<int>& lost) {
  for (int i = 0; i < std::ssize(channels_); ++i) {
    const auto add = [&](double sum, int cell) { return sum + channels_[i].values[cell]; };
    inside_[i] += std::accumulate(gained.begin(), gained.end(), 0.0, add) -
                  std::accumulate(lost.begin(), lost.end(), 0.0, add);
  }
  inside_[3] += static_cast<double>(std::ssize(gained) - std::ssize(lost));
  compare_means();
}

Eigen::Vector4d RegionForce::sums_over(const shapes::CellRun& run) const {
  Eigen::Vector4d sums(0, 0, 0, run.end - run.begin);
  for (int i = 0; i < std::ssize(channels_); ++i) {
    sums[i] = std::reduce(channels_[i].values.begin() + run.begin, channels_[i].values.begin() + run.end, 0.0,
                          std::plus<double>());
  }
  return sums;
}

void RegionForce::compare_means() {
  const Eigen::Vector4d outside = all_ - inside_;
  if (inside_[3] == 0 || outside[3] == 0) {
    return;
  }
  const Eigen::Vector3d inner = inside_.head<3>() / inside_[3];
  const Eigen::Vector3d outer = outside.head<3>() / outside[3];
  between_means_ = ((inner + outer) / 2).cast<float>();
  weights_ = (2 * (inner - outer) / std::max((inner - outer).squaredNorm(), 1e-30)).cast<float>();
}

EdgeForce::EdgeForce(shapes::Field edges, double blur_px) : edges_(std::move(edges)), blur_px_(blur_px) {
  const auto [noise, strong] = levels_of(edges_);
  faint_ = std::max(noise, strong / 10);
}

float EdgeForce::outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal, float balloon) const {
  // An edge is as wide as the blur or as the step between cells, whichever is more.
  const float step = std::max((normal.array() * edges_.grid.spacing).matrix().norm(), 1.0F);
  const float ahead = edges_.at(point + step / 2 * normal);
  const float behind = edges_.at(point - step / 2 * normal);
  const float here = (ahead + behind) / 2;
  return 2 * std::max(blur_px_ / step, 1.0F) * (ahead - behind) / (here + faint_) +
         balloon / (1 + square(square(here / (1.5F * faint_))));
}

FlowForce::FlowForce(shapes::Field edges, double blur_px)
    : edges_(std::move(edges)),
      blur_px_(blur_px),
      flow_{shapes::Field(edges_.grid), shapes::Field(edges_.grid)} {
  const auto [noise, strong] = levels_of(edges_);
  for (float& edge : edges_.values) {
    edge = std::max(edge - noise, 0.0F) / (strong - noise);
  }
  std::array<cv::Mat, 2> parts{slice_of(flow_[0]), slice_of(flow_[1])};
  cv::split(vision::gradient_vector_flow(slice_of(edges_)), parts.data());
}

float FlowForce::outwards(const Eigen::Vector3f& point, const Eigen::Vector3f& normal, float balloon) const {
  const Eigen::Vector2f flow(flow_[0].at(point), flow_[1].at(point));
  // On an edge the direction turns round at once, so there the force eases off.
  return flow.dot(normal.head<2>()) / (flow.norm() + edges_.at(point) / (2 * blur_px_) + 1e-5F) + balloon;
}

}  // namespace limber::tracking::segmentation
