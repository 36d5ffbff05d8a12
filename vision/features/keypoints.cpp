#include "vision/features/keypoints.hpp"

#include <Eigen/Cholesky>
#include <numbers>
#include <optional>

#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

using Rings = KeypointMap::Rings;

/// The cosines and sines of the spokes' angles, times 0, 1 and 2.
using Harmonics = Eigen::Matrix<float, 5, KeypointMap::spokes>;

const Harmonics& ring_harmonics() {
  static const Harmonics harmonics = [] {
    Harmonics table;
    for (int spoke = 0; spoke < KeypointMap::spokes; ++spoke) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(spoke) / KeypointMap::spokes;
      table.col(spoke) << 1, std::cos(angle), std::sin(angle), std::cos(2 * angle), std::sin(2 * angle);
    }
    return table;
  }();
  return harmonics;
}

/// The object's colours and depth, smoothed and spread a little beyond it.
class SmoothTexture {
 public:
  SmoothTexture(const Observation& frame, double radius_m) : frame_(&frame), radius_m_(radius_m) {
    constexpr float dark = 16;
    constexpr double most_radius_px = 16;
    box_ = cv::boundingRect(frame.object >= Observation::likely);
    const cv::Mat1b is_object = frame.object(box_) >= Observation::likely;
    const double distance_m = cv::mean(frame.depth(box_), is_object & (frame.depth(box_) > 0))[0];
    const double radius_px = radius_m / frame.pixel_size_m(std::max(distance_m, 1e-3));
    cell_px_ = std::max(nearest_int(radius_px / most_radius_px), 1);
    radius_cells_ = std::min(radius_px / cell_px_, 2 * most_radius_px);
    const cv::Size cells((box_.width + cell_px_ - 1) / cell_px_, (box_.height + cell_px_ - 1) / cell_px_);
    colours_ = cv::Mat4f::zeros(cells);
    depths_ = cv::Mat2f::zeros(cells);
    for (int v = 0; v < cells.height; ++v) {
      for (int u = 0; u < cells.width; ++u) {
        if (const cv::Point pixel = pixel_of({u, v}); frame.is_object(pixel)) {
          const auto channel = [&](int index) {
            return std::log(dark + static_cast<float>(frame.color(pixel)[index]));
          };
          colours_(v, u) = {channel(1), channel(0) - channel(1), channel(2) - channel(1), 1};
          depths_(v, u) = {frame.depth(pixel), frame.depth(pixel) > 0 ? 1.F : 0.F};
        }
      }
    }
    cv::GaussianBlur(colours_, colours_, {}, radius_cells_ / 9 + 0.1);
    cv::GaussianBlur(depths_, depths_, {}, radius_cells_ / 4 + 0.1);
  }

  [[nodiscard]] cv::Size cells() const { return colours_.size(); }
  [[nodiscard]] int stride() const { return std::max(nearest_int(radius_cells_ / 6), 1); }
  [[nodiscard]] cv::Point cell_of(cv::Point pixel) const { return (pixel - box_.tl()) / cell_px_; }

  [[nodiscard]] std::optional<Eigen::Vector3d> point_at(cv::Point cell) const {
    if (!cv::Rect({}, cells()).contains(cell) || depths_(cell)[1] < 0.1F) {
      return std::nullopt;
    }
    const cv::Point pixel = pixel_of(cell);
    return frame_->camera.back_project(Eigen::Vector2d(pixel.x, pixel.y),
                                       depths_(cell)[0] / depths_(cell)[1]);
  }

  /// Nothing if much of them lies off the object. Shade makes no difference.
  [[nodiscard]] std::optional<Rings> rings_at(cv::Point cell) const {
    constexpr int most_missing = 6;
    const int step = stride();
    const auto left = point_at(cell - cv::Point(step, 0));
    const auto right = point_at(cell + cv::Point(step, 0));
    const auto above = point_at(cell - cv::Point(0, step));
    const auto below = point_at(cell + cv::Point(0, step));
    if (!left || !right || !above || !below || colours_(cell)[3] < 0.5F) {
      return std::nullopt;
    }
    Eigen::Matrix<double, 3, 2> slopes;
    slopes << *right - *left, *below - *above;
    const Eigen::Matrix2d metric =
        slopes.transpose() * slopes / square(2 * step * radius_m_ / KeypointMap::rings);
    const Eigen::Matrix2f to_cells = Eigen::Matrix2d(metric.llt().matrixU()).inverse().cast<float>();
    Rings colours;
    int missing = 0;
    for (int spoke = 0; spoke < KeypointMap::spokes; ++spoke) {
      const Eigen::Vector2f way = to_cells * ring_harmonics().col(spoke).segment<2>(1);
      cv::Vec4f colour = colours_(cell);
      for (int ring = 0; ring < KeypointMap::rings; ++ring) {
        const cv::Point at = cell + nearest_pixel((ring + 1) * way.cast<double>());
        const bool is_there = cv::Rect({}, cells()).contains(at) && colours_(at)[3] > 0.3F;
        missing += static_cast<int>(!is_there);
        colour = is_there ? colours_(at) : colour;
        for (int channel = 0; channel < 3; ++channel) {
          colours(spoke, channel * KeypointMap::rings + ring) = colour[channel] / colour[3];
        }
      }
    }
    colours.leftCols<KeypointMap::rings>().array() -= colours.leftCols<KeypointMap::rings>().mean();
    return missing <= most_missing ? std::optional(colours) : std::nullopt;
  }

 private:
  [[nodiscard]] cv::Point pixel_of(cv::Point cell) const { return box_.tl() + cell * cell_px_; }

  const Observation* frame_;
  double radius_m_;
  cv::Rect box_;
  int cell_px_ = 1;
  double radius_cells_ = 0;
  cv::Mat4f colours_;  ///< Brightness and two hues, each times the last channel.
  cv::Mat2f depths_;   ///< Likewise.
};

/// What no turn or mirror changes.
using Signature = Eigen::Matrix<float, 3, 3 * KeypointMap::rings>;

Signature signature_of(const Rings& colours) {
  const Eigen::Matrix<float, 5, 3 * KeypointMap::rings> waves = ring_harmonics().lazyProduct(colours);
  Signature signature;
  signature << waves.row(0), waves.middleRows<2>(1).colwise().norm(), waves.bottomRows<2>().colwise().norm();
  return signature;
}

/// The sum of the squared deviations from each channel's mean.
float contrast_of(const Rings& colours) {
  const auto channels = colours.reshaped(KeypointMap::spokes * KeypointMap::rings, 3);
  return (channels.rowwise() - channels.colwise().mean()).squaredNorm();
}

/// At the turn, plain or mirrored, that suits them best.
float ring_mismatch(const Rings& one, const Rings& other) {
  Eigen::Matrix<float, 2 * KeypointMap::spokes, 3 * KeypointMap::rings> twice;
  twice << other, other;
  const Rings mirrored = one.colwise().reverse();
  float least = std::numeric_limits<float>::max();
  for (int turn = 0; turn < KeypointMap::spokes; ++turn) {
    const auto turned = twice.middleRows<KeypointMap::spokes>(turn);
    least = std::min({least, (turned - one).squaredNorm(), (turned - mirrored).squaredNorm()});
  }
  return least;
}

}  // namespace

KeypointMap::KeypointMap(const Observation& first, const Eigen::Matrix3Xd& places) {
  constexpr double share_of_width = 0.075;
  constexpr double least_radius_px = 6;
  constexpr float least_contrast = 0.03F;
  const int area_px = cv::countNonZero(first.object >= Observation::likely);
  if (first.color.empty() || places.cols() == 0 || area_px == 0) {
    return;
  }
  radius_m_ = std::max(share_of_width * std::sqrt(area_px), least_radius_px) *
              first.pixel_size_m(places.row(2).mean());
  const SmoothTexture print(first, radius_m_);
  for (int place = 0; place < places.cols(); ++place) {
    const auto colours =
        print.rings_at(print.cell_of(nearest_pixel(first.camera.project(places.col(place)))));
    if (colours && contrast_of(*colours) > square(least_contrast) * spokes * rings) {
      spots_.push_back({place, places.col(place), *colours});
    }
  }
}

std::vector<KeypointMap::Detection> KeypointMap::find_in(const Observation& frame) const {
  constexpr std::size_t fewest_spots = 20;
  constexpr std::size_t finalists = 24;
  constexpr int fewest_backers = 3;
  constexpr float worst_mismatch = 0.45F;  // Of the spot's contrast.
  if (spots_.size() < fewest_spots || frame.color.empty() ||
      cv::countNonZero(frame.object >= Observation::likely) == 0) {
    return {};
  }
  const SmoothTexture print(frame, radius_m_);
  std::vector<Spot> candidates;
  std::vector<Signature> signatures;
  for (int v = 0; v < print.cells().height; v += print.stride()) {
    for (int u = 0; u < print.cells().width; u += print.stride()) {
      const auto point = print.point_at({u, v});
      if (const auto colours = print.rings_at({u, v}); point && colours) {
        candidates.push_back({0, *point, *colours});
        signatures.push_back(signature_of(*colours));
      }
    }
  }
  if (candidates.size() < finalists) {
    return {};
  }

  std::vector<Eigen::Vector3d> found;
  std::vector<float> mismatches;
  std::vector<std::size_t> kept;
  std::vector<std::pair<float, std::size_t>> ranking(candidates.size());
  for (const Spot& spot : spots_) {
    const Signature signature = signature_of(spot.colours);
    for (std::size_t index = 0; index < ranking.size(); ++index) {
      ranking[index] = {(signatures[index] - signature).squaredNorm(), index};
    }
    std::partial_sort(ranking.begin(), ranking.begin() + finalists, ranking.end());
    for (std::size_t rank = 0; rank < finalists; ++rank) {
      ranking[rank].first = ring_mismatch(spot.colours, candidates[ranking[rank].second].colours);
    }
    const auto [mismatch, best] = *std::min_element(ranking.begin(), ranking.begin() + finalists);
    mismatches.push_back(mismatch / contrast_of(spot.colours));
    if (mismatches.back() < worst_mismatch) {
      kept.push_back(found.size());
    }
    found.push_back(candidates[best].point);
  }

  // A place shows one spot only.
  std::erase_if(kept, [&, all = kept](std::size_t one) {
    return std::ranges::any_of(all, [&](std::size_t other) {
      return mismatches[other] < mismatches[one] && (found[one] - found[other]).norm() < radius_m_ / 2 &&
             (spots_[one].point - spots_[other].point).norm() > radius_m_;
    });
  });
  // Wrong ones fall anywhere, so few of their neighbours back them.
  for (const double least_share : {0.2, 0.4, 0.6}) {
    std::erase_if(kept, [&, all = kept](std::size_t one) {
      int neighbours = 0;
      int backers = 0;
      for (const std::size_t other : all) {
        const double before_m = (spots_[one].point - spots_[other].point).norm();
        if (one != other && before_m < 3 * radius_m_) {
          ++neighbours;
          backers += static_cast<int>(std::abs((found[one] - found[other]).norm() - before_m) <
                                      0.2 * radius_m_ + 0.1 * before_m);
        }
      }
      return backers < std::max<double>(fewest_backers, least_share * neighbours);
    });
  }
  std::vector<Detection> sightings(kept.size());
  std::ranges::transform(kept, sightings.begin(), [&](std::size_t index) {
    return Detection{spots_[index].place, found[index]};
  });
  return sightings;
}

}  // namespace limber::vision
