// Bodies of layers: their coarse material, and their design.

#include "physics/fitting/stacking.hpp"
#include "physics/models/catalogue.hpp"
#include "tests/common/random.hpp"
#include "tests/materials/specimens.hpp"

namespace limber::test {
namespace {

constexpr double cube_m = 0.1;

/// Its layers lie across z, and are alike at the top and the bottom.
Material layered(std::string_view physics) {
  Material material = material_of("solid", physics);
  material.poisson_ratio = 0;
  for (int layer = 0; layer <= 8; ++layer) {
    material.regions.push_back({{-1, -1, layer / 8.0}, layer % 2 == 0 ? 1.0 : 10.0});
  }
  return material;
}

/// The mean stress over the strain of a cube whose two faces across an axis are clamped and pulled.
double modulus_along(int axis, const Mesh& cube, const Material& material, double strain = 0.002) {
  const auto pulled_by = [&](double share) {
    Handling handling;
    for (int vertex = 0; vertex < cube.vertices.cols(); ++vertex) {
      if (Eigen::Vector3d place = cube.vertices.col(vertex);
          std::abs(place[axis] - cube_m / 2) > 0.499 * cube_m) {
        place[axis] *= 1 + share;
        handling.grippers.push_back({vertex, place});
      }
    }
    return handling;
  };
  Simulator simulator({cube, {}, pulled_by(0)}, material, {.integrator = "static", .touches_itself = false});
  simulator.advance(1, pulled_by(strain));
  double force_n = 0;
  for (const auto& [vertex, force] : simulator.forces().grippers) {
    force_n += cube.vertices(axis, vertex) > cube_m / 2 ? force[axis] : 0;
  }
  return force_n / (cube_m * cube_m * strain);
}

}  // namespace

TEST_CASE("Homogenised layers have the moduli of Voigt and Reuss, and that of the fine body") {
  constexpr int slabs = 24;
  const Mesh cube = block_of({0, 0, 0}, Eigen::Vector3d::Constant(cube_m), {8, 8, slabs});
  const Material material = layered("homogenised");
  const physics::Discretisation nodes = physics::as_volume(cube, 0);
  const physics::ModelSpec fine(nodes, nodes.nodes.vertices, material);
  Eigen::ArrayXd moduli = Eigen::ArrayXd::Zero(slabs);
  for (const physics::Simplex& simplex : fine.weighted_simplices()) {
    moduli[static_cast<int>(nodes.nodes.vertices(2, simplex.nodes).mean() / cube_m * slabs)] +=
        material.stiffness * simplex.measure * slabs / std::pow(cube_m, 3);
  }
  REQUIRE(moduli.mean() > 2 / moduli.inverse().mean());
  const double along = modulus_along(0, cube, material);
  const double across = modulus_along(2, cube, material);
  CHECK(along ==
        Approx(moduli.mean()).epsilon(0.07));  // An even stress strains the soft layers more at the ends.
  CHECK(across == Approx(1 / moduli.inverse().mean()).epsilon(0.05));
  CHECK(across == Approx(modulus_along(2, cube, layered("corotational"))).epsilon(0.05));
}

TEST_CASE("The forces of homogenised elements are the slope of their energy, at any strain") {
  const Material material = layered("homogenised");
  const physics::Discretisation nodes =
      physics::as_coarse_volume(block_of({0, 0, 0}, Eigen::Vector3d::Constant(cube_m), {2, 2, 16}), 8);
  const physics::Body body = physics::build_body({nodes, nodes.nodes.vertices, material});
  Random random(1);
  const Points strained = random.rotation() * (nodes.nodes.vertices + random.points(body.node_count(), 0.02));
  const Points step = random.points(body.node_count(), 1e-7);
  physics::Linearisation terms(body.node_count());
  const double change = body.viscoelasticity.linearise(strained + step, terms) -
                        body.viscoelasticity.linearise(strained - step, terms);
  CHECK(terms.gradient().cwiseProduct(step).sum() == Approx(change).epsilon(1e-4));
}

TEST_CASE("The stack that a curve was made from is found, and a curve that no stack has is not met") {
  // Each material has the stress E e^p, of which the search knows twenty points.
  const std::array<std::array<double, 2>, 3> laws{{{2e5, 3}, {1e5, 0.7}, {1e6, 1}}};
  const auto strain_at = [&](int material, double stress) {
    return std::pow(stress / laws[material][0], 1 / laws[material][1]);
  };
  std::vector<physics::LoadCurve> materials(laws.size(), physics::LoadCurve(2, 21));
  for (int point = 0; point < 63; ++point) {
    const double stress = 200 * std::pow(point - point % 3, 2) / 9;
    materials[point % 3].col(point / 3) << strain_at(point % 3, stress), stress;
  }
  const std::vector layers = GENERATE(std::vector{2, 5, 3}, std::vector{7, 0, 3}, std::vector{0, 10, 0});
  physics::LoadCurve wanted = physics::LoadCurve::Zero(2, 6);
  for (int point = 1; point < wanted.cols(); ++point) {
    wanted(1, point) = 1.1e4 * point;
    for (int material = 0; material < 3; ++material) {
      wanted(0, point) += layers[material] * strain_at(material, wanted(1, point)) / 10;
    }
  }
  const physics::Stack found = physics::best_stack(materials, 10, wanted);
  CHECK(found.layers == layers);
  CHECK(found.error < 0.02);
  wanted.row(1) *= 0.01;
  CHECK(physics::best_stack(materials, 10, wanted).error > 0.5);
}

}  // namespace limber::test
