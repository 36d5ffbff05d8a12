#include "simulation/renderer.hpp"

#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber::simulation {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr double ambient_light = 0.62;

/// From the table's frame to that of a camera at `eye`, which looks at the table's middle.
Isometry3d looking_from(const Vector3d& eye) {
  const Vector3d forward = -eye.normalized();
  const Vector3d right = forward.cross(Vector3d::UnitZ()).normalized();
  Isometry3d pose = Isometry3d::Identity();
  pose.linear() << right.transpose(), forward.cross(right).transpose(), forward.transpose();
  pose.translation() = -pose.linear() * eye;
  return pose;
}

tracking::Rendering pinhole_view(cv::Size size, double focal_length_px) {
  return {{focal_length_px, focal_length_px, (size.width - 1) / 2.0, (size.height - 1) / 2.0}, size};
}

cv::Vec3b to_bgr(const Colour& colour) {
  return cv::Vec3d(colour[2], colour[1], colour[0]) * 255;
}

/// Props as one mesh.
struct Ensemble {
  Mesh mesh;
  Points material;
  std::vector<std::size_t> prop_of_triangle;

  explicit Ensemble(const std::vector<SceneObject>& props) {
    for (std::size_t index = 0; index < props.size(); ++index) {
      const auto first = static_cast<int>(material.cols());
      append(mesh.vertices, props[index].mesh.vertices);
      append(material, props[index].material);
      for (const auto& [a, b, c] : props[index].mesh.triangles) {
        mesh.triangles.push_back({first + a, first + b, first + c});
        prop_of_triangle.push_back(index);
      }
    }
  }

  static void append(Points& points, const Points& more) {
    points.conservativeResize(3, points.cols() + more.cols());
    points.rightCols(more.cols()) = more;
  }

  void move(const Isometry3d& motion) {
    for (auto vertex : mesh.vertices.colwise()) {
      vertex = motion * Vector3d(vertex);
    }
  }
};

}  // namespace

Renderer::Renderer(cv::Size size, const Vector3d& eye)
    : table_to_camera_(looking_from(eye)),
      camera_to_lamp_(looking_from({-0.65, 0.1, 1.5}) * table_to_camera_.inverse()),
      to_lamp_(-camera_to_lamp_.linear().row(2)),
      view_(pinhole_view(size, 0.92 * size.width)),
      lamp_view_(pinhole_view({size.width, size.width}, size.width)),
      table_color_(size),
      table_depth_m_(size),
      table_in_lamp_view_(size) {
  const Isometry3d camera_to_table = table_to_camera_.inverse();
  for (int v = 0; v < size.height; ++v) {
    for (int u = 0; u < size.width; ++u) {
      const Vector3d ray = camera().back_project(Vector2d(u, v), 1);
      const Vector3d point = -camera_to_table.translation().z() / (camera_to_table.linear() * ray).z() * ray;
      const Vector3d on_table = camera_to_table * point;
      const Vector2d lamp_pixel = lamp_view_.camera.project(camera_to_lamp_ * point);
      table_color_(v, u) = to_bgr(wood(on_table) / (1 + 0.35 * on_table.squaredNorm()));
      table_depth_m_(v, u) = static_cast<float>(point.z());
      table_in_lamp_view_(v, u) = cv::Vec2d(lamp_pixel.x(), lamp_pixel.y());
    }
  }
}

RenderedFrame Renderer::film(const std::vector<SceneObject>& props) {
  Ensemble all(props);
  all.move(camera_to_lamp_ * table_to_camera_);
  lamp_view_.draw(all.mesh);
  all.move(camera_to_lamp_.inverse());
  view_.draw(all.mesh);
  const Points normals = shapes::vertex_normals(all.mesh);

  RenderedFrame rendered{shadowed_table(), table_depth_m_.clone(), cv::Mat1b(table_depth_m_.size(), 0)};
  for (int v = view_.box.y; v < view_.box.br().y; ++v) {
    for (int u = view_.box.x; u < view_.box.br().x; ++u) {
      if (view_.depth(v, u) > rendered.depth_m(v, u)) {
        continue;
      }
      const Triangle& triangle = all.mesh.triangles[view_.element(v, u)];
      const std::size_t prop = all.prop_of_triangle[view_.element(v, u)];
      const Vector3d point = camera().back_project(Vector2d(u, v), view_.depth(v, u));
      const shapes::Stencil at =
          shapes::point_on(triangle, shapes::barycentric(point, triangle, all.mesh.vertices));
      rendered.color(v, u) = to_bgr(shade(props[prop].paint(at.of(all.material)), point, at.of(normals)));
      rendered.depth_m(v, u) = view_.depth(v, u);
      rendered.mask(v, u) = prop == 0 ? 255 : 0;
    }
  }
  return rendered;
}

cv::Mat3b Renderer::shadowed_table() const {
  const int penumbra_px = lamp_view_.element.cols / 100 | 1;
  cv::Mat1b light(lamp_view_.element.size(), 255);
  light.setTo(255 * ambient_light, lamp_view_.element >= 0);
  cv::blur(light, light, {penumbra_px, penumbra_px});
  cv::Mat1b on_table;
  cv::remap(light, on_table, table_in_lamp_view_, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::Mat3b color;
  cv::cvtColor(on_table, color, cv::COLOR_GRAY2BGR);
  cv::multiply(color, table_color_, color, 1.0 / 255);
  return color;
}

/// The share of the lamp that a point sees, from the pixels around it in the lamp's view.
double Renderer::lamplight_at(const Vector3d& point) const {
  const Vector3d from_lamp = camera_to_lamp_ * point;
  const Vector2d pixel = lamp_view_.camera.project(from_lamp);
  // A sloping surface would shadow itself with less slack.
  const double blocker_z = from_lamp.z() * (1 - 4 / lamp_view_.camera.fx);
  const cv::Point centre(nearest_int(pixel.x()), nearest_int(pixel.y()));
  int blocked = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const cv::Point near = centre + cv::Point(tap % 3 - 1, tap / 3 - 1);
    blocked += static_cast<int>(lamp_view_.covers(near) && lamp_view_.depth(near) < blocker_z);
  }
  return 1 - blocked / 9.0;
}

/// Light from the room, which is brightest on what faces the camera, and from the lamp, with a slight gloss.
Colour Renderer::shade(const Colour& paint, const Vector3d& point, Vector3d normal) const {
  const Vector3d to_camera = -point.normalized();
  normal = (normal.dot(to_camera) < 0 ? -normal : normal).normalized();
  const double lamplight = lamplight_at(point);
  const double room = ambient_light * (0.6 + 0.45 * normal.dot(to_camera));
  const double lamp = 0.45 * lamplight * std::max(normal.dot(to_lamp_), 0.0);
  const double gloss = square(square(square(square(normal.dot((to_lamp_ + to_camera).normalized())))));
  return paint * (room + lamp) + 0.07 * lamplight * gloss;
}

}  // namespace limber::simulation
