#include "physics/models/model_spec.hpp"

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

/// As `StiffRegion::place` has them.
Points material_places(const Discretisation& discretisation) {
  const Points& nodes = discretisation.nodes.vertices;
  Points places = Points::Zero(3, nodes.cols());
  if (discretisation.dimension == 1) {
    for (const Segment& segment : discretisation.nodes.segments) {
      places(0, segment[1]) = places(0, segment[0]) + shapes::span_of(segment, nodes).norm();
    }
    return places / places.maxCoeff();
  }
  places = nodes.colwise() - Eigen::Vector3d(nodes.rowwise().minCoeff());
  // A flat cloth's box has next to no height, which must not count for as much as its length.
  const Eigen::Vector3d sides = places.rowwise().maxCoeff().cwiseMax(0.1 * places.maxCoeff());
  return sides.cwiseInverse().asDiagonal() * places;
}

}  // namespace

Eigen::MatrixXd region_shares(const Discretisation& discretisation, const std::vector<StiffRegion>& regions) {
  const Points places = material_places(discretisation);
  Eigen::MatrixXd shares(places.cols(), regions.size());
  for (int region = 0; region < shares.cols(); ++region) {
    const Eigen::Vector3d& place = regions[region].place;
    const Eigen::Vector3d is_bounded = (place.array() >= 0).cast<double>();
    const Eigen::ArrayXd distances =
        (is_bounded.asDiagonal() * (places.colwise() - place)).colwise().squaredNorm();
    shares.col(region) = (distances + 1e-9).cube().inverse();  // Shepard's weights.
  }
  return shares.array().colwise() / shares.rowwise().sum().array();
}

std::vector<StiffRegion> even_regions(const Discretisation& discretisation, int count) {
  const Points places = material_places(discretisation);
  std::vector<StiffRegion> regions;
  Eigen::RowVectorXd distances =
      (places.colwise() - Eigen::Vector3d(places.rowwise().mean())).colwise().norm();
  while (std::ssize(regions) < count) {
    int farthest = 0;
    distances.maxCoeff(&farthest);
    const Eigen::RowVectorXd from_new = (places.colwise() - places.col(farthest)).colwise().norm();
    distances = regions.empty() ? from_new : distances.cwiseMin(from_new);
    regions.push_back({places.col(farthest)});
  }
  // Lloyd's iteration draws them from the corners to the middles of their parts.
  for (int round = 0; round < 20; ++round) {
    const Eigen::MatrixXd weights =
        discretisation.measures.asDiagonal() * region_shares(discretisation, regions);
    for (int region = 0; region < count; ++region) {
      regions[region].place = places * weights.col(region) / weights.col(region).sum();
    }
  }
  std::ranges::sort(regions, {}, [](const StiffRegion& region) { return region.place.x(); });
  return regions;
}

ModelSpec::ModelSpec(const Discretisation& discretisation, const Points& relaxed, const Material& material)
    : discretisation(discretisation),
      material(material),

      rest(discretisation.nodes),
      elasticity{material.stiffness, material.poisson_ratio, material.stiffening},
      log_factors(Eigen::VectorXd::Zero(relaxed.cols())) {
  rest.vertices = relaxed;
  simplices = simplices_of(rest, discretisation.fill);
  const Eigen::MatrixXd shares = region_shares(discretisation, material.regions);
  for (int region = 0; region < shares.cols(); ++region) {
    log_factors += std::log(material.regions[region].factor) * shares.col(region);
  }
}

double ModelSpec::factor(std::span<const int> nodes) const {
  double sum = 0;
  for (const int node : nodes) {
    sum += log_factors[node];
  }
  return std::exp(sum / static_cast<double>(nodes.size()));
}

double ModelSpec::factor(const shapes::Stencil& nodes) const {
  std::vector<int> indices(nodes.size());
  std::ranges::transform(nodes, indices.begin(), &shapes::Stencil::Term::index);
  return factor(indices);
}

std::vector<Simplex> ModelSpec::weighted_simplices() const {
  std::vector<Simplex> weighted = simplices;
  for (Simplex& simplex : weighted) {
    simplex.measure *= factor(simplex.corners());
  }
  return weighted;
}

Body ModelSpec::bare_body() const {
  Body body;
  body.rest = rest;
  body.mass_kg = material.density * discretisation.measures;
  body.couplings = edges_of(simplices);
  body.skin = discretisation.skin;
  body.damping_s = material.damping_s;
  body.thickness_m = discretisation.dimension == 3 ? 0
                     : rest.radius_m > 0           ? 2 * rest.radius_m
                                                   : material.thickness_m;
  return body;
}

}  // namespace limber::physics
