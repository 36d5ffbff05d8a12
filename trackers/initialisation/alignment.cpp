#include "trackers/initialisation/alignment.hpp"

#include <fmt/core.h>

#include <Eigen/Geometry>
#include <limber/error.hpp>

#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/remesh.hpp"
#include "trackers/initialisation/rigid_fit.hpp"

namespace limber::tracking {
namespace {

template <typename Element>
void check_corners(const std::vector<Element>& elements, Eigen::Index vertex_count) {
  for (const Element& element : elements) {
    for (const int corner : element) {
      if (corner < 0 || corner >= vertex_count) {
        throw InputError(fmt::format(
            "the shape refers to vertex {} but has {}: number its vertices from zero", corner, vertex_count));
      }
    }
  }
}

void check(const Mesh& shape) {
  if (shape.triangles.empty()) {
    throw InputError("the shape has no triangles: give the closed surface of the solid, not points or lines");
  }
  check_corners(shape.triangles, shape.vertices.cols());
  check_corners(shape.tetrahedra, shape.vertices.cols());
  if (!shape.vertices.allFinite()) {
    throw InputError("the shape has a vertex that is not a finite number: repair it in a mesh editor");
  }
  if (shapes::area_of(shape) == 0) {
    throw InputError("the shape's triangles have no area: give the closed surface of the solid");
  }
}

/// How far points reach along their widest direction, less the share `strays` at each end.
double extent_of(const Points& points, double strays) {
  const Eigen::Vector3d axis = shapes::principal_axes(points).col(0);
  std::vector<double> along;
  for (const auto& point : points.colwise()) {
    along.push_back(axis.dot(point));
  }
  return quantile(along, 1 - strays) - quantile(along, strays);
}

/// The visible points, less those of the background that the edge of a mask lets in.
Points points_of_object(const vision::Observation& frame, const cv::Mat1b& mask) {
  std::vector<float> depths = vision::depths_under(mask, frame.depth);
  if (depths.size() < 10) {
    throw InputError("there is almost no depth under the mask: check that it marks the object");
  }
  const double middle_m = quantile(depths, 0.5);
  const double reach_m = 4 * (quantile(depths, 0.75) - quantile(depths, 0.25)) + frame.pixel_size_m(middle_m);
  std::vector<Eigen::Vector3d> points = vision::points_under(mask, frame, 2000);
  std::erase_if(points,
                [&](const Eigen::Vector3d& point) { return std::abs(point.z() - middle_m) > reach_m; });
  return shapes::to_points(points);
}

/// The metres to each unit in which the shape could be what is seen: not much smaller, but perhaps larger,
/// since a long thing may point at the camera.
std::vector<double> plausible_units(const Mesh& shape, const Points& seen) {
  const double seen_m = extent_of(seen, 0.01);
  const double extent = extent_of(shape.vertices, 0);
  std::vector<double> units{1, 0.0254, 0.01, 0.001};
  std::erase_if(units,
                [&](double unit) { return !(extent * unit > 0.6 * seen_m && extent * unit < 5 * seen_m); });
  if (units.empty()) {
    throw InputError(
        fmt::format("the shape is {:.3g} long but the object in the mask is {:.3g} m: give the mesh of this "
                    "object, in metres, centimetres, millimetres or inches",
                    extent, seen_m));
  }
  return units;
}

/// The poses that ICP finds from rotations all around, and that lie closest to the visible points.
std::vector<Pose> rough_poses(const RigidFit& fit, double metres_per_unit) {
  constexpr int kept = 30;
  std::vector<Pose> poses;
  for (const Eigen::Matrix3d& rotation : rotations_all_round()) {
    poses.push_back(fit.approach({.rotation = rotation, .metres_per_unit = metres_per_unit}));
  }
  return best_of(poses, kept, [&](const Pose& pose) { return fit.mean_gap_m(pose); });
}

}  // namespace

Mesh prepared_solid(Mesh shape) {
  constexpr int most_triangles = 4000;
  shape.segments.clear();
  const Eigen::Vector3d low = shape.vertices.rowwise().minCoeff();
  const Eigen::Vector3d high = shape.vertices.rowwise().maxCoeff();
  shape.vertices.colwise() -= (low + high) / 2;
  if (shapes::volume_of(shape) < 0) {
    std::ranges::for_each(shape.triangles, std::ranges::reverse);
  }
  const double good_edge = std::max(std::sqrt(shapes::area_of(shape) / 400), (high - low).norm() / 100);
  const auto has_long_edge = [&](const Triangle& triangle) {
    const auto [a, b, c] = triangle;
    return std::ranges::any_of(std::array<Segment, 3>{{{a, b}, {b, c}, {c, a}}}, [&](const Segment& edge) {
      return shapes::span_of(edge, shape.vertices).norm() > 3 * good_edge;
    });
  };
  if (std::ranges::any_of(shape.triangles, has_long_edge)) {
    shape = shapes::subdivide(shape, good_edge);
  }
  return std::ssize(shape.triangles) > most_triangles ? shapes::simplify(shape, most_triangles) : shape;
}

Mesh align_to_mask(const Mesh& shape, const vision::Observation& frame, const cv::Mat1b& mask,
                   const std::optional<Plane>& table) {
  constexpr int finalists = 5;
  constexpr double most_resizing = 1.15;
  constexpr double resizing_must_gain = 0.03;
  constexpr double most_misfit = 0.5;

  check(shape);
  const std::vector<double> units = plausible_units(shape, points_of_object(frame, mask));
  const Mesh mesh = prepared_solid(shape);
  RigidFit fit(mesh, frame, mask, table);
  const auto misfit = [&](const Pose& pose) { return fit.misfit(pose); };

  std::vector<Pose> poses;
  for (const double unit : units) {
    std::ranges::copy(rough_poses(fit, unit), std::back_inserter(poses));
  }
  poses = best_of(poses, finalists, misfit);
  std::vector<Pose> resized;
  for (Pose& pose : poses) {
    pose = fit.refine(pose);
    resized.push_back(fit.refine(pose, most_resizing));
  }
  const Pose best_as_given = best_of(poses, 1, misfit).front();
  const Pose best_resized = best_of(resized, 1, misfit).front();
  const Pose& best =
      misfit(best_resized) < misfit(best_as_given) - resizing_must_gain ? best_resized : best_as_given;
  if (const double share = misfit(best); share > most_misfit) {
    throw InputError(fmt::format(
        "the shape does not fit the object: in its best pose it disagrees with {:.0f}% of the mask. "
        "Check that it is this object's mesh, as it is in the first frame, or give no shape",
        std::min(100 * share, 100.0)));
  }
  return best.of(mesh);
}

}  // namespace limber::tracking
