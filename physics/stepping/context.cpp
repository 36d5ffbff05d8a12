#include "physics/stepping/context.hpp"

#include <limber/error.hpp>

#include "core/numbers.hpp"
#include "physics/stepping/motion_model.hpp"
#include "shapes/mapping/mapping.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::physics {
namespace {

using Eigen::Vector3d;

/// Calls `visit` with the centres of the pieces of an element that is cut into `cuts` along each side.
template <typename Visit>
void for_each_piece(const Simplex& element, int cuts, Visit visit) {
  const auto& [a, b, c, unused] = element.nodes;
  for (int i = 0; i < cuts; ++i) {
    if (element.dimension == 1) {
      visit(shapes::point_on(Segment{a, b}, (i + 0.5) / cuts));
    }
    for (int j = 0; element.dimension == 2 && j < 2 * (cuts - i) - 1; ++j) {
      const int column = j / 2;
      const double third = (1 + j % 2) / 3.0;
      const double u = (i + third) / cuts;
      const double v = (column + third) / cuts;
      visit(shapes::point_on(Triangle{a, b, c}, {1 - u - v, u, v}));
    }
  }
}

std::vector<Spring> pins_within(const Obstacle& region, const Discretisation& discretisation,
                                const Eigen::VectorXd& shares, double stiffness) {
  const Points& nodes = discretisation.nodes.vertices;
  std::vector<Spring> pins;
  const auto pin_if_within = [&](const shapes::Stencil& point) {
    if (region.holds(point.of(nodes), 1e-6 * discretisation.spacing_m)) {
      pins.push_back({point, point.of(nodes), in_all_directions(stiffness)});
    }
  };
  for (int node = 0; node < nodes.cols(); ++node) {
    pin_if_within({{node, 1}});
  }
  for (int vertex = 0; vertex < shares.size(); ++vertex) {
    if (const shapes::Stencil& point = discretisation.skin[vertex]; shares[vertex] > 0 && point.size() > 1) {
      pin_if_within(point);
    }
  }
  if (pins.empty()) {
    throw InputError("a pinned region holds no part of the object: move it, or make it larger");
  }
  return pins;
}

}  // namespace

SimulationContext::SimulationContext(const Setup& setup, const Discretisation& discretisation,
                                     const Material& material)
    : shape(setup.shape),
      material(material),
      dimension(discretisation.dimension),
      spacing_m(discretisation.spacing_m),
      size_m(std::max(shapes::diagonal_of(shape.vertices), spacing_m)),
      gravity(setup.world.gravity),
      wind(setup.world.wind) {
  body.skin = discretisation.skin;
  shape.tetrahedra.clear();
  elements = simplices_of(shape);
  shares = node_measures(elements, shape.vertices.cols());
  const double extent = shares.sum();
  shares /= extent;
  std::ranges::for_each(elements, [&](Simplex& element) { element.measure /= extent; });
  clearance_m = dimension == 3 ? 0 : shape.radius_m > 0 ? shape.radius_m : material.thickness_m / 2;

  // Holds and contacts are springs that give little, under the body's weight or the forces that strain it.
  const double weight_n = standard_gravity * material.density * discretisation.measures.sum();
  const double of_a_node = material.stiffness * std::pow(spacing_m, dimension - 2);
  const double outer_nodes = extent / std::pow(spacing_m, std::min(dimension, 2));
  pin_stiffness = 100 * of_a_node + weight_n / (1e-5 * size_m);
  contact_stiffness =
      std::min((dimension == 3 ? 20 : 0.02) * of_a_node * outer_nodes, weight_n / (1e-7 * size_m)) +
      weight_n / (1e-4 * size_m);
  broad_softening = dimension == 3 ? 1 : 0.1;

  std::vector<Spring> springs;
  for (const Volume& region : setup.world.pinned) {
    std::ranges::copy(pins_within(Obstacle(region), discretisation, shares, pin_stiffness),
                      std::back_inserter(springs));
  }
  for (const auto& [point, anchor, stiffness] : setup.world.tethers) {
    if (!(stiffness > 0) || !std::isfinite(stiffness + point.sum() + anchor.sum())) {
      throw InputError("a tether has no stiffness or no place: give it a positive stiffness, in N/m");
    }
    springs.push_back({shapes::through(body.skin, shapes::closest_on_mesh(point, shape).at), anchor,
                       in_all_directions(stiffness)});
  }
  fixings = Springs(std::move(springs));

  for (const Volume& volume : setup.world.obstacles) {
    const Obstacle& obstacle = obstacles.emplace_back(volume);
    Eigen::VectorXd& depths = sunk.emplace_back(Eigen::VectorXd::Zero(shape.vertices.cols()));
    for (int vertex = 0; vertex < depths.size(); ++vertex) {
      if (const auto gap = obstacle.gap(shape.vertices.col(vertex), size_m)) {
        depths[vertex] = std::clamp(clearance_m - gap->distance_m, 0.0, most_sunk * size_m);
      }
    }
  }
  sink_m = weight_n * gravity.norm() / standard_gravity / contact_stiffness;
  contact_tolerance_m = dimension == 3 ? 5 * weight_n / contact_stiffness : HUGE_VAL;
}

double SimulationContext::contact_damping_s(const Obstacle& obstacle) const {
  return dimension == 3 ? 0
                        : 2 * std::sqrt(body.mass_kg.sum() / contact_stiffness /
                                        (obstacle.is_plane() ? broad_softening : 1));
}

Springs SimulationContext::on_nodes(std::vector<Spring> on_vertices) const {
  for (Spring& spring : on_vertices) {
    spring.at = shapes::through(body.skin, spring.at);
  }
  return Springs(std::move(on_vertices));
}

std::vector<Contact> SimulationContext::contacts_with(const Obstacle& obstacle, const Eigen::VectorXd& sunk_m,
                                                      const Passage& passage) const {
  constexpr int most_cuts = 12;
  const double softening = obstacle.is_plane() ? broad_softening : 1;
  const double reach_m = clearance_m + sink_m / softening + passage.reach_m;
  std::vector<Contact> contacts;
  const auto consider = [&](const shapes::Stencil& point, double share) {
    const Vector3d after = point.of(passage.after);
    const auto gap = obstacle.gap(after, reach_m);
    if (!gap) {
      return;
    }
    double kept_m = clearance_m + sink_m / softening;
    for (const auto& [vertex, weight] : point) {
      kept_m -= sunk_m.size() > 0 ? weight * sunk_m[vertex] : 0;
    }
    // The side that it came from counts, or a fast point would be pushed right through.
    const Vector3d before = point.of(passage.before) + passage.shift;
    const auto last = obstacle.gap(before, 2 * reach_m);
    const bool has_crossed = last && last->normal.dot(gap->normal) < 0.5;
    const auto& [distance_m, normal] = has_crossed ? *last : *gap;
    Contact contact{shapes::through(body.skin, point),
                    normal,
                    normal.dot(has_crossed ? before : after) - distance_m + kept_m,
                    share * softening * contact_stiffness,
                    passage.shift,
                    last ? kept_m - last->distance_m : 0};
    contacts.push_back(contact);
    if (softening < 1) {  // A stiff layer beneath the soft one bears loads that are not spread.
      const double layer_m = 2 * sink_m / softening;
      contact.clearance_m -= layer_m;
      *contact.last_overlap_m -= layer_m;
      contact.stiffness /= softening;
      contacts.push_back(contact);
    }
  };

  for (int vertex = 0; vertex < shares.size(); ++vertex) {
    if (shares[vertex] > 0 && obstacle.gap(passage.after.col(vertex), reach_m)) {
      consider({{vertex, 1}}, shares[vertex]);
    }
  }
  const double radius_m = obstacle.radius_m() + clearance_m;
  if (radius_m > 10 * spacing_m) {
    return contacts;
  }
  // A small obstacle meets little of the skin, which must still bear what a whole element can.
  const double stiffening = std::max(square(spacing_m / radius_m), 1.0);
  for (const Simplex& element : elements) {
    double side_m = 0;
    for (int k = 0; k <= element.dimension; ++k) {
      const Segment side{element.nodes[k], element.nodes[(k + 1) % (element.dimension + 1)]};
      side_m = std::max(side_m, shapes::span_of(side, shape.vertices).norm());
    }
    if (obstacle.gap(passage.after.col(element.nodes[0]), reach_m + 2 * side_m)) {
      const int cuts = std::min(static_cast<int>(std::ceil(3 * side_m / radius_m)), most_cuts);
      for_each_piece(element, cuts, [&](const shapes::Stencil& point) {
        consider(point, stiffening * element.measure / std::pow(cuts, element.dimension));
      });
    }
  }
  return contacts;
}

}  // namespace limber::physics
