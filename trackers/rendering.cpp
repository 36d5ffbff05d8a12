#include "trackers/rendering.hpp"

#include <Eigen/Geometry>
#include <limits>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"
#include "shapes/geometry.hpp"

namespace limber {
namespace {

using Eigen::Vector2d;

constexpr float nothing = std::numeric_limits<float>::infinity();
constexpr double nearest_drawn_m = 2e-3;

/// The pixels whose centres lie in a box, or within `margin` of it.
cv::Rect pixels_in(const Eigen::AlignedBox2d& box, double margin, cv::Size size) {
  const auto bounded = [](double value, int end) { return nearest_int(std::clamp<double>(value, 0, end)); };
  return {cv::Point(bounded(box.min().x() - margin + 0.4999, size.width),
                    bounded(box.min().y() - margin + 0.4999, size.height)),
          cv::Point(bounded(box.max().x() + margin + 0.5001, size.width),
                    bounded(box.max().y() + margin + 0.5001, size.height))};
}

LIMBER_VECTORISED void draw_triangle(Rendering& picture, const Mesh& mesh, int index) {
  // Each corner's barycentric weight, and the inverse depth, are linear in (u, v, 1).
  Eigen::Matrix3d corners;
  Eigen::RowVector3d depths;
  Eigen::AlignedBox2d box;
  for (int k = 0; k < 3; ++k) {
    const int vertex = mesh.triangles[index][k];
    corners.col(k) << picture.pixels.col(vertex), 1;
    depths[k] = mesh.vertices(2, vertex);
    box.extend(picture.pixels.col(vertex));
  }
  if (depths.minCoeff() < nearest_drawn_m || std::abs(corners.determinant()) < 1e-9) {
    return;
  }
  const Eigen::Matrix3d weights = corners.inverse();
  const Eigen::RowVector3d inverse_depth = depths.cwiseInverse() * weights;
  const Eigen::Vector3d run = -weights.col(0).cwiseInverse();
  const cv::Rect area = pixels_in(box, 0, picture.depth.size());
  picture.box |= area;
  for (int v = area.y; v < area.br().y; ++v) {
    double from = area.x;
    double to = area.br().x - 1;
    for (int k = 0; k < 3; ++k) {
      const double at_left = weights(k, 1) * v + weights(k, 2) + 1e-9;
      if (weights(k, 0) > 0) {
        from = std::max(from, at_left * run[k]);
      } else if (weights(k, 0) < 0) {
        to = std::min(to, at_left * run[k]);
      }
    }
    if (from > to) {
      continue;
    }
    float* depth = picture.depth[v];
    int* element = picture.element[v];
    const auto first = static_cast<int>(from + 0.999999);
    const auto slope = static_cast<float>(inverse_depth[0]);
    const auto at_first = static_cast<float>(inverse_depth.dot(Eigen::RowVector3d(first, v, 1)));
    for (int u = first, last = static_cast<int>(to); u <= last; ++u) {
      const float z = 1 / (at_first + slope * static_cast<float>(u - first));
      element[u] = z < depth[u] ? index : element[u];
      depth[u] = std::min(depth[u], z);
    }
  }
}

LIMBER_VECTORISED void draw_tube(Rendering& picture, const Mesh& mesh, int index) {
  const auto [first, last] = mesh.segments[index];
  const double near_z = mesh.vertices(2, first);
  const double far_z = mesh.vertices(2, last);
  if (std::min(near_z, far_z) < nearest_drawn_m + 2 * mesh.radius_m) {
    return;
  }
  const Vector2d from = picture.pixels.col(first);
  const Vector2d span = picture.pixels.col(last) - from;
  const Vector2d to_along = span / std::max(span.squaredNorm(), 1e-12);
  const double radius_px =
      std::max(mesh.radius_m * (picture.camera.fx + picture.camera.fy) / (near_z + far_z), 0.6);
  const cv::Rect area =
      pixels_in(Eigen::AlignedBox2d(from).extend(from + span), radius_px, picture.depth.size());
  picture.box |= area;
  // Joints are round, and the two tips are cut square.
  const float least = index == 0 ? 0 : -1e9F;
  const float most = index + 1 == std::ssize(mesh.segments) ? 1 : 1e9F;
  const Eigen::Vector2f corner = ((Vector2d(area.x, area.y) - from) / radius_px).cast<float>();
  const Eigen::Vector2f run = (span / radius_px).cast<float>();
  const Eigen::Vector2f slope = (to_along * radius_px).cast<float>();
  const auto step = static_cast<float>(1 / radius_px);
  const auto near_m = static_cast<float>(near_z);
  const auto rise_m = static_cast<float>(far_z - near_z);
  const auto radius_m = static_cast<float>(mesh.radius_m);
  for (int row = 0; row < area.height; ++row) {
    float* depth = picture.depth[area.y + row] + area.x;
    int* element = picture.element[area.y + row] + area.x;
    const float y = corner.y() + step * static_cast<float>(row);
    for (int u = 0, width = area.width; u < width; ++u) {
      const float x = corner.x() + step * static_cast<float>(u);
      const float free_along = x * slope.x() + y * slope.y();
      const float along = std::min(std::max(free_along, 0.F), 1.F);
      const float bulge = 1 - square(x - along * run.x()) - square(y - along * run.y());
      const float z = near_m + along * rise_m - radius_m * std::sqrt(std::abs(bulge));
      const float drawn = std::min({bulge, free_along - least, most - free_along}) >= 0 ? z : nothing;
      element[u] = drawn < depth[u] ? index : element[u];
      depth[u] = std::min(depth[u], drawn);
    }
  }
}

}  // namespace

Rendering::Rendering(const Camera& viewer, cv::Size size)
    : camera(viewer), depth(size, nothing), element(size, -1) {}

void Rendering::draw(const Mesh& mesh, bool is_closed) {
  for (int v = box.y; v < box.br().y; ++v) {
    std::fill_n(depth[v] + box.x, box.width, nothing);
    std::fill_n(element[v] + box.x, box.width, -1);
  }
  box = {};
  pixels.resize(2, mesh.vertices.cols());
  for (int vertex = 0; vertex < pixels.cols(); ++vertex) {
    pixels.col(vertex) = camera.project(mesh.vertices.col(vertex));
  }
  for (int index = 0; index < std::ssize(mesh.triangles); ++index) {
    const Triangle& corners = mesh.triangles[index];
    if (!is_closed || area_vector(corners, mesh.vertices).dot(mesh.vertices.col(corners[0])) < 0) {
      draw_triangle(*this, mesh, index);
    }
  }
  for (int index = 0; index < std::ssize(mesh.segments); ++index) {
    draw_tube(*this, mesh, index);
  }
}

}  // namespace limber
