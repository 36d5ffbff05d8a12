#include "vision/features/texture_view.hpp"

#include <opencv2/features2d.hpp>

#include "core/numbers.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

struct Keypoints {
  std::vector<cv::KeyPoint> places;
  cv::Mat descriptors;
};

struct Correspondence {
  Eigen::Vector2d from;
  Eigen::Vector2d to;
};

cv::Mat1b shrunk_grey(const cv::Mat& image, int pitch) {
  const cv::Size size(image.cols / pitch, image.rows / pitch);
  cv::Mat grey;
  if (!size.empty()) {
    cv::resize(image({{}, size * pitch}), grey, size, 0, 0, cv::INTER_AREA);
  }
  if (grey.channels() > 1) {
    cv::cvtColor(grey, grey, cv::COLOR_BGR2GRAY);
  }
  return grey;
}

/// The `most` strongest.
Keypoints keypoints_of(const cv::Mat1b& grey, const cv::Mat1b& mask, int most) {
  constexpr double least_contrast = 0.02;  // Half of the usual, since shrinking pales a fine speckle.
  Keypoints found;
  if (!grey.empty()) {
    cv::SIFT::create(most, 3, least_contrast)->detectAndCompute(grey, mask, found.places, found.descriptors);
  }
  return found;
}

Eigen::Affine2d least_squares_map(const std::vector<Correspondence>& pairs) {
  Eigen::Matrix3d moments = Eigen::Matrix3d::Zero();
  Eigen::Matrix<double, 2, 3> products = Eigen::Matrix<double, 2, 3>::Zero();
  for (const auto& [from, to] : pairs) {
    const Eigen::Vector3d basis = from.homogeneous();
    moments += basis * basis.transpose();
    products += to * basis.transpose();
  }
  Eigen::Affine2d map = Eigen::Affine2d::Identity();
  map.affine() = products * moments.inverse();
  return map;
}

/// By RANSAC (Fischler and Bolles 1981).
std::optional<Eigen::Affine2d> consensus_of(const std::vector<Correspondence>& pairs, double tolerance) {
  constexpr int trials = 400;
  constexpr std::size_t fewest_agreeing = 7;  // Any three agree, and one or two more by chance.
  constexpr double most_area_ratio = 8;
  std::vector<Correspondence> best;
  std::vector<Correspondence> agreeing;
  cv::RNG random;
  const auto any = [&] { return pairs[random.uniform(0, static_cast<int>(pairs.size()))]; };
  for (int trial = 0; trial < trials && pairs.size() >= fewest_agreeing; ++trial) {
    const Eigen::Affine2d map = least_squares_map({any(), any(), any()});
    if (const double ratio = map.linear().determinant();
        ratio > 1 / most_area_ratio && ratio < most_area_ratio) {
      agreeing.clear();
      std::ranges::copy_if(pairs, std::back_inserter(agreeing), [&](const Correspondence& pair) {
        return (map * pair.from - pair.to).norm() < tolerance;
      });
      if (agreeing.size() > best.size()) {
        std::swap(best, agreeing);
      }
    }
  }
  if (best.size() < fewest_agreeing) {
    return std::nullopt;
  }
  const Eigen::Affine2d map = least_squares_map(best);
  return map.matrix().allFinite() ? std::optional(map) : std::nullopt;
}

}  // namespace

TextureView::TextureView(const cv::Mat& image, const Eigen::Matrix2Xd& pixels) {
  constexpr double wanted_side = 160;        // Of the copy: a few hundred keypoints.
  constexpr double most_searched = 400'000;  // Pixels of a whole image, which bounds time and memory.
  std::vector<cv::Point> corners;
  for (const auto& pixel : pixels.colwise()) {
    corners.push_back(nearest_pixel(pixel.cwiseMax(-1e4).cwiseMin(1e4)));
  }
  const cv::Rect box = cv::boundingRect(corners) & cv::Rect({}, image.size());
  corner_ = box.tl();
  pitch_ = std::max({nearest_int(std::sqrt(box.area()) / wanted_side),
                     nearest_int(std::sqrt(static_cast<double>(image.total()) / most_searched)), 1});
  if (std::min(box.width, box.height) < pitch_) {
    return;
  }
  grey_ = shrunk_grey(image(box), pitch_);
  for (cv::Point& corner : corners) {
    corner = (corner - corner_) / pitch_;
  }
  std::vector<cv::Point> hull;
  cv::convexHull(corners, hull);
  mask_ = cv::Mat1b::zeros(grey_.size());
  cv::fillConvexPoly(mask_, hull, 255);
}

std::optional<TextureView::Sighting> TextureView::find_any(std::span<const TextureView* const> views,
                                                           const cv::Mat& image) {
  constexpr int most_own = 300;
  constexpr int most_in_image = 4000;
  constexpr float distinct = 0.8F;          // Lowe's ratio.
  constexpr double tolerance_share = 0.03;  // Of a view's size, since the surface may have bent.
  const int pitch = views.front()->pitch_;
  const Keypoints seen = keypoints_of(shrunk_grey(image, pitch), {}, most_in_image);
  const auto pixel_of = [](const cv::KeyPoint& keypoint, int scale, cv::Point corner) -> Eigen::Vector2d {
    return scale * (Eigen::Array2d(keypoint.pt.x, keypoint.pt.y) + 0.5) - 0.5 +
           Eigen::Array2d(corner.x, corner.y);
  };
  for (const TextureView* const view : views) {
    const Keypoints own = keypoints_of(view->grey_, view->mask_, most_own);
    std::vector<std::vector<cv::DMatch>> nearest;
    if (!own.places.empty() && seen.places.size() > 1) {
      cv::BFMatcher().knnMatch(own.descriptors, seen.descriptors, nearest, 2);
    }
    std::vector<Correspondence> pairs;
    for (const std::vector<cv::DMatch>& two : nearest) {
      if (two[0].distance < distinct * two[1].distance) {
        pairs.push_back({pixel_of(own.places[two[0].queryIdx], view->pitch_, view->corner_),
                         pixel_of(seen.places[two[0].trainIdx], pitch, {})});
      }
    }
    if (const auto map = consensus_of(
            pairs, view->pitch_ * std::max(tolerance_share * std::sqrt(view->grey_.total()), 2.0))) {
      return Sighting{view, *map};
    }
  }
  return std::nullopt;
}

void TextureView::serialise(const Archive& archive) {
  std::optional<cv::Mat1b> grey = grey_;
  archive.serialise("grey", grey);
  if (grey) {
    grey_ = *grey;
    archive.serialise("mask", mask_);
    archive.serialise("corner", corner_);
    archive.serialise("pitch", pitch_);
    archive.require(mask_.size() == grey_.size() && pitch_ > 0, "mask");
  }
}

}  // namespace limber::vision
