#include "trackers/observation/image_segmenter.hpp"

#include <opencv2/imgproc.hpp>

namespace limber::tracking {

ImageCurve image_curve_of(const View& view) {
  const Mesh& mesh = view.mesh();
  if (mesh.radius_m > 0 || mesh.segments.empty()) {
    return {view.pixels(), mesh.radius_m / view.frame().pixel_size_m(image_plane_m)};
  }
  ImageCurve outline{Eigen::Matrix2Xd(2, mesh.segments.size())};
  for (int index = 0; index < outline.line.cols(); ++index) {
    outline.line.col(index) = view.pixels().col(mesh.segments[index][0]);
  }
  return outline;
}

cv::Mat1b ImageCurve::drawn(cv::Size size, double margin_px) const {
  constexpr int fraction_bits = 4;
  std::vector<cv::Point> points;
  for (Eigen::Index index = 0; index < line.cols(); ++index) {
    // OpenCV fills the pixels that an outline touches, which is half a pixel too many.
    const Eigen::Vector2d point = line.col(index) - (radius_px > 0 ? 0 : 0.5) * normal_at(index);
    points.push_back(vision::nearest_pixel(point.cwiseMax(-1e5).cwiseMin(1e5) * (1 << fraction_bits)));
  }
  cv::Mat1b image(size, 0);
  if (radius_px > 0) {
    const int width_px = std::clamp(nearest_int(2 * (radius_px + margin_px)), 1, 4096);
    cv::polylines(image, points, false, 255, width_px, cv::LINE_8, fraction_bits);
  } else {
    cv::fillPoly(image, std::vector<std::vector<cv::Point>>{points}, 255, cv::LINE_8, fraction_bits);
  }
  return image;
}

Eigen::Vector2d ImageCurve::normal_at(Eigen::Index index) const {
  const Eigen::Index count = line.cols();
  const auto point = [&](Eigen::Index at) {
    return line.col(radius_px > 0 ? std::clamp<Eigen::Index>(at, 0, count - 1) : (at + count) % count);
  };
  const Eigen::Vector2d along = point(index + 1) - point(index - 1);
  return Eigen::Vector2d(along.y(), -along.x()).normalized();
}

}  // namespace limber::tracking
