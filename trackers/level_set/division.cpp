#include "trackers/level_set/division.hpp"

#include <algorithm>
#include <numbers>
#include <vector>
#include "core/archive.hpp"

#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

/// A connected part of a mask.
struct Piece {
  std::vector<cv::Point2d> pixels;

  [[nodiscard]] double area() const { return static_cast<double>(pixels.size()); }

  [[nodiscard]] cv::Point2d centre() const {
    const cv::Scalar mean = cv::mean(pixels);
    return {mean[0], mean[1]};
  }

  /// Whether it nearly fills the ellipse that has its second moments, as no thing with limbs or holes does.
  [[nodiscard]] bool is_blob() const {
    constexpr double least_filled = 0.85;
    const cv::Point2d middle = centre();
    cv::Matx22d spread;
    for (const cv::Point2d& pixel : pixels) {
      const cv::Vec2d offset = pixel - middle;
      spread += offset * offset.t() * (1 / area());
    }
    return area() > least_filled * 4 * std::numbers::pi * std::sqrt(cv::determinant(spread));
  }

  /// Whether its end in `direction` is narrow. The last fifth of a disc holds 14% of it; that of a half
  /// disc, at its flat side, 25%.
  [[nodiscard]] bool tapers(const cv::Point2d& direction) const {
    constexpr double end_share = 0.2;
    constexpr double most_in_end = 0.185;
    std::vector<double> along(pixels.size());
    std::ranges::transform(pixels, along.begin(),
                           [&](const cv::Point2d& pixel) { return pixel.dot(direction); });
    const double last = std::ranges::max(along) + 0.5;
    const double start_of_end = last - end_share * (last - std::ranges::min(along) + 0.5);
    double in_end = 0;
    for (const double place : along) {
      in_end += std::clamp(place + 0.5 - start_of_end, 0.0, 1.0);
    }
    return in_end < most_in_end * area();
  }
};

/// The largest first.
std::vector<Piece> pieces_of(const cv::Mat1i& numbers, int count) {
  std::vector<Piece> pieces(count);
  for (int y = 0; y < numbers.rows; ++y) {
    for (int x = 0; x < numbers.cols; ++x) {
      if (numbers(y, x) > 0) {
        pieces[numbers(y, x) - 1].pixels.emplace_back(x, y);
      }
    }
  }
  std::ranges::stable_sort(pieces, std::greater(), &Piece::area);
  return pieces;
}

bool are_daughters(const Piece& larger, const Piece& smaller, double area, double area_before) {
  const double both = larger.area() + smaller.area();
  const bool are_all = both > 0.9 * area && both > 0.6 * area_before;
  const bool are_halves = smaller.area() > 0.2 * both && larger.area() < 0.9 * area_before;
  if (!are_all || !are_halves) {
    return false;
  }
  const cv::Point2d between = smaller.centre() - larger.centre();
  const cv::Point2d direction = between / std::max(cv::norm(between), 1.0);
  return larger.is_blob() && smaller.is_blob() && larger.tapers(direction) && smaller.tapers(-direction);
}

Mask part_of(const Mask& mask, const cv::Mat1b& pixels) {
  const cv::Rect box = cv::boundingRect(pixels);
  return {mask.frame, box + mask.box.tl(), pixels(box).clone()};
}

}  // namespace

DivisionDetector::DivisionDetector(const Mask& first) : whole_area_px_(cv::countNonZero(first.pixels)) {
  cv::Mat1i numbers;
  first.pixels.convertTo(numbers, CV_32S, 1.0 / 255);
  is_blob_ = pieces_of(numbers, 1).front().is_blob();
}

std::optional<std::array<Mask, 2>> DivisionDetector::next(const Mask& mask) {
  if (!is_blob_ || mask.box.empty()) {
    return std::nullopt;
  }
  const double area = cv::countNonZero(mask.pixels);
  cv::Mat1i numbers;
  const int count = cv::connectedComponents(mask.pixels, numbers) - 1;
  const std::vector<Piece> pieces = count > 1 ? pieces_of(numbers, count) : std::vector<Piece>();
  frames_apart_ =
      count > 1 && are_daughters(pieces[0], pieces[1], area, whole_area_px_) ? frames_apart_ + 1 : 0;
  whole_area_px_ = count > 1 ? whole_area_px_ : area;
  if (frames_apart_ < 2) {
    return std::nullopt;
  }
  const cv::Mat1b smaller = numbers == numbers(cv::Point(pieces[1].pixels.front()));
  return std::array{part_of(mask, mask.pixels & ~smaller), part_of(mask, smaller)};
}

void DivisionDetector::serialise(const Archive& archive) {
  archive.serialise("is_blob", is_blob_);
  archive.serialise("whole_area_px", whole_area_px_);
  archive.serialise("frames_apart", frames_apart_);
}

}  // namespace limber::tracking
