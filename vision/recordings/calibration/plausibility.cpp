#include "vision/recordings/calibration/plausibility.hpp"

#include <fmt/core.h>

#include "core/numbers.hpp"
#include "vision/observation.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {

Calibration fitted_to(cv::Size size, Calibration calibration, const RawStream& stream) {
  constexpr double shortest_focal_length = 0.09;  // As a share of the width: a view of 160 degrees.
  constexpr double usual_offset = 0.12;  // Of the principal point from the middle, as a share of a side.

  const std::filesystem::path origin =
      calibration.origin.empty() ? stream.path : std::filesystem::path(calibration.origin);
  const bool states_size = !calibration.size.empty();
  if (states_size && calibration.size != size) {
    reject(origin,
           fmt::format("is for {} pictures, but those of {} are {}. Give the intrinsics for that size.",
                       size_text(calibration.size), stream.path.string(), size_text(size)));
  }
  calibration.size = size;
  const auto& [fx, fy, cx, cy] = calibration.camera;
  if (fx < shortest_focal_length * size.width || fy < shortest_focal_length * size.height) {
    reject(origin,
           fmt::format(
               "has a focal length of {:g} for pictures of {}, which is probably in millimetres or a share "
               "of the picture. Give fx, fy, cx and cy in pixels.",
               fx, size_text(size)));
  }

  // The principal point of a whole image is near its middle, so twice it tells the size that was
  // calibrated.
  const Eigen::Array2d ratio((2 * cx + 1) / size.width, (2 * cy + 1) / size.height);
  const double offset = (ratio - 1).abs().maxCoeff() / 2;
  const bool is_outside = cx <= 0 || cy <= 0 || cx >= size.width - 1 || cy >= size.height - 1;
  const bool is_scaled =
      !states_size && offset > usual_offset && std::abs(ratio.x() / ratio.y() - 1) < usual_offset;
  const std::string facts = fmt::format(
      "has its principal point at {:g}, {:g}, as for pictures of about {:.0f}x{:.0f}, but those of {} are {}",
      cx, cy, 2 * cx + 1, 2 * cy + 1, stream.path.string(), size_text(size));
  if ((is_outside || is_scaled) && !calibration.may_be_off_centre) {
    reject(origin,
           facts +
               ". Give the intrinsics for that size. If the pictures are cut from larger ones, give the "
               "intrinsics of those, and \"roi: {x_offset: U, y_offset: V, width: W, height: H}\".");
  }
  if (!calibration.origin.empty() && (is_outside || (offset > usual_offset && !states_size))) {
    (*stream.warnings)["principal point"] =
        fmt::format("{}: {}. They are taken to be cut from larger ones.", origin.string(), facts);
  }
  return calibration;
}

double float_counts_per_m(const cv::Mat1f& depth, std::optional<double> given, const RawStream& stream) {
  // The ranges of depth cameras in metres and in millimetres do not meet.
  constexpr double nearest_m = 0.01;
  constexpr double farthest_m = 60;

  std::vector<float> known = vision::depths_under(depth < FLT_MAX, depth);
  const double typical = quantile(known, 0.5);
  if (given && typical > 0 && typical / *given < nearest_m) {
    stream.warn("depth scale", "its depth is float metres already, so --depth-scale does not apply.");
    return 1;
  }
  if (given || typical < farthest_m) {
    return given.value_or(1);
  }
  if (!stream.stated_counts_per_m) {
    reject(stream.path,
           fmt::format(
               "has float depth of about {:.4g}, which cannot be metres. Give its unit with --depth-scale: "
               "1000 for millimetres.",
               typical));
  }
  return *stream.stated_counts_per_m;
}

}  // namespace limber::recordings
