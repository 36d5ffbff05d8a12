#include "physics/models/discretisation.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <limber/error.hpp>
#include <numeric>

#include "physics/energies/simplex.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/lattice.hpp"
#include "shapes/mesh/orientation.hpp"
#include "shapes/mesh/remesh.hpp"
#include "shapes/mesh/rods.hpp"
#include "shapes/query/closest.hpp"
#include "shapes/query/point_index.hpp"

namespace limber::physics {
namespace {

constexpr int usual_lattice_nodes = 400;
constexpr int usual_shell_nodes = 130;
constexpr int most_shell_nodes = 600;
constexpr int most_nodes_of_all = 20'000;

void require_few_enough(Eigen::Index nodes, int most) {
  if (nodes > most) {
    throw InputError(fmt::format("this model would have {} nodes, and the limit is {}: give a coarser shape",
                                 nodes, most));
  }
}

/// A new number for each node, in the order in which a flood from `source` reaches them.
std::vector<int> flood_numbers(const std::vector<std::vector<int>>& neighbours, int source) {
  std::vector<int> numbers(neighbours.size(), -1);
  std::vector<int> reached;
  const auto reach = [&](int node) {
    if (numbers[node] < 0) {
      numbers[node] = static_cast<int>(reached.size());
      reached.push_back(node);
    }
  };
  reach(source);
  for (std::size_t next = 0, island = 0; next < numbers.size(); ++next) {
    while (next == reached.size()) {
      reach(static_cast<int>(island++));
    }
    std::ranges::for_each(neighbours[reached[next]], reach);
  }
  return numbers;
}

/// The present numbers or those of Cuthill and McKee, whichever keep neighbours closer.
std::vector<int> narrow_numbers(Eigen::Index count, const std::vector<Segment>& edges) {
  const std::vector<std::vector<int>> neighbours = shapes::neighbours_of(count, edges);
  const auto profile = [&](const std::vector<int>& numbers) {
    double sum = 0;
    for (int node = 0; node < count; ++node) {
      int first = numbers[node];
      std::ranges::for_each(neighbours[node], [&](int other) { first = std::min(first, numbers[other]); });
      sum += std::pow(numbers[node] - first, 2);
    }
    return sum;
  };
  std::vector<int> present(count);
  std::iota(present.begin(), present.end(), 0);
  std::vector<int> flooded = flood_numbers(neighbours, 0);
  flooded = flood_numbers(neighbours, static_cast<int>(std::ranges::max_element(flooded) - flooded.begin()));
  return profile(flooded) < profile(present) ? flooded : present;
}

Discretisation measured(Discretisation discretisation) {
  const std::vector<Simplex> simplices = simplices_of(discretisation.nodes, discretisation.fill);
  discretisation.measures = node_measures(simplices, discretisation.nodes.vertices.cols());
  if (simplices.empty() || !(discretisation.measures.minCoeff() > 0)) {
    throw InputError("a vertex of the shape belongs to no element of any size: remove it, or mend the mesh");
  }
  discretisation.dimension = simplices.front().dimension;
  discretisation.spacing_m = shapes::mean_length(edges_of(simplices), discretisation.nodes.vertices);
  return discretisation;
}

Discretisation of_own_elements(const Mesh& shape) {
  require_few_enough(shape.vertices.cols(), most_nodes_of_all);
  const std::vector<int> numbers = narrow_numbers(shape.vertices.cols(), edges_of(simplices_of(shape)));
  Discretisation discretisation;
  std::vector<int> order(numbers.size());
  for (int vertex = 0; vertex < shape.vertices.cols(); ++vertex) {
    order[numbers[vertex]] = vertex;
    discretisation.skin.push_back({{numbers[vertex], 1}});
  }
  discretisation.nodes = shapes::with_vertices(shape, order);
  return measured(discretisation);
}

void require_solid(const Mesh& shape) {
  if (shape.triangles.empty() || !(shapes::volume_of(shape) > 1e-4 * std::pow(shapes::area_of(shape), 1.5))) {
    throw InputError(
        "the shape encloses nothing: give a solid a closed surface that faces outwards, or tetrahedra");
  }
}

/// A triangle and the node most squarely off its plane make a sum that follows any linear map exactly.
shapes::Stencil tied_to_shell(const Eigen::Vector3d& point, const Mesh& shell) {
  const Triangle& triangle = shell.triangles[shapes::closest_on_mesh(point, shell).element];
  const Eigen::Vector3d normal = shapes::area_vector(triangle, shell.vertices);
  const Eigen::Vector3d corner = shell.vertices.col(triangle[0]);
  int far = 0;
  const Points arms = shell.vertices.colwise() - shapes::centre_of(triangle).of(shell.vertices);
  (normal.transpose() * arms).cwiseAbs().cwiseQuotient(arms.colwise().norm()).maxCoeff(&far);
  const double height = normal.dot(point - corner) / normal.dot(shell.vertices.col(far) - corner);
  const Eigen::Vector3d foot = point - height * (shell.vertices.col(far) - corner);
  shapes::Stencil sum = shapes::point_on(triangle, shapes::barycentric(foot, triangle, shell.vertices));
  sum.add({{far, 1}, {triangle[0], -1}}, height);
  return sum;
}

/// The volume that is nearer to each vertex of a closed surface than to any other.
Eigen::VectorXd volumes_beneath(const Mesh& shell) {
  const shapes::Lattice lattice = shapes::enclose(shell, 4000);
  const shapes::PointIndex index(shell.vertices);
  Eigen::VectorXd volumes = Eigen::VectorXd::Zero(shell.vertices.cols());
  for (const Simplex& cell : simplices_of({lattice.nodes, {}, {}, lattice.tetrahedra}, lattice.fill)) {
    std::array<int, 1> nearest{};
    volumes[index.nearest(lattice.nodes(Eigen::indexing::all, cell.nodes).rowwise().mean(), nearest)
                .front()] += cell.measure;
  }
  return volumes;
}

}  // namespace

Discretisation as_curve(const Mesh& shape, int /*most_nodes*/) {
  if (!shapes::is_chain(shape) || !shape.triangles.empty()) {
    throw InputError(
        "the shape is no rope that can be simulated: give segments that join its vertices in order, with no "
        "ring and no branch");
  }
  if (simplices_of(shape).size() < shape.segments.size()) {
    throw InputError("two neighbours along the rope are in one place: remove one");
  }
  return of_own_elements(shape);
}

Discretisation as_sheet(const Mesh& shape, int /*most_nodes*/) {
  if (shape.triangles.empty() || !shape.tetrahedra.empty() || !shape.segments.empty()) {
    throw InputError("the shape is no cloth: give triangles, and no other elements");
  }
  return of_own_elements(shape);
}

Discretisation as_volume(const Mesh& shape, int most_nodes) {
  require_solid(shape);
  if (!shape.tetrahedra.empty()) {
    return of_own_elements(shape);
  }
  require_few_enough(most_nodes, most_nodes_of_all);
  const shapes::Lattice lattice =
      shapes::enclose(shape, most_nodes > 0 ? std::max(most_nodes, 8) : usual_lattice_nodes);
  Discretisation discretisation;
  discretisation.nodes.vertices = lattice.nodes;
  discretisation.nodes.tetrahedra = lattice.tetrahedra;
  shapes::orient_volume(discretisation.nodes);
  discretisation.fill = lattice.fill;
  discretisation.skin = lattice.embedding;
  return measured(discretisation);
}

Discretisation as_coarse_volume(const Mesh& shape, int most_nodes) {
  constexpr int fewest_nodes = 27;
  constexpr int coarsening = 20;
  if (shape.tetrahedra.empty()) {
    throw InputError("only a mesh of tetrahedra can be homogenised: give one, or choose another physics");
  }
  Mesh surface = shape;
  surface.tetrahedra.clear();
  Discretisation coarse = as_volume(
      surface, most_nodes > 0 ? most_nodes
                              : std::max(static_cast<int>(shape.vertices.cols()) / coarsening, fewest_nodes));
  // Few linear elements across a bar or a plate lock, and are several times too stiff in bending.
  constexpr double fewest_across = 2.5;
  const Points along = shapes::tight_axes(shape.vertices).transpose().lazyProduct(shape.vertices);
  const double cell_m =
      std::cbrt(6 * shapes::volume_of(coarse.nodes) / static_cast<double>(coarse.nodes.tetrahedra.size()));
  if (most_nodes == 0 &&
      (along.rowwise().maxCoeff() - along.rowwise().minCoeff()).minCoeff() < fewest_across * cell_m) {
    throw InputError(
        "a lattice of a twentieth of its nodes is too coarse for the solid's thinnest side: choose "
        "corotational, or give "
        "the nodes yourself if it does not bend");
  }
  coarse.fine = std::make_shared<const Discretisation>(of_own_elements(shape));
  return coarse;
}

Discretisation as_shell(const Mesh& shape, int most_nodes) {
  require_solid(shape);
  require_few_enough(most_nodes, most_shell_nodes);
  const int triangles = 2 * (most_nodes > 0 ? std::max(most_nodes, 20) : usual_shell_nodes);
  const double side_m = std::sqrt(2 * shapes::area_of(shape) / triangles);
  Discretisation discretisation;
  discretisation.nodes = shapes::subdivide(shape, 2.5 * side_m);
  if (std::ssize(discretisation.nodes.triangles) > triangles) {
    discretisation.nodes = shapes::simplify(shapes::subdivide(shape, side_m / 2), triangles);
  }
  if (!(std::abs(shapes::volume_of(discretisation.nodes) / shapes::volume_of(shape) - 1) < 0.25)) {
    throw InputError(
        fmt::format("the solid is too thin for a surface of {} nodes: allow more, or choose another physics",
                    triangles / 2));
  }
  std::erase_if(discretisation.nodes.triangles, [&](const Triangle& triangle) {
    return shapes::area_vector(triangle, discretisation.nodes.vertices).norm() < 1e-5 * side_m * side_m;
  });

  for (const auto& vertex : shape.vertices.colwise()) {
    discretisation.skin.push_back(tied_to_shell(vertex, discretisation.nodes));
  }
  discretisation = measured(discretisation);
  discretisation.dimension = 3;
  const Eigen::VectorXd beneath = volumes_beneath(discretisation.nodes);
  // A little by area leaves no node without mass.
  discretisation.measures =
      shapes::volume_of(shape) *
      (0.9 * beneath / beneath.sum() + 0.1 * discretisation.measures / discretisation.measures.sum());
  return discretisation;
}

}  // namespace limber::physics
