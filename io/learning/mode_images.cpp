#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "io/learning/model_file.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::io {
namespace {

constexpr int panel_px = 320;

/// Draws the first two coordinates of `points`, which lie between -1 and 1.
void draw_shape(cv::Mat3b panel, const Points& points, const std::vector<Segment>& links,
                const cv::Scalar& colour) {
  constexpr int bits = 4;
  const auto pixel = [&](Eigen::Index index) {
    const Eigen::Array3d at = (points.col(index).array() + 1) * (panel_px << bits) / 2;
    return cv::Point(nearest_int(at.x()), nearest_int(at.y()));
  };
  for (const auto& [from, to] : links) {
    cv::line(panel, pixel(from), pixel(to), colour, 1, cv::LINE_AA, bits);
  }
  for (Eigen::Index index = 0; std::ssize(links) <= points.cols() && index < points.cols(); ++index) {
    cv::circle(panel, pixel(index), 2 << bits, colour, cv::FILLED, cv::LINE_AA, bits);
  }
}

}  // namespace

Eigen::VectorXd variance_shares(const LearnedShape& shape) {
  const double left =
      square(shape.residual) * shape.dimensions * static_cast<double>(shape.mean.vertices.cols());
  return shape.modes.colwise().squaredNorm() / (shape.modes.squaredNorm() + left);
}

cv::Mat3b mode_image(const LearnedShape& shape, int mode) {
  const Points& mean = shape.mean.vertices;
  const Points change = 2 * Points::Map(shape.modes.col(mode).data(), 3, mean.cols());
  const std::vector<Segment> links = shapes::links_of(shape.mean);
  const double extent = 1.15 * std::max((mean + change).colwise().norm().maxCoeff(),
                                        (mean - change).colwise().norm().maxCoeff());
  const int views = shape.dimensions == 2 ? 1 : 3;
  const Eigen::Matrix3d axes = views == 1 ? Eigen::Matrix3d::Identity() : shapes::principal_axes(mean);
  cv::Mat3b image(views * panel_px, 3 * panel_px, cv::Vec3b::all(255));
  for (int view = 0; view < views; ++view) {
    Eigen::Matrix3d facing = Eigen::Matrix3d::Zero();
    facing.row(0) = axes.col(view == 2 ? 1 : 0) / extent;
    facing.row(1) = axes.col(view == 0 ? 1 : 2) / extent;
    for (int step = -1; step <= 1; ++step) {
      const cv::Mat3b panel = image({(step + 1) * panel_px, view * panel_px, panel_px, panel_px});
      draw_shape(panel, facing.lazyProduct(mean), links, cv::Scalar::all(215));
      draw_shape(panel, facing.lazyProduct(mean + step * change), links, cv::Scalar(130, 140, 15));
      const std::string caption = step == 0 ? fmt::format("mode {}: {:.1f}% of the variance", mode + 1,
                                                          100 * variance_shares(shape)[mode])
                                            : fmt::format("{:+} sd", 2 * step);
      cv::putText(panel, view == 0 ? caption : "", {10, 20}, cv::FONT_HERSHEY_SIMPLEX, 0.5,
                  cv::Scalar::all(40), 1, cv::LINE_AA);
    }
  }
  return image;
}

}  // namespace limber::io
