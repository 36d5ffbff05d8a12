#include "trackers/estimation/posterior.hpp"

#include <numeric>
#include <random>

#include "core/archive.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/estimation/parameters.hpp"

namespace limber::tracking {
namespace {

using parameters::calibration;
using physics::Ensemble;
constexpr int members = Ensemble::ColsAtCompileTime;

using PointErrors = Eigen::Matrix<float, 3, members, Eigen::RowMajor>;

/// Each entry is 1 or -1, which has the variance of a standard normal and takes one bit.
Ensemble white_noise(Eigen::Index rows, unsigned seed) {
  std::mt19937 random(seed);
  Ensemble noise(rows, members);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const auto bits = static_cast<std::uint32_t>(random());
    for (unsigned member = 0; member < members; ++member) {
      noise(row, member) = static_cast<float>(bits >> member & 1U) * 2 - 1;
    }
  }
  return noise;
}

PointErrors errors_at(const shapes::Stencil& at, const Ensemble& errors) {
  PointErrors sum = PointErrors::Zero();
  for (const auto& [index, weight] : at) {
    sum += static_cast<float>(weight) * errors.middleRows<3>(3 * index);
  }
  return sum;
}

}  // namespace

Posterior::Posterior(const Model& model, double pixel_m)
    : errors_(Ensemble::Zero(3 * model.body.node_count(), members)),
      size_m_(
          std::max({shapes::diagonal_of(model.mesh.vertices), parameters::assessment.least_size_px * pixel_m,
                    model.tolerated_error_m / parameters::assessment.tolerated_sizes})),
      is_solid_(shapes::is_closed(model.mesh)),
      error_factor_(model.error_factor),
      astray_m_(pixel_m / 2) {
  // A layer that is misplaced is so as a whole.
  const Ensemble shared = white_noise(3, 0) / std::sqrt(3.0F);
  for (int node = 0; node < model.first_errors_m.size(); ++node) {
    errors_.middleRows<3>(3 * node) = static_cast<float>(model.first_errors_m[node]) * shared;
  }
}

void Posterior::take_over(const Posterior& old, const std::vector<int>& old_nodes) {
  for (int node = 0; node < std::ssize(old_nodes); ++node) {
    errors_.middleRows<3>(3 * node) = old.errors_.middleRows<3>(3 * old_nodes[node]);
  }
  updates_ = old.updates_;
  inflation_ = old.inflation_;
  lingering_ = old.lingering_;
}

// With the Hessian H = L L', of which M holds the model to its past, a fit keeps the share H^-1 M of an
// earlier error, and adds one of its own whose covariance is H^-1.
void Posterior::update(const Fit& fit) {
  if (fit.is_singular) {
    return;
  }
  const Ensemble next = fit.factor->back_substituted(
      white_noise(errors_.rows(), ++updates_) + fit.factor->forward_substituted(fit.memory->times(errors_)));
  if (next.allFinite()) {
    errors_ = next;
  }
}

void Posterior::widen(const Fit& fit, const Evidence& evidence, Status status, bool is_on_probation,
                      double step_s) {
  constexpr double prior_matches = 10;  // A few residuals say little.
  const std::vector<double>& residuals = fit.residuals;
  const double chi_squared = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(),
                                                prior_matches * calibration.usual_chi_squared) /
                             (static_cast<double>(residuals.size()) + prior_matches);
  lingering_ *= std::exp(-step_s / calibration.memory_s);
  inflation_ = std::max(lingering_, std::sqrt(chi_squared / calibration.usual_chi_squared) +
                                        calibration.per_unexplained * evidence.unexplained +
                                        calibration.per_contradicted * (1 - evidence.agreement) *
                                            std::min(evidence.visible_share, 1.0));
  // In and after a miss the signs are of a fit that a search may yet replace.
  lingering_ = is_on_probation || status != Status::tracked ? lingering_ : inflation_;
  const bool is_lost = status == Status::lost || fit.is_singular;
  astray_m_ =
      status == Status::tracked && !is_lost
          ? 0
          : size_m_ - (size_m_ - std::max(astray_m_, is_lost ? calibration.lost_sizes * size_m_ : 0)) *
                          std::exp(-calibration.unseen_sizes_per_s * step_s);
}

void Posterior::place(const shapes::Mapping& mapping, const Points& nodes,
                      const std::optional<Rival>& rival) {
  const Points vertices = mapping.vertices(nodes);
  if (const Eigen::MatrixXd jacobian = mapping.dense_jacobian(nodes); jacobian.size() > 0) {
    vertex_errors_ = jacobian.cast<float>() * errors_;
  } else {
    vertex_errors_.resize(vertices.size(), members);
    for (int vertex = 0; vertex < vertices.cols(); ++vertex) {
      vertex_errors_.middleRows<3>(3 * vertex) = errors_at(mapping.on_nodes({{vertex, 1}}), errors_);
    }
  }
  to_rival_ = rival ? Points(std::sqrt(rival->probability()) * (mapping.vertices(rival->nodes) - vertices))
                    : Points::Zero(3, vertices.cols());
}

Eigen::Matrix3d Posterior::covariance(const shapes::Stencil& on_vertices) const {
  const Eigen::Matrix<double, 3, members, Eigen::RowMajor> errors =
      errors_at(on_vertices, vertex_errors_).cast<double>();
  const Eigen::Vector3d to_rival = on_vertices.of(to_rival_);
  return square(error_factor_ * inflation_) / members * errors.lazyProduct(errors.transpose()) +
         to_rival * to_rival.transpose() + square(astray_m_) / 3 * Eigen::Matrix3d::Identity();
}

double Posterior::deviation_m(int vertex) const {
  return std::sqrt(vertex_errors_.middleRows<3>(3 * vertex).squaredNorm() / members);
}

Spread Posterior::spread() const {
  std::vector<double> all_m(to_rival_.cols());
  for (int vertex = 0; vertex < std::ssize(all_m); ++vertex) {
    all_m[vertex] = deviation_m(vertex);
  }
  return {quantile(all_m, 0.5), quantile(all_m, 0.9)};
}

double Posterior::relative_error(const std::vector<Visibility>& visibilities) const {
  Mean error_m;
  for (int vertex = 0; vertex < std::ssize(visibilities); ++vertex) {
    if (!is_solid_ || visibilities[vertex] != Visibility::hidden) {
      error_m.add(std::hypot(error_factor_ * inflation_ * deviation_m(vertex), to_rival_.col(vertex).norm()));
    }
  }
  return error_m.value() / size_m_;
}

void Posterior::serialise(const Archive& archive) {
  Eigen::MatrixXf errors = errors_;
  archive.hint("errors", errors);
  errors_ = errors;
  archive.hint("updates", updates_);
  archive.hint("inflation", inflation_);
  archive.hint("lingering", lingering_);
  archive.hint("astray_m", astray_m_);
}

}  // namespace limber::tracking
