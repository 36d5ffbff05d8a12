#include "shapes/mapping/wrinkles.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/dense.hpp"

namespace limber::shapes {
namespace {

Eigen::Matrix3d axes_of(const Triangle& triangle, const Points& vertices) {
  const Eigen::Vector3d along = span_of({triangle[0], triangle[1]}, vertices).normalized();
  const Eigen::Vector3d normal = area_vector(triangle, vertices).normalized();
  return (Eigen::Matrix3d() << along, normal.cross(along), normal).finished();
}

bool is_pose_of(const Mesh& mesh, const Mesh& first) {
  return is_whole(mesh) && !mesh.triangles.empty() && mesh.triangles == first.triangles &&
         mesh.vertices.cols() == first.vertices.cols();
}

void check_examples(const std::vector<Mesh>& coarse, const std::vector<Mesh>& fine) {
  if (coarse.size() != fine.size() || fine.size() < 2 || fine.size() > Wrinkles::most_examples) {
    throw InputError(
        fmt::format("there are {} coarse and {} fine meshes: give the same 2 to {} poses of both",
                    coarse.size(), fine.size(), Wrinkles::most_examples));
  }
  for (std::size_t example = 0; example < fine.size(); ++example) {
    if (!is_pose_of(coarse[example], coarse.front()) || !is_pose_of(fine[example], fine.front())) {
      throw InputError(
          fmt::format("example {} lacks the triangles of the first: give poses of one mesh", example + 1));
    }
  }
  if (coarse.front().vertices.cols() >
      std::min(Wrinkles::most_coarse_vertices, fine.front().vertices.cols())) {
    throw InputError(
        fmt::format("the coarse mesh has more vertices than the fine one, or than {}: give a coarser one",
                    Wrinkles::most_coarse_vertices));
  }
}

}  // namespace

Wrinkles::Wrinkles(const std::vector<Mesh>& coarse, const std::vector<Mesh>& fine) {
  check_examples(coarse, fine);
  rest_ = coarse.front();
  fine_ = fine.front();
  edges_ = edges_of(rest_.triangles);
  const double edge_m = mean_length(links_of(rest_), rest_.vertices);
  for (const auto& vertex : fine_.vertices.colwise()) {
    places_.push_back(closest_on_mesh(vertex, rest_));
    if (!((places_.back().at.of(rest_.vertices) - vertex).norm() < edge_m / 2)) {
      throw InputError(
          "the first fine mesh does not lie on the first coarse one: give one cloth, in one unit and place");
    }
  }
  const auto count = std::ssize(fine);
  const auto edge_count = std::ssize(edges_);
  features_.resize(2 * edge_count, count);
  for (int example = 0; example < count; ++example) {
    const Points& base = coarse[example].vertices;
    features_.col(example) = features_of(base);
    Points& detail = details_.emplace_back(fine[example].vertices);
    for (int vertex = 0; vertex < detail.cols(); ++vertex) {
      const auto& [triangle, at] = places_[vertex];
      detail.col(vertex) =
          axes_of(rest_.triangles[triangle], base).transpose() * (detail.col(vertex) - at.of(base));
    }
  }
  // Strains and angles count alike, by how much they vary among the examples.
  const Eigen::VectorXd variances =
      (features_.colwise() - features_.rowwise().mean()).rowwise().squaredNorm();
  scales_.resize(2 * edge_count);
  scales_.head(edge_count).setConstant(1 / std::sqrt(variances.head(edge_count).mean() + 1e-8));
  scales_.tail(edge_count).setConstant(1 / std::sqrt(variances.tail(edge_count).mean() + 1e-4));
  features_ = scales_.asDiagonal() * features_;

  neighbourhoods_.resize(rest_.vertices.cols());
  for (int edge = 0; edge < edge_count; ++edge) {
    const auto& [ends, wings, triangles] = edges_[edge];
    for (const int vertex : {ends[0], ends[1], wings[0], wings[1]}) {
      if (vertex >= 0) {
        neighbourhoods_[vertex].rows.insert(neighbourhoods_[vertex].rows.end(),
                                            {edge, edge + static_cast<int>(edge_count)});
      }
    }
  }
  constexpr double noise = 0.01;  // The share of the detail's variance that the coarse mesh cannot tell.
  for (Neighbourhood& near : neighbourhoods_) {
    const Eigen::MatrixXd own = features_(near.rows, Eigen::indexing::all);
    near.squared_width = 4 * (own.colwise() - own.rowwise().mean()).colwise().squaredNorm().mean() + 1e-12;
    Eigen::MatrixXd kernel = noise * Eigen::MatrixXd::Identity(count, count);
    for (int example = 0; example < count; ++example) {
      kernel.col(example) += likeness(near, features_.col(example));
    }
    near.inverse_kernel = solve_positive(kernel, Eigen::MatrixXd::Identity(count, count));
  }
}

Eigen::VectorXd Wrinkles::features_of(const Points& coarse) const {
  const auto count = std::ssize(edges_);
  Eigen::VectorXd features = Eigen::VectorXd::Zero(2 * count);
  for (int index = 0; index < count; ++index) {
    const Edge& edge = edges_[index];
    const Eigen::Vector3d span = span_of(edge.ends, coarse);
    features[index] = span.norm() / std::max(span_of(edge.ends, rest_.vertices).norm(), 1e-12) - 1;
    if (!edge.on_border()) {
      const Eigen::Vector3d one = area_vector(rest_.triangles[edge.triangles[0]], coarse);
      const Eigen::Vector3d other = area_vector(rest_.triangles[edge.triangles[1]], coarse);
      features[count + index] = std::atan2(one.cross(other).dot(span.normalized()), one.dot(other));
    }
  }
  return features;
}

Eigen::VectorXd Wrinkles::likeness(const Neighbourhood& near, const Eigen::VectorXd& features) const {
  const Eigen::MatrixXd differences =
      features_(near.rows, Eigen::indexing::all).colwise() - Eigen::VectorXd(features(near.rows));
  return (-differences.colwise().squaredNorm() / near.squared_width).array().exp();
}

/// Far from all examples the weights fade, and leave the coarse surface.
Mesh Wrinkles::on(const Mesh& coarse) const {
  if (!is_pose_of(coarse, rest_)) {
    throw InputError("it is not the coarse mesh that the wrinkles were learned for: give a pose of that");
  }
  const Eigen::VectorXd features = scales_.cwiseProduct(features_of(coarse.vertices));
  std::vector<Eigen::VectorXd> weights(neighbourhoods_.size());
  std::ranges::transform(neighbourhoods_, weights.begin(), [&](const Neighbourhood& near) -> Eigen::VectorXd {
    return near.inverse_kernel * likeness(near, features);
  });
  Mesh detailed = fine_;
  for (int vertex = 0; vertex < detailed.vertices.cols(); ++vertex) {
    const auto& [triangle, at] = places_[vertex];
    Eigen::Vector3d detail = Eigen::Vector3d::Zero();
    for (const auto& [corner, share] : at) {
      for (int example = 0; example < std::ssize(details_); ++example) {
        detail += share * weights[corner][example] * details_[example].col(vertex);
      }
    }
    detailed.vertices.col(vertex) =
        at.of(coarse.vertices) + axes_of(rest_.triangles[triangle], coarse.vertices) * detail;
  }
  return detailed;
}

}  // namespace limber::shapes
