#include "trackers/cloud/stand_in.hpp"

#include <numeric>

#include "shapes/mesh/polylines.hpp"
#include "shapes/mesh/primitives.hpp"
#include "shapes/mesh/remesh.hpp"
#include "trackers/initialisation/alignment.hpp"
#include "trackers/models/priors.hpp"

namespace limber::tracking {
namespace {

Mesh even_curve(const Mesh& curve) {
  constexpr int pieces = 80;
  const std::vector<shapes::Polyline> lines = shapes::polylines_of(curve);
  if (lines.size() != 1) {
    throw InputError(
        "the shape's segments do not form one curve: give them in order from one end to the other");
  }
  Mesh even = shapes::rope_of(shapes::resample(shapes::path_of(lines.front(), curve.vertices), pieces + 1));
  if (lines.front().is_closed) {
    even.vertices.conservativeResize(Eigen::NoChange, pieces);
    even.segments.back()[1] = 0;
  }
  even.radius_m = curve.radius_m;
  return even;
}

/// Numbers the vertices along the widest direction, which keeps the linear system narrow.
Mesh swept(const Mesh& sheet) {
  const Eigen::VectorXd along = sheet.vertices.transpose() * shapes::principal_axes(sheet.vertices).col(0);
  std::vector<int> order(along.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int vertex) { return along[vertex]; });
  return shapes::with_vertices(sheet, order);
}

Mesh even_sheet(const Mesh& sheet) {
  constexpr int most_triangles = 1000;
  const double longest_edge = std::max(2.8 * std::sqrt(shapes::area_of(sheet) / most_triangles), 0.01);
  Mesh even = shapes::simplify(shapes::subdivide(sheet, longest_edge), most_triangles);
  std::erase_if(even.triangles, [&](const Triangle& triangle) {
    return shapes::area_vector(triangle, even.vertices).norm() < 1e-6 * square(longest_edge);
  });
  if (even.triangles.empty()) {
    throw InputError("the shape's triangles are too thin for a sheet: give it as a curve");
  }
  return swept(even);
}

/// `strain` and `bend_rad` are typical of one link and one hinge.
Model thin_stand_in(Mesh mesh, double strain, double bend_rad) {
  constexpr double flat_rad = 0.02;
  Model model;
  model.mesh = std::move(mesh);
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  const double spacing = shapes::mean_length(shapes::links_of(model.mesh), model.mesh.vertices);
  const double modulus = modulus_for(strain, spacing);
  model.body = physics::thin_body(
      model.mesh, {.mass_kg = 1, .stretch = {.tension_n = modulus, .compression_n = modulus}});
  // That body would straighten. This one keeps the curves that it has.
  std::vector<physics::Hinge> hinges = physics::hinges_of(model.mesh);
  for (physics::Hinge& hinge : hinges) {
    const double angle_rad = hinge.turn.of(model.mesh.vertices).norm();
    hinge.rest_rad = angle_rad > flat_rad ? angle_rad : 0;
  }
  const double rigidity = (model.mesh.triangles.empty() ? spacing : 1) / square(bend_rad);
  model.body.elasticity.add(physics::Bending(std::move(hinges), rigidity, physics::ThinMaterial().yield_rad));
  return model;
}

Model solid_stand_in(const Mesh& solid, double strain) {
  constexpr int most_nodes = 400;
  Model model;
  model.mesh = prepared_solid(solid);
  const shapes::Lattice lattice = shapes::enclose(model.mesh, most_nodes);
  model.mapping = std::make_unique<shapes::BarycentricMapping>(lattice.embedding);
  model.body = physics::solid_body(
      lattice, 1,
      {.young_modulus_pa = 1 / (square(strain) * std::pow(lattice.spacing_m, 3)), .poisson_ratio = 0.3});
  return model;
}

}  // namespace

Model stand_in_for(const Mesh& shape, double stiffness) {
  constexpr double least_volume = 1e-6;  // A sheet with triangles on both sides has no border either.
  const double give = 1 / std::sqrt(stiffness);
  if (shape.triangles.empty()) {
    return thin_stand_in(even_curve(shape), 0.01 * give, 0.035 * give);
  }
  if (shapes::border_of(shape.triangles).empty() && std::abs(shapes::volume_of(shape)) > least_volume) {
    return solid_stand_in(shape, 0.045 * give);
  }
  return thin_stand_in(even_sheet(shape), 0.02 * give, 0.15 * give);
}

}  // namespace limber::tracking
