#include "trackers/observation/view.hpp"

#include "shapes/mesh/geometry.hpp"

namespace limber::tracking {
namespace {

bool accounts_for(const View& view, cv::Point pixel) {
  constexpr int slack_px = 3;
  const Rendering& rendering = view.rendering();
  // A thin thing's depth is smeared.
  const double depth_m = view.mesh().radius_m > 0 ? 0 : view.frame().depth_at(pixel);
  return std::ranges::any_of(
      std::array<cv::Point, 5>{{{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}}, [&](cv::Point way) {
        const cv::Point near = pixel + slack_px * way;
        return rendering.covers(near) && (depth_m == 0 || std::abs(rendering.depth(near) - depth_m) <
                                                              1.5 * view.depth_margin_m(depth_m));
      });
}

}  // namespace

View::View(const ObservationModel& model, vision::Observation frame, Mesh mesh)
    : model_(&model),
      frame_(std::move(frame)),
      in_loop_(mesh),
      mesh_(std::move(mesh)),
      pixels_(2, mesh_.vertices.cols()),
      normals_(3, mesh_.triangles.size()),
      is_closed_(shapes::is_closed(mesh_)),
      rendering_(frame_.camera, {}) {
  move_to(mesh_.vertices);
}

void View::show(vision::Observation frame, Points vertices) {
  frame_ = std::move(frame);
  move_to(std::move(vertices));
}

void View::move_to(Points vertices) {
  in_loop_.vertices = std::move(vertices);
  mesh_.vertices = frame_.to_camera * in_loop_.vertices;
  is_drawn_ = false;
  for (int vertex = 0; vertex < pixels_.cols(); ++vertex) {
    pixels_.col(vertex) = frame_.camera.project(mesh_.vertices.col(vertex));
  }
  for (int triangle = 0; triangle < normals_.cols(); ++triangle) {
    normals_.col(triangle) = shapes::area_vector(mesh_.triangles[triangle], mesh_.vertices).normalized();
  }
}

const Rendering& View::rendering() const {
  if (!is_drawn_) {
    if (rendering_.depth.size() != frame_.size()) {
      rendering_ = Rendering(frame_.camera, frame_.size());
    }
    rendering_.camera = frame_.camera;
    rendering_.draw(mesh_, is_closed_);
    is_drawn_ = true;
  }
  return rendering_;
}

bool View::is_self_occluded(const Eigen::Vector3d& point) const {
  const cv::Point pixel = vision::nearest_pixel(frame_.camera.project(point));
  return point.z() <= 0 || !frame_.bounds().contains(pixel) || model_->is_behind_model(*this, point, pixel);
}

double View::unexplained_share() const {
  constexpr double most_samples = 3000;
  const cv::Rect& region = frame_.region;
  const int stride = 1 + static_cast<int>(std::sqrt(region.area() / most_samples));
  double all = 1;
  double unexplained = 0;
  for (int v = region.y; v < region.br().y; v += stride) {
    for (int u = region.x + v / stride % stride; u < region.br().x; u += stride) {
      if (frame_.object(v, u) >= vision::Observation::likely) {
        ++all;
        unexplained += static_cast<int>(!accounts_for(*this, {u, v}));
      }
    }
  }
  return unexplained / all;
}

TrackedPoint View::report(const shapes::MaterialPoint& point) const {
  const Eigen::Vector3d on_model = point.anchor().of(mesh_.vertices);
  const Eigen::Vector3d position = on_model + frame().to_camera.linear() * point.offset();
  const Eigen::Vector2d pixel = frame().camera.project(position);
  // A small offset is the model's own error, which must not bury the point under the model.
  const bool is_on_model = point.offset().norm() < depth_margin_m(position.z());
  return {position, pixel,
          !is_self_occluded(is_on_model ? on_model : position) &&
              visibility_at(vision::nearest_pixel(pixel), position.z()) != Visibility::hidden};
}

double View::depth_margin_m(double depth_m) const {
  return 1.6 * mesh_.radius_m + 3 * frame_.depth_noise_m(depth_m) + 3 * frame_.pixel_size_m(depth_m);
}

Visibility View::visibility_at(cv::Point pixel, double depth_m) const {
  constexpr int surely = 180;
  if (!frame_.bounds().contains(pixel)) {
    return Visibility::hidden;
  }
  const double depth = frame_.depth_at(pixel);
  const double margin = depth_margin_m(depth_m);
  const bool is_nearer = depth > 0 && depth < depth_m - margin;
  if (frame_.is_object(pixel)) {
    // Depth alone cannot tell the object from something just in front of it.
    return is_nearer && frame_.color.empty() && frame_.given_mask.empty() ? Visibility::hidden
                                                                          : Visibility::seen;
  }
  const bool is_empty = depth > depth_m + margin || (!is_nearer && frame_.background(pixel) > surely);
  return is_empty ? Visibility::contradicted : Visibility::hidden;
}

Visibility View::visibility_of(const Eigen::Vector3d& point) const {
  if (is_self_occluded(point)) {
    return Visibility::hidden;
  }
  const cv::Point pixel = vision::nearest_pixel(frame_.camera.project(point));
  const Visibility visibility = visibility_at(pixel, point.z());
  if (const int blur = visibility == Visibility::seen ? 0 : model_->blur_px(mesh_, visibility); blur > 0) {
    for (int k = 0; k < 9; ++k) {
      if (frame_.is_object(pixel + blur * cv::Point(k % 3 - 1, k / 3 - 1))) {
        return Visibility::seen;
      }
    }
  }
  return visibility;
}

}  // namespace limber::tracking
