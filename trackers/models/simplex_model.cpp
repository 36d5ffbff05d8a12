#include "trackers/models/simplex_model.hpp"

#include "shapes/level_set/runs.hpp"
#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/sheet.hpp"
#include "shapes/mesh/simplex_mesh.hpp"
#include "shapes/query/closest.hpp"
#include "trackers/initialisation/solid.hpp"
#include "trackers/initialisation/surface.hpp"
#include "trackers/models/depth_models.hpp"
#include "trackers/models/priors.hpp"

namespace limber::tracking {
namespace {

/// Draws each node to the place that its neighbours give it (Delingette's shape memory).
class ShapeMemory final : public physics::Energy {
 public:
  ShapeMemory(const Points& rest, std::vector<Triangle> neighbours, double slack_m)
      : neighbours_(std::move(neighbours)),
        weights_(3, rest.cols()),
        angles_(rest.cols()),
        slack_m_(slack_m) {
    for (int node = 0; node < rest.cols(); ++node) {
      weights_.col(node) = shapes::barycentric(rest.col(node), neighbours_[node], rest);
      angles_[node] = shapes::simplex_angle(rest.col(node), rest(Eigen::indexing::all, neighbours_[node]));
    }
  }

  double linearise(const Points& nodes, physics::Linearisation& terms) const override {
    const double stiffness = 1 / square(slack_m_);
    const double nudge_m = 1e-5 * slack_m_;
    double energy = 0;
    for (int node = 0; node < nodes.cols(); ++node) {
      const Eigen::Matrix3d round = nodes(Eigen::indexing::all, neighbours_[node]);
      const Eigen::Vector3d weights = weights_.col(node);
      const auto place_amid = [&](const Eigen::Matrix3d& others) -> Eigen::Vector3d {
        return others * weights + shapes::simplex_rise(others, weights, angles_[node]);
      };
      const Eigen::Vector3d place = place_amid(round);
      Eigen::Matrix<double, 3, 9> follows;
      for (int entry = 0; entry < follows.cols(); ++entry) {
        Eigen::Matrix3d nudged = round;
        nudged(entry) += nudge_m;
        follows.col(entry) = (place_amid(nudged) - place) / nudge_m;
      }
      for (int axis = 0; axis < 3; ++axis) {
        std::array<physics::Slope, 4> slopes{{{node, Eigen::Vector3d::Unit(axis)}}};
        for (int corner = 0; corner < 3; ++corner) {
          slopes[corner + 1] = {neighbours_[node][corner], -follows.row(axis).segment<3>(3 * corner)};
        }
        terms.add_scalar(slopes, stiffness * (nodes(axis, node) - place[axis]), stiffness);
      }
      energy += stiffness * (nodes.col(node) - place).squaredNorm() / 2;
    }
    return energy;
  }

 private:
  std::vector<Triangle> neighbours_;
  Points weights_;
  Eigen::VectorXd angles_;
  double slack_m_;
};

/// A grid gives it its faces, and smoothing then spreads them evenly over the surface.
shapes::SimplexMesh simplex_mesh_on(Mesh surface) {
  constexpr double cells_on_surface = 300;
  constexpr int rounds = 8;
  const double cell_m = std::min(std::sqrt(shapes::area_of(surface) / cells_on_surface),
                                 2 * shapes::volume_of(surface) / shapes::area_of(surface));
  const Eigen::Matrix3d axes = shapes::tight_axes(surface.vertices);
  surface.vertices = axes.transpose().lazyProduct(surface.vertices).eval() / cell_m;
  const Eigen::Vector3d corner = surface.vertices.rowwise().minCoeff().array() - 0.5;
  surface.vertices.colwise() -= corner;
  const shapes::Grid grid{surface.vertices.rowwise().maxCoeff().array().cast<int>() + 2,
                          Eigen::Array3f::Ones()};
  Mesh faces = shapes::isosurface(shapes::field_around(shapes::runs_inside(surface, grid), grid));
  constexpr std::size_t most_nodes = 4000;
  if (faces.triangles.empty() || faces.triangles.size() > most_nodes) {
    throw InputError("the solid is too thin for a simplex mesh: choose another model");
  }
  // A node takes the number of its triangle, and neighbours with close numbers keep the solver's work small.
  std::vector<Segment> pairs;
  for (const shapes::Edge& edge : shapes::edges_of(faces.triangles)) {
    pairs.push_back({edge.triangles[0], std::max(edge.triangles[1], 0)});
  }
  const std::vector<Triangle> unordered = faces.triangles;
  std::ranges::transform(shapes::sweep_order(static_cast<int>(unordered.size()), pairs),
                         faces.triangles.begin(), [&](int triangle) { return unordered[triangle]; });
  shapes::SimplexMesh simplex(faces);
  Points& nodes = simplex.mesh.vertices;
  for (int round = 0; round < rounds; ++round) {
    nodes = (nodes + simplex.smoothed(nodes)) / 2;
    for (auto node : nodes.colwise()) {
      node = shapes::closest_on_mesh(node, surface).at.of(surface.vertices);
    }
  }
  nodes = cell_m * axes.lazyProduct(nodes.colwise() + corner).eval();
  return simplex;
}

}  // namespace

Model simplex_solid(const Start& start) {
  constexpr int front_vertices = 350;
  const shapes::SimplexMesh simplex =
      simplex_mesh_on(complete_solid(surface_from_mask(start.frame, start.frame.object, front_vertices),
                                     start.frame, start.environment.table));
  Model model;
  model.mesh = simplex.mesh;
  model.mapping = std::make_unique<shapes::IdentityMapping>();
  const std::vector<Segment> links = shapes::links_of(model.mesh);
  const double spacing_m = shapes::mean_length(links, model.mesh.vertices);
  const double modulus = modulus_for(0.06, spacing_m);  // Weights and angles leave its size free.
  constexpr double slack = 0.007;  // In spacings, of a node from its place: about a degree of bending.
  model.body =
      physics::thin_body(model.mesh, {.mass_kg = mass_of(model.mesh.vertices, 0.2 * start.environment.scale),
                                      .stretch = {modulus, modulus}});
  model.body.elasticity.add(ShapeMemory(model.mesh.vertices, simplex.neighbours, slack * spacing_m));
  for (const Triangle& round : simplex.neighbours) {
    physics::couple(shapes::centre_of(round), model.body.couplings);
  }
  model.coherence = coherence_of({model.mesh.vertices, {}, {}, {}}, links, 0.2, 0);
  add_surface_cues(model);
  model.rounds = 3;
  model.may_skip_rounds = true;
  model.steps_per_round = 1;
  model.drag_s = model.coasting_s = 0.05;
  model.tolerated_strain = 0.2;
  model.size_of = volume_measure;
  return model;
}

}  // namespace limber::tracking
