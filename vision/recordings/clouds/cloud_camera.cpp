#include "vision/recordings/clouds/cloud_camera.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/point_index.hpp"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "vision/observation.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/clouds/cloud_view.hpp"

namespace limber::recordings {
namespace {

cv::Mat disc(int radius_px) {
  return cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * radius_px + 1, 2 * radius_px + 1});
}

/// The places in `points` of those that have at least two others within `radius`, or of all if that is 0.
std::vector<int> without_strays(const std::vector<Eigen::Vector3d>& points, double radius) {
  std::vector<int> kept(points.size());
  std::iota(kept.begin(), kept.end(), 0);
  if (radius > 0 && !points.empty()) {
    const shapes::PointIndex index(shapes::to_points(points));
    std::erase_if(kept, [&](int place) {
      std::array<int, 3> nearest{};
      return index.nearest(points[place], nearest).size() < nearest.size() ||
             (points[nearest.back()] - points[place]).norm() > radius;
    });
  }
  return kept;
}

}  // namespace

CloudCamera::CloudCamera(const Cloud& first, const std::optional<Calibration>& calibration,
                         const std::optional<Eigen::Isometry3d>& to_camera)
    : to_camera_(to_camera ? *to_camera
                           : (calibration ? viewpoint_for(first) : viewpoint_of(first)).inverse()),
      has_own_images_(to_camera.has_value()),
      has_colors_(!first.colors.empty()),
      calibration_(calibration ? *calibration : calibration_for(first, to_camera_)) {
  constexpr double widest_spacing_px = 12;
  const Camera& camera = calibration_.camera;
  if (calibration_.size.empty()) {
    const bool is_organised = first.width < first.points.size();
    const auto twice = [](double centre) {
      return static_cast<std::uint64_t>(std::max(2 * centre + 1, 0.0)) / 2 * 2;
    };
    calibration_.size = is_organised ? checked_size(first.width, first.points.size() / first.width)
                                     : checked_size(twice(camera.cx), twice(camera.cy));
  }
  calibration_.size = checked_size(calibration_.size.width, calibration_.size.height);
  const std::vector<Eigen::Vector2d> rays = rays_of(first, to_camera_);
  const double spacing_px = camera.fx * spacing_of(rays, 0.9);
  if (!lie_on_pixels(rays, camera) || spacing_px > 1.5) {
    spacing_px_ = std::clamp(spacing_px, 0.5, widest_spacing_px);
  }
}

void CloudCamera::describe_in(RawStream& stream) const {
  stream.rig = {calibration_, {}};
  stream.draws_clouds = true;
  // The points' rays are straight already.
  if (has_own_images_ && calibration_.lens.distorts()) {
    stream.rig.depth = {calibration_.camera, calibration_.size};
  }
  if (!has_own_images_) {
    stream.rig.color->lens = {};
    stream.rig.color->may_be_off_centre = true;
    const bool is_own = to_camera_.translation().isZero(0);
    stream.notes.emplace_back(is_own ? "clouds: seen from their origin, as in a camera's frame"
                                     : "clouds: seen from outside their origin, as in a robot's frame");
    stream.has_plain_images = false;
    stream.format += " of clouds";
    stream.mount = to_camera_.inverse();
  }
}

Frame CloudCamera::frame_of(const Cloud& cloud) const {
  constexpr double stray_spacings = 3;
  const Camera& camera = calibration_.camera;
  const cv::Rect bounds({}, calibration_.size);
  std::vector<std::size_t> in_view;
  std::vector<Eigen::Vector3d> places;  // In pixels; depth counts for less, since it is noisier.
  for (std::size_t index = 0; index < cloud.points.size(); ++index) {
    const Eigen::Vector3d point = to_camera_ * cloud.points[index];
    if (const Eigen::Vector2d pixel = camera.project(point);
        point.z() > 1e-3 && bounds.contains(vision::nearest_pixel(pixel))) {
      in_view.push_back(index);
      places.emplace_back(pixel.x(), pixel.y(), camera.fx * std::log(point.z()) / 4);
    }
  }
  const std::vector<int> kept = without_strays(places, stray_spacings * spacing_px_);
  cv::Mat1f depth_m(calibration_.size, 0.F);
  cv::Mat3b color(has_colors_ ? calibration_.size : cv::Size(), cv::Vec3b());
  for (const int place : kept) {
    const std::size_t index = in_view[place];
    const Eigen::Vector3d point = to_camera_ * cloud.points[index];
    const cv::Point pixel = vision::nearest_pixel(camera.project(point));
    if (depth_m(pixel) == 0 || point.z() < depth_m(pixel)) {
      depth_m(pixel) = static_cast<float>(point.z());
      if (has_colors_ && !cloud.colors.empty()) {
        color(pixel) = cloud.colors[index];
      }
    }
  }
  // An organised cloud has colours also where it has no depth.
  if (spacing_px_ == 0 && cloud.colors.size() == color.total() && std::cmp_equal(cloud.width, color.cols)) {
    std::ranges::copy(cloud.colors, color.begin());
  }
  Frame frame;
  frame.depth = depth_m;
  frame.color = color;
  if (spacing_px_ > 0) {
    close_gaps(frame);
  }
  return frame;
}

/// Closing the inverse of depth fills the gaps between points, and covers what shows through them.
void CloudCamera::close_gaps(Frame& frame) const {
  constexpr double same_surface = 1.03;
  const int reach_px = cvCeil(1.8 * spacing_px_);
  const cv::Mat1f depth_m = frame.depth;
  cv::Mat1f nearness = 1 / depth_m;
  nearness.setTo(0, depth_m == 0);
  cv::dilate(nearness, nearness, disc(reach_px));
  cv::erode(nearness, nearness, disc(reach_px - cvRound(spacing_px_ / 2)));
  const cv::Mat1b is_measured = (depth_m > 0) & (depth_m.mul(nearness) < same_surface);
  cv::Mat1b is_gap = (nearness > 0) & ~is_measured;

  // A gap takes the mean of the measurements around it, unless they are of two surfaces.
  const auto mean_of_measured = [&](const cv::Mat& values) {
    cv::Mat sums = cv::Mat::zeros(values.size(), CV_32FC(values.channels()));
    cv::Mat counts = sums.clone();
    cv::add(sums, values, sums, is_measured, sums.type());
    counts.setTo(cv::Scalar::all(1), is_measured);
    for (cv::Mat* const each : {&sums, &counts}) {
      cv::GaussianBlur(*each, *each, {2 * reach_px + 1, 2 * reach_px + 1}, spacing_px_ / 2 + 0.3);
    }
    return cv::Mat(sums / cv::max(counts, 1e-20));
  };
  cv::Mat1f filling = 1 / nearness;
  const cv::Mat1f mean_m = mean_of_measured(depth_m);
  mean_m.copyTo(filling, cv::abs(mean_m.mul(nearness) - 1) < same_surface - 1);
  filling.copyTo(frame.depth, is_gap);
  if (!frame.color.empty()) {
    cv::Mat colors;
    mean_of_measured(frame.color).convertTo(colors, CV_8U);
    colors.copyTo(frame.color, is_gap);
  }
}

}  // namespace limber::recordings
