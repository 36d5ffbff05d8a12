#include "trackers/first_frame.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "vision/survey.hpp"

namespace limber {

Observation observe_first(const Frame& first, const cv::Mat& mask) {
  constexpr double nearest_m = 0.03;
  constexpr double farthest_m = 12;
  constexpr std::size_t fewest_depths = 10;
  Observation frame;
  frame.load(first);
  frame.object = binary_mask(mask, frame.depth.size());
  frame.background = ~frame.object;
  frame.region = frame.bounds();
  if (cv::countNonZero(frame.object) == 0) {
    throw InputError("the mask is empty: paint the object in any value but zero");
  }
  std::vector<float> depths = depths_under(frame.object, frame.depth);
  if (depths.size() < fewest_depths) {
    throw InputError(
        "there is almost no depth under the mask: check that it marks the object in the first frame, and "
        "that depth is aligned to colour");
  }
  const double distance_m = quantile(depths, 0.5);
  if (distance_m < nearest_m || distance_m > farthest_m) {
    throw InputError(
        fmt::format("the object would be {:.3g} m from the camera, outside {} to {} m: the unit of depth is "
                    "probably wrong, so set the depth scale (counts per metre)",
                    distance_m, nearest_m, farthest_m));
  }
  constexpr double nearly_all = 0.97;
  frame.is_cut_out = cv::mean(frame.depth == 0, frame.background)[0] > nearly_all * 255;
  frame.noise_per_m = estimate_noise_per_m(frame.depth, distance_m);
  return frame;
}

Surroundings surroundings_of(const Observation& first, std::optional<Eigen::Vector3d> down) {
  if (down) {
    if (!down->allFinite() || down->isZero()) {
      throw InputError("gravity's direction has no length: give a vector such as 0,1,0");
    }
    down->stableNormalize();
  }
  Surroundings surroundings{.table = find_table(first, first.object, down)};
  if (down) {
    surroundings.gravity = standard_gravity * *down;
  } else if (surroundings.table) {
    surroundings.gravity = -standard_gravity * surroundings.table->normal;
  }
  return surroundings;
}

}  // namespace limber
