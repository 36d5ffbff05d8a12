#include "trackers/observation/observation_model.hpp"

#include "shapes/mesh/geometry.hpp"
#include "trackers/observation/view.hpp"

namespace limber::tracking {
namespace {

class DepthObservation final : public ObservationModel {
 public:
  [[nodiscard]] bool is_behind_model(const View& view, const Eigen::Vector3d& point,
                                     cv::Point pixel) const override {
    const Mesh& mesh = view.mesh();
    const double tolerance = 1.6 * mesh.radius_m + view.frame().pixel_size_m(point.z());
    if (view.rendering().depth(pixel) > point.z() - tolerance) {
      return false;
    }
    if (mesh.triangles.empty()) {
      return true;
    }
    // On a steep surface the depth changes much within one pixel, so ask how far the point is from that
    // surface.
    const int triangle = view.rendering().element(pixel);
    return std::abs(view.normal_of(triangle).dot(point - mesh.vertices.col(mesh.triangles[triangle][0]))) >
           tolerance;
  }

  [[nodiscard]] int blur_px(const Mesh& /*mesh*/, Visibility visibility) const override {
    return visibility == Visibility::contradicted ? 2 : 0;
  }

  [[nodiscard]] bool lacks_depth(const View& view) const override {
    const cv::Mat1f& depth = view.frame().depth;
    const cv::Rect box = vision::box_around(view.pixels(), 4) & view.frame().bounds();
    for (int v = box.y; v < box.br().y; ++v) {
      if (std::any_of(depth[v] + box.x, depth[v] + box.br().x, [](float value) { return value > 0; })) {
        return false;
      }
    }
    return !box.empty();
  }

  [[nodiscard]] bool holes_may_hide(const vision::Observation& frame) const override {
    return !frame.is_cut_out;
  }

  [[nodiscard]] double distance_under(const vision::Observation& frame, const cv::Mat1b& mask,
                                      const cv::Rect& box) const override {
    std::vector<float> depths = vision::depths_under(mask(box), frame.depth(box));
    return quantile(depths, 0.4);  // What is smeared lies too far.
  }

  [[nodiscard]] std::vector<Eigen::Vector3d> points_under(const vision::Observation& frame,
                                                          const cv::Mat1b& mask, int most) const override {
    return vision::points_under(mask, frame, most);
  }

  [[nodiscard]] std::vector<Segment> rigid_links(const Mesh& mesh) const override {
    return shapes::links_of(mesh);
  }
};

class ImageObservation final : public ObservationModel {
 public:
  [[nodiscard]] bool is_behind_model(const View& /*view*/, const Eigen::Vector3d& /*point*/,
                                     cv::Point /*pixel*/) const override {
    return false;
  }

  /// A hidden point beside a region is more likely on its outline than under a cover.
  [[nodiscard]] int blur_px(const Mesh& mesh, Visibility visibility) const override {
    return visibility == Visibility::contradicted ? 2 : static_cast<int>(mesh.radius_m == 0);
  }

  [[nodiscard]] bool lacks_depth(const View& /*view*/) const override { return false; }
  [[nodiscard]] bool holes_may_hide(const vision::Observation& /*frame*/) const override { return false; }

  [[nodiscard]] double distance_under(const vision::Observation& /*frame*/, const cv::Mat1b& mask,
                                      const cv::Rect& box) const override {
    return cv::countNonZero(mask(box)) > 0 ? image_plane_m : 0;
  }

  [[nodiscard]] std::vector<Eigen::Vector3d> points_under(const vision::Observation& frame,
                                                          const cv::Mat1b& mask, int most) const override {
    std::vector<cv::Point> pixels;
    cv::findNonZero(mask, pixels);
    const int stride = std::max(1, nearest_int(std::sqrt(static_cast<double>(pixels.size()) / most)));
    std::vector<Eigen::Vector3d> points;
    for (const cv::Point& pixel : pixels) {
      if (pixel.x % stride == 0 && pixel.y % stride == 0) {
        points.push_back(on_image_plane(frame, {pixel.x, pixel.y}));
      }
    }
    return points;
  }

  [[nodiscard]] std::vector<Segment> rigid_links(const Mesh& /*mesh*/) const override { return {}; }
};

}  // namespace

const ObservationModel& observation_in_3d() {
  static const DepthObservation model;
  return model;
}

const ObservationModel& observation_in_2d() {
  static const ImageObservation model;
  return model;
}

}  // namespace limber::tracking
