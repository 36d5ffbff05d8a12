#include "trackers/cues/landmark_filters.hpp"

#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"
#include "trackers/observation/image_segmenter.hpp"

namespace limber::tracking {
namespace {

constexpr float least_response = 0.35F;

cv::Mat1b grey_of(const vision::Observation& frame) {
  cv::Mat1b grey;
  cv::cvtColor(frame.color, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

struct Peak {
  Eigen::Vector2d offset;
  Eigen::Matrix2d covariance;
};

/// Reads responses as log probabilities, and prefers those near `expected`. All is in cells from their
/// middle.
Peak peak_of(const FeatureMaps::Responses& responses, const Eigen::Vector2d& expected) {
  constexpr double sharpness = 12;
  constexpr double leash_cells = 2.5;
  const float highest = responses.maxCoeff();
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  for (int v = 0; v < responses.cols(); ++v) {
    for (int u = 0; u < responses.rows(); ++u) {
      const Eigen::Vector3d place(u - FeatureMaps::search_cells, v - FeatureMaps::search_cells, 1);
      const double log_weight = sharpness * (responses(u, v) - highest) -
                                (place.head<2>() - expected).squaredNorm() / (2 * square(leash_cells));
      moments += std::exp(static_cast<float>(std::max(log_weight, -60.0))) * place * place.transpose();
    }
  }
  moments /= moments(2, 2);
  const Eigen::Vector2d mean = moments.topRightCorner<2, 1>();
  return {mean, moments.topLeftCorner<2, 2>() - mean * mean.transpose()};
}

}  // namespace

void LandmarkFilterCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  constexpr double label_noise_cells = 0.7;
  constexpr double doubtful_response = 0.4;
  const vision::Observation& frame = view.frame();
  if (filters_.empty()) {
    return;
  }
  if (round.is_first()) {
    maps_.emplace(grey_of(frame), pose_of(mean_, view.pixels()), view.pixels());
  }
  const FeatureMaps& maps = maps_.value();
  const double pixel_m = frame.pixel_size_m(view.distance_m());
  const double reach_cells = round.reach_m / pixel_m / maps.to_pixels(0).linear().col(0).norm();
  const int level = round.progress > 0.7
                        ? 0
                        : std::clamp(nearest_int(std::log2(reach_cells / FeatureMaps::search_cells)), 0,
                                     FeatureMaps::level_count - 1);
  const Eigen::Affine2d to_pixels = maps.to_pixels(level);
  const Eigen::Matrix2Xd cells = to_pixels.inverse() * view.pixels();
  responses_.assign(cells.cols(), 0);
  for (int index = 0; index < cells.cols(); ++index) {
    if (!frame.bounds().contains(vision::nearest_pixel(view.pixels().col(index)))) {
      continue;
    }
    const cv::Point middle = vision::nearest_pixel(cells.col(index));
    const Eigen::Vector2d expected = cells.col(index) - Eigen::Vector2d(middle.x, middle.y);
    const FeatureMaps::Responses responses = maps.responses(level, filters_[level].col(index).data(), middle);
    responses_[index] =
        responses.block<5, 5>(FeatureMaps::search_cells - 2, FeatureMaps::search_cells - 2).maxCoeff();
    const auto [offset, covariance] = peak_of(responses, expected);
    const Eigen::Matrix2d to_metres = pixel_m * to_pixels.linear();
    const Eigen::Matrix2d noise = covariance + square(label_noise_cells) * Eigen::Matrix2d::Identity();
    // A cover has edges of its own. They are told by being weak, or by lying off the shape that the others
    // agree on.
    const double belief =
        (1 - robust_weight(square(std::max(responses.maxCoeff(), 0.F)), square(doubtful_response))) *
        square(robust_weight((offset - expected).norm(), 4 - 2 * round.progress));
    matches.push_back(flat_match(view, {{index, 1}}, to_metres * (offset - expected),
                                 belief * (to_metres * noise * to_metres.transpose()).inverse()));
  }
}

void LandmarkFilterCue::learn(const View& view) {
  if (filters_.empty()) {
    FilterLearner learner(mean_);
    learner.add(grey_of(view.frame()), view.pixels());
    filters_ = learner.filters();
  }
}

std::optional<Recognition> LandmarkFilterCue::recognise(const View& view) const {
  std::vector<bool> found(mean_.cols(), true);
  for (std::size_t index = 0; index < responses_.size(); ++index) {
    found[index] = responses_[index] > least_response;
  }
  return recognition_of(view, found);
}

std::optional<double> LandmarkFilterCue::familiarity(const View& /*view*/) const {
  const auto missing =
      std::ranges::count_if(responses_, [](float response) { return response <= least_response; });
  return 1 - static_cast<double>(missing) / static_cast<double>(mean_.cols());
}

Recognition recognition_of(const View& view, const std::vector<bool>& found) {
  constexpr double share_by_chance = 0.3;
  const vision::Observation& frame = view.frame();
  const Eigen::Matrix2Xd& pixels = view.pixels();
  const auto pixel = [&](Eigen::Index index) { return vision::nearest_pixel(pixels.col(index)); };
  const int radius_px = nearest_int(0.03 * shapes::diagonal_of(pixels)) + 2;
  cv::Mat1b shown = image_curve_of(view).drawn(frame.size());
  int in_view = 0;
  for (Eigen::Index index = 0; index < pixels.cols(); ++index) {
    in_view += static_cast<int>(frame.bounds().contains(pixel(index)));
    if (!found[index]) {
      cv::circle(shown, pixel(index), radius_px, 0, cv::FILLED);
    }
  }
  for (Eigen::Index index = 0; index < pixels.cols(); ++index) {
    if (found[index]) {
      cv::circle(shown, pixel(index), 1, 255, cv::FILLED);
    }
  }
  const auto count = static_cast<double>(std::count(found.begin(), found.end(), true));
  return {shown, in_view > 0 ? count / (share_by_chance * in_view) : 1};
}

}  // namespace limber::tracking
