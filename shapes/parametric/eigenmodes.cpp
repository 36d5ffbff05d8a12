#include "shapes/parametric/eigenmodes.hpp"

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"

namespace limber::shapes {
namespace {

/// Centred, with a root mean square radius of 1.
Points normalised(Points points) {
  points.colwise() -= Eigen::Vector3d(points.rowwise().mean());
  return points / std::sqrt(points.colwise().squaredNorm().mean());
}

Points aligned(const Points& points, const Points& targets, int dimensions) {
  return mapped(similarity(points, targets, dimensions), points);
}

/// Every `stride`th point of a loop, from `first` on.
Points every(const Points& loop, int stride, Eigen::Index first) {
  Points chosen(3, loop.cols() / stride);
  for (Eigen::Index index = 0; index < chosen.cols(); ++index) {
    chosen.col(index) = loop.col((first + stride * index) % loop.cols());
  }
  return chosen;
}

/// Where to start a finely sampled loop so that it is most like `mean`. Of two starts that fit alike, as on
/// an ellipse, it takes the one that turns less.
Eigen::Index best_start(const Points& fine, const Points& mean, int stride) {
  constexpr double cost_per_turn = 0.1;
  Eigen::VectorXd costs(fine.cols());
  for (Eigen::Index first = 0; first < fine.cols(); ++first) {
    const Points points = every(fine, stride, first);
    const Eigen::Affine3d map = similarity(points, mean, 2);
    const double misfit = (mapped(map, points) - mean).colwise().squaredNorm().mean();
    costs[first] = (misfit + 0.01) * (1 + cost_per_turn * std::abs(std::atan2(map(1, 0), map(0, 0))));
  }
  Eigen::Index best = 0;
  costs.minCoeff(&best);
  return best;
}

/// The points of a finely sampled loop that are most like those of `mean` in place and direction, in order,
/// by dynamic programming. Each may slide some way from where even spacing would put it.
Points slid_along(const Points& fine, const Points& mean, int stride) {
  constexpr double direction_weight = 0.1;
  constexpr double unevenness_weight = 0.01;
  const int slack = 8 * stride;
  const Eigen::Index count = mean.cols();
  const Eigen::Index first = best_start(fine, mean, stride);
  const Points moved = mapped(similarity(every(fine, stride, first), mean, 2), fine);
  const Points normals = loop_normals(moved);
  const Points mean_normals = loop_normals(mean);
  const auto place = [&](Eigen::Index index, int slide) {
    return (first + stride * index + slide - slack + fine.cols()) % fine.cols();
  };

  // Going round three times, and keeping the middle one, closes the path.
  Eigen::MatrixXd costs = Eigen::MatrixXd::Zero(2 * slack + 1, 3 * count);
  Eigen::MatrixXi sources = Eigen::MatrixXi::Zero(costs.rows(), costs.cols());
  for (Eigen::Index step = 1; step < costs.cols(); ++step) {
    for (int slide = 0; slide < costs.rows(); ++slide) {
      double least = std::numeric_limits<double>::infinity();
      for (int before = std::max(slide - stride, 0); before < std::min(slide + stride, 2 * slack + 1);
           ++before) {
        const double cost = costs(before, step - 1) + unevenness_weight * square(slide - before);
        sources(slide, step) = cost < least ? before : sources(slide, step);
        least = std::min(least, cost);
      }
      const Eigen::Index at = place(step % count, slide);
      costs(slide, step) =
          least + (moved.col(at) - mean.col(step % count)).squaredNorm() +
          direction_weight * (normals.col(at) - mean_normals.col(step % count)).squaredNorm();
    }
  }
  Points chosen(3, count);
  int slide = 0;
  costs.rightCols<1>().minCoeff(&slide);
  for (Eigen::Index step = costs.cols() - 1; step >= count; slide = sources(slide, step--)) {
    chosen.col(step % count) = fine.col(place(step % count, slide));
  }
  return chosen;
}

/// Smooth ways for the points to stray, from a Gaussian kernel on their distances, along the outline if there
/// is one.
Eigen::MatrixXd smooth_basis(const Mesh& mean) {
  constexpr double reach = 0.35;
  constexpr int most_modes = 24;
  const Eigen::Index count = mean.vertices.cols();
  const Eigen::VectorXd along =
      distances_along((Points(3, count + 1) << mean.vertices, mean.vertices.col(0)).finished());
  Eigen::MatrixXd kernel(count, count);
  for (Eigen::Index row = 0; row < count; ++row) {
    for (Eigen::Index column = 0; column < count; ++column) {
      const double arc = std::abs(along[row] - along[column]);
      const double distance = mean.segments.empty()
                                  ? (mean.vertices.col(row) - mean.vertices.col(column)).norm()
                                  : std::min(arc, along[count] - arc);
      kernel(row, column) = std::exp(-square(distance / reach) / 2);
    }
  }
  return leading_modes(kernel, 0.99, most_modes);
}

}  // namespace

Eigen::Affine3d similarity(const Points& points, const Points& targets, int dimensions) {
  const Points from = points.colwise() - points.rowwise().mean();
  const Eigen::Matrix3d moments =
      (targets.colwise() - targets.rowwise().mean()).lazyProduct(from.transpose());
  const Eigen::Matrix3d rotation =
      dimensions == 3 ? nearest_rotation(moments)
                      : rotation_by({0, 0, std::atan2(moments(1, 0) - moments(0, 1), moments.trace())});
  Eigen::Affine3d map = Eigen::Affine3d::Identity();
  map.linear() = rotation * rotation.cwiseProduct(moments).sum() / from.squaredNorm();
  map.translation() = targets.rowwise().mean() - map.linear() * points.rowwise().mean();
  return map;
}

LearnedShape learn_modes(std::vector<Points> examples, int dimensions) {
  constexpr int rounds = 10;
  constexpr double kept_share = 0.99;
  constexpr int most_modes = 30;
  constexpr std::size_t most_outlines = 100;
  Points upright = Points::Zero(3, examples.front().cols());
  for (Points& example : examples) {
    example = normalised(example);
    upright += example;
  }
  Points mean = examples.front();
  Eigen::MatrixXd deviations(mean.size(), examples.size());
  for (int round = 0; round < rounds; ++round) {
    if (round == 1 && !upright.isZero(1e-6)) {
      mean = normalised(aligned(mean, upright, dimensions));
    }
    for (Eigen::Index index = 0; index < deviations.cols(); ++index) {
      // In the plane tangent to the mean, a change of shape is no change of size.
      const Eigen::VectorXd example = flat(aligned(examples[index], mean, dimensions));
      deviations.col(index) =
          example * mean.squaredNorm() / std::max(example.dot(flat(mean)), 0.1 * mean.squaredNorm());
    }
    const Eigen::VectorXd centre = deviations.rowwise().mean();
    deviations.colwise() -= centre;
    mean = normalised(Points::Map(centre.data(), 3, mean.cols()));
  }

  LearnedShape learned;
  learned.dimensions = dimensions;
  learned.mean.vertices = mean;
  learned.modes = principal_components(deviations, kept_share, most_modes);
  const double left =
      deviations.squaredNorm() / static_cast<double>(deviations.cols() - 1) - learned.modes.squaredNorm();
  learned.residual = std::sqrt(std::max(left, 0.0) / static_cast<double>(dimensions * mean.cols()));
  const std::size_t outlines = dimensions == 2 ? std::min(examples.size(), most_outlines) : 0;
  for (std::size_t index = 0; index < outlines; ++index) {
    learned.outlines.push_back(aligned(examples[index * examples.size() / outlines], mean, 2));
  }
  return learned;
}

std::vector<Points> corresponding_points(const std::vector<Points>& loops) {
  constexpr int count = 100;
  constexpr int fineness = 4;
  constexpr int rounds = 3;
  std::vector<Points> points(loops.size());
  Points mean = normalised(even_loop(loops.front(), count));
  for (int round = 0; round < rounds; ++round) {
    Points sum = Points::Zero(3, count);
    for (std::size_t index = 0; index < loops.size(); ++index) {
      points[index] = slid_along(even_loop(loops[index], fineness * count), mean, fineness);
      sum += aligned(points[index], mean, 2);
    }
    mean = normalised(even_loop(sum, count));
  }
  return points;
}

SharedShape eigenmodes_of(const LearnedShape& learned) {
  constexpr double unforeseen = 0.01;
  std::vector<Parameter> parameters;
  parameters.reserve(learned.modes.cols() + 1);
  for (Eigen::Index mode = 0; mode < learned.modes.cols(); ++mode) {
    parameters.push_back({fmt::format("mode{}", mode + 1), 0, 1});
  }
  Eigen::MatrixXd modes = learned.modes;
  if (learned.dimensions == 2) {
    const Eigen::MatrixXd details = (learned.residual + unforeseen) * modes_of(smooth_basis(learned.mean), 2);
    modes.conservativeResize(Eigen::NoChange, modes.cols() + details.cols());
    modes.rightCols(details.cols()) = details;
    parameters.resize(modes.cols(), {"", 0, 1});
  }
  return std::make_shared<LinearShape>(learned.mean, modes, parameters);
}

}  // namespace limber::shapes
