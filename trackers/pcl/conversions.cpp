#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/pcl.hpp>

#include "shapes/io/assembly.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/pcl/packed.hpp"
#include "vision/recordings/files.hpp"

namespace limber {
namespace {

Mesh curve_of(const std::vector<Eigen::Vector3d>& vertices, const std::vector<pcl::Vertices>& polygons) {
  Mesh curve;
  curve.vertices = shapes::to_points(vertices);
  for (const pcl::Vertices& polygon : polygons) {
    curve.segments.push_back({static_cast<int>(polygon.vertices[0]), static_cast<int>(polygon.vertices[1])});
  }
  if (!shapes::is_whole(curve)) {
    throw InputError("it has a vertex that is missing or not finite. Number its vertices from zero.");
  }
  return curve;
}

template <typename Element>
std::vector<pcl::Vertices> polygons_of(const std::vector<Element>& elements) {
  std::vector<pcl::Vertices> polygons(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    polygons[i].vertices.assign(elements[i].begin(), elements[i].end());
  }
  return polygons;
}

}  // namespace

Mesh from_pcl(const pcl::PolygonMesh& mesh) try {
  recordings::PackedCloud packed = recordings::packed_of(mesh.cloud);
  packed.zero_is_missing = false;
  const std::vector<Eigen::Vector3d> vertices = recordings::unpack_cloud(packed, 1).points;
  const auto is_segment = [](const pcl::Vertices& polygon) { return polygon.vertices.size() == 2; };
  if (!mesh.polygons.empty() && std::ranges::all_of(mesh.polygons, is_segment)) {
    return curve_of(vertices, mesh.polygons);
  }
  mesh_io::CellSoup soup;
  for (const Eigen::Vector3d& vertex : vertices) {
    soup.add_point({vertex.x(), vertex.y(), vertex.z()});
  }
  for (const pcl::Vertices& polygon : mesh.polygons) {
    soup.add_polygon(std::vector<double>(polygon.vertices.begin(), polygon.vertices.end()));
  }
  return mesh_io::assemble(soup);
} catch (const recordings::Malformed& error) {
  throw InputError(fmt::format(
      "the PolygonMesh cannot be used: {}. Fill its cloud with pcl::toPCLPointCloud2.", error.what()));
} catch (const InputError& error) {
  throw InputError(fmt::format("the PolygonMesh cannot be used: {}", error.what()));
}

pcl::PointCloud<pcl::PointXYZ> to_pcl(const Points& points) {
  pcl::PointCloud<pcl::PointXYZ> cloud;
  cloud.resize(points.cols());
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    cloud[i].getVector3fMap() = points.col(i).cast<float>();
  }
  cloud.is_dense = points.allFinite();
  return cloud;
}

pcl::PolygonMesh to_pcl(const Mesh& mesh) {
  pcl::PolygonMesh converted;
  pcl::toPCLPointCloud2(to_pcl(mesh.vertices), converted.cloud);
  converted.polygons = mesh.triangles.empty() ? polygons_of(mesh.segments) : polygons_of(mesh.triangles);
  return converted;
}

pcl::PointCloud<pcl::PointXYZL> to_pcl(const Result& result) {
  pcl::PointCloud<pcl::PointXYZL> cloud;
  cloud.header.stamp = std::llround(std::max(result.time_s, 0.0) * 1e6);
  for (const TrackedPoint& point : result.points) {
    pcl::PointXYZL labelled;
    labelled.getVector3fMap() = point.position.cast<float>();
    labelled.label = point.id;
    cloud.push_back(labelled);
  }
  return cloud;
}

}  // namespace limber
