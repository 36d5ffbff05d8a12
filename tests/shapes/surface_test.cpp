// T-splines, hyperquadrics, simplex meshes and wrinkles, each against a form that is known.

#include "shapes/mapping/wrinkles.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/primitives.hpp"
#include "shapes/mesh/sheet.hpp"
#include "shapes/mesh/simplex_mesh.hpp"
#include "shapes/parametric/solids.hpp"
#include "shapes/parametric/t_spline.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/common/random.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

double mean_distance_to(const Mesh& surface, const Points& points) {
  double sum = 0;
  for (const auto& point : points.colwise()) {
    sum += (closest_on_mesh(point, surface).at.of(surface.vertices) - point).norm();
  }
  return sum / static_cast<double>(points.cols());
}

/// A sheet that is pressed along x, by more at one side than at the other, and keeps its length in waves.
Mesh buckled(int vertices, const Eigen::Vector2d& strains, const Eigen::Matrix3d& turn) {
  constexpr double wavenumber = 8 * pi;
  Mesh sheet = sheet_of({0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {vertices, vertices});
  for (auto point : sheet.vertices.colwise()) {
    const double strain = std::lerp(strains[0], strains[1], point.y());
    point = turn * Eigen::Vector3d((1 - strain) * point.x(), point.y(),
                                   2 * std::sqrt(strain) / wavenumber * std::sin(wavenumber * point.x()));
  }
  return sheet;
}

}  // namespace

TEST_CASE("A T-spline starts as Bernstein's polynomials, and a split changes it only nearby") {
  const Eigen::Matrix2Xd places{{0.3, 0.05, 0.9}, {0.6, 0.1, 0.95}};
  const Eigen::MatrixXd patch = TMesh({1, 1}).basis(places);
  const auto bernstein = [](int index, double t) {
    return (index % 3 == 0 ? 1 : 3) * std::pow(t, index) * std::pow(1 - t, 3 - index);
  };
  REQUIRE(patch.cols() == 16);
  for (int control = 0; control < 16; ++control) {
    CHECK(patch(0, control) == Approx(bernstein(control / 4, 0.3) * bernstein(control % 4, 0.6)));
  }
  TMesh mesh({8, 8});
  const Eigen::MatrixXd before = mesh.basis(places);
  mesh.split({0.2, 0.2}, 0);
  const Eigen::MatrixXd after = mesh.basis(places);
  CHECK(after.cols() == before.cols() + 2);  // A B-spline would gain a column of eleven.
  CHECK(after.row(2).tail(50).isApprox(before.row(2).tail(50)));
  CHECK(after.row(1).squaredNorm() != Approx(before.row(1).squaredNorm()));
}

TEST_CASE("A hyperquadric fits a wedge that a superquadric cannot") {
  Mesh wedge = block_of({0, 0, 0}, {1, 1, 2}, {12, 12, 24});
  wedge.tetrahedra.clear();
  wedge.vertices.row(0).array() *= 1 - 0.98 * wedge.vertices.row(1).array();
  wedge = with_triangles(wedge, pieces_of(wedge.triangles).front());
  const double hyper = mean_distance_to(wedge, hyperquadric_solid(wedge).mesh().vertices);
  CHECK(hyper < 0.01);
  CHECK(hyper < 0.5 * mean_distance_to(wedge, superquadric_solid(wedge).mesh().vertices));
}

TEST_CASE("Smoothing a simplex mesh takes its noise away, and not its volume") {
  SimplexMesh simplex(ball(1, 8));
  REQUIRE(is_closed(simplex.mesh));
  Points& vertices = simplex.mesh.vertices;
  vertices.colwise().normalize();
  for (int vertex = 0; vertex < vertices.cols(); vertex += 17) {
    const Eigen::Matrix3d round = vertices(Eigen::indexing::all, simplex.neighbours[vertex]);
    const Eigen::Vector3d normal = area_vector(simplex.neighbours[vertex], vertices).normalized();
    CHECK(std::cos(simplex_angle(vertices.col(vertex), round)) == Approx(normal.dot(round.col(0))));
  }
  const double volume = volume_of(simplex.mesh);
  vertices += Random(1).points(vertices.cols(), 0.01);
  for (int round = 0; round < 200; ++round) {
    vertices = (3 * vertices + simplex.smoothed(vertices)) / 4;
  }
  const Eigen::ArrayXd radii = (vertices.colwise() - vertices.rowwise().mean()).colwise().norm();
  CHECK(volume_of(simplex.mesh) == Approx(volume).epsilon(0.02));
  CHECK((radii - radii.mean()).abs().mean() < 0.003);
}

TEST_CASE("Wrinkles from examples give a coarse sheet the waves of poses that it has not seen") {
  Random random(1);
  std::vector<Mesh> coarse;
  std::vector<Mesh> fine;
  for (int example = 0; example < 16; ++example) {
    const Eigen::Vector2d strains = 0.04 * Eigen::Vector2i(example % 4, example / 4).cast<double>();
    const Eigen::Matrix3d turn = random.rotation();
    coarse.push_back(buckled(5, strains, turn));
    fine.push_back(buckled(33, strains, turn));
  }
  const Wrinkles wrinkles(coarse, fine);
  for (int trial = 0; trial < 4; ++trial) {
    const Eigen::Vector2d strains(random.between(0.01, 0.11), random.between(0.01, 0.11));
    const Eigen::Matrix3d turn = random.rotation();
    const Mesh plain = buckled(5, strains, turn);
    const Points truth = buckled(33, strains, turn).vertices;
    CHECK(mean_distance_to(wrinkles.on(plain), truth) < 0.3 * mean_distance_to(plain, truth));
  }
  CHECK_THAT(input_error([&] { return wrinkles.on(fine.front()); }),
             ContainsSubstring("not the coarse mesh"));
  fine.front().vertices *= 1000;
  CHECK_THAT(input_error([&] { return Wrinkles(coarse, fine); }), ContainsSubstring("does not lie on"));
  fine.pop_back();
  CHECK_THAT(input_error([&] { return Wrinkles(coarse, fine); }), ContainsSubstring("16 coarse and 15 fine"));
}

}  // namespace limber::test
