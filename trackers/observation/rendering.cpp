#include "trackers/observation/rendering.hpp"

#include <Eigen/Geometry>
#include <cstring>
#include <limits>

#include "core/numbers.hpp"
#include "core/vectorise.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/rods.hpp"

namespace limber::tracking {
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

constexpr int run_px = 8;
using Run = float __attribute__((vector_size(run_px * sizeof(float))));
using Names = int __attribute__((vector_size(run_px * sizeof(int))));

/// Draws whole runs of pixels, and leaves those beyond the triangle as they were.
LIMBER_VECTORISED void draw_triangle(Rendering& image, const Mesh& mesh, int index) {
  constexpr float overlap = 1e-5F;  // Rounding must leave no crack between neighbours.
  const auto [a, b, c] = mesh.triangles[index];
  const Eigen::Array3d depths(mesh.vertices(2, a), mesh.vertices(2, b), mesh.vertices(2, c));
  const Vector2d origin = image.pixels.col(a);
  const Vector2d to_b = image.pixels.col(b) - origin;
  const Vector2d to_c = image.pixels.col(c) - origin;
  const double determinant = to_b.x() * to_c.y() - to_b.y() * to_c.x();
  if (depths.minCoeff() < nearest_drawn_m || std::abs(determinant) < 1e-9) {
    return;
  }
  const cv::Rect area = pixels_in(Eigen::AlignedBox2d(origin).extend(origin + to_b).extend(origin + to_c), 0,
                                  image.depth.size());
  image.box |= area;
  // The weights of b and c are linear in the pixel, and the inverse depth is linear in them.
  const Vector2d slope_b = Vector2d(to_c.y(), -to_c.x()) / determinant;
  const Vector2d slope_c = Vector2d(-to_b.y(), to_b.x()) / determinant;
  const Eigen::Array3f inverse = depths.inverse().cast<float>();
  const Run steps{0, 1, 2, 3, 4, 5, 6, 7};
  const Names name = Names{} + index;
  for (int v = area.y; v < area.br().y; ++v) {
    for (int u = area.x; u < area.br().x; u += run_px) {
      const Vector2d offset = Vector2d(u, v) - origin;
      const Run of_b = static_cast<float>(slope_b.dot(offset)) + static_cast<float>(slope_b.x()) * steps;
      const Run of_c = static_cast<float>(slope_c.dot(offset)) + static_cast<float>(slope_c.x()) * steps;
      const Run of_a = 1 - of_b - of_c;
      Run least = static_cast<float>(area.br().x - 1 - u) - steps;
      least = of_a < least ? of_a : least;
      least = of_b < least ? of_b : least;
      least = of_c < least ? of_c : least;
      const Run z = least > -overlap ? 1 / (of_a * inverse[0] + of_b * inverse[1] + of_c * inverse[2])
                                     : Run{} + nothing;
      Run depth;
      Names element;
      std::memcpy(&depth, &image.depth(v, u), sizeof(Run));
      std::memcpy(&element, &image.element(v, u), sizeof(Run));
      element = z < depth ? name : element;
      depth = z < depth ? z : depth;
      std::memcpy(&image.depth(v, u), &depth, sizeof(Run));
      std::memcpy(&image.element(v, u), &element, sizeof(Run));
    }
  }
}

LIMBER_VECTORISED void draw_tube(Rendering& image, const Mesh& mesh, const shapes::Rod& rod, int index) {
  const auto [first, last] = mesh.segments[index];
  const double near_z = mesh.vertices(2, first);
  const double far_z = mesh.vertices(2, last);
  if (std::min(near_z, far_z) < nearest_drawn_m + 2 * mesh.radius_m) {
    return;
  }
  const Vector2d from = image.pixels.col(first);
  const Vector2d span = image.pixels.col(last) - from;
  const Vector2d to_along = span / std::max(span.squaredNorm(), 1e-12);
  const double radius_px =
      std::max(mesh.radius_m * (image.camera.fx + image.camera.fy) / (near_z + far_z), 0.6);
  const cv::Rect area =
      pixels_in(Eigen::AlignedBox2d(from).extend(from + span), radius_px, image.depth.size());
  image.box |= area;
  image.drawn.push_back(area);
  // Joints are round, and tips are cut square.
  const float least = index == 0 && !rod.is_closed ? 0 : -1e9F;
  const float most = index + 1 == rod.first + rod.count && !rod.is_closed ? 1 : 1e9F;
  const Eigen::Vector2f corner = ((Vector2d(area.x, area.y) - from) / radius_px).cast<float>();
  const Eigen::Vector2f run = (span / radius_px).cast<float>();
  const Eigen::Vector2f slope = (to_along * radius_px).cast<float>();
  const auto step = static_cast<float>(1 / radius_px);
  const auto near_m = static_cast<float>(near_z);
  const auto rise_m = static_cast<float>(far_z - near_z);
  const auto radius_m = static_cast<float>(mesh.radius_m);
  for (int row = 0; row < area.height; ++row) {
    float* depth = image.depth[area.y + row] + area.x;
    int* element = image.element[area.y + row] + area.x;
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

/// A run may start at the very last pixel.
template <typename Value>
cv::Mat_<Value> with_room_for_a_run(cv::Size size, Value value) {
  return cv::Mat_<Value>(size.height + run_px, size.width, value).rowRange(0, size.height);
}

}  // namespace

Rendering::Rendering(const Camera& viewer, cv::Size size)
    : camera(viewer), depth(with_room_for_a_run(size, nothing)), element(with_room_for_a_run(size, -1)) {}

void Rendering::draw(const Mesh& mesh, bool is_closed) {
  for (const cv::Rect& area : drawn) {
    for (int v = area.y; v < area.br().y; ++v) {
      std::fill_n(depth[v] + area.x, area.width, nothing);
      std::fill_n(element[v] + area.x, area.width, -1);
    }
  }
  box = {};
  pixels.resize(2, mesh.vertices.cols());
  for (int vertex = 0; vertex < pixels.cols(); ++vertex) {
    pixels.col(vertex) = camera.project(mesh.vertices.col(vertex));
  }
  for (int index = 0; index < std::ssize(mesh.triangles); ++index) {
    const Triangle& corners = mesh.triangles[index];
    if (!is_closed || shapes::area_vector(corners, mesh.vertices).dot(mesh.vertices.col(corners[0])) < 0) {
      draw_triangle(*this, mesh, index);
    }
  }
  drawn = {box};
  for (const shapes::Rod& rod : shapes::rods_of(mesh.segments)) {
    for (int place = 0; place < rod.count; ++place) {
      draw_tube(*this, mesh, rod, rod.first + place);
    }
  }
}

}  // namespace limber::tracking
