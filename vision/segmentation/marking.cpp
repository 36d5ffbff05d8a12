#include "vision/segmentation/marking.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "vision/image/imgproc.hpp"
#include "vision/observation.hpp"

namespace limber::vision {
namespace {

/// Drops the pieces that are much smaller than the largest.
cv::Mat1b without_crumbs(const cv::Mat1b& mask) {
  constexpr double least_share = 0.1;
  cv::Mat1i pieces;
  cv::Mat1i facts;
  cv::Mat centres;
  const int count = cv::connectedComponentsWithStats(mask, pieces, facts, centres);
  int largest = 0;
  for (int piece = 1; piece < count; ++piece) {
    largest = std::max(largest, facts(piece, cv::CC_STAT_AREA));
  }
  cv::Mat1b kept(mask.size());
  std::transform(pieces.begin(), pieces.end(), kept.begin(), [&](int piece) {
    return piece != 0 && facts(piece, cv::CC_STAT_AREA) >= least_share * largest ? 255 : 0;
  });
  return kept;
}

/// GrabCut (Rother, Kolmogorov and Blake, 2004).
cv::Mat1b grab_cut(const cv::Mat3b& image, const cv::Mat1b& guess) {
  constexpr int rounds = 4;
  cv::Mat verdict = guess.clone();
  cv::Mat background_model;
  cv::Mat object_model;
  // It draws from the thread's generator, whose past must not change the mask.
  const cv::RNG callers = std::exchange(cv::theRNG(), cv::RNG());
  cv::grabCut(image, verdict, {}, background_model, object_model, rounds, cv::GC_INIT_WITH_MASK);
  cv::theRNG() = callers;
  return without_crumbs((verdict == cv::GC_PR_FGD) | (verdict == cv::GC_FGD));
}

/// A small object whose greys also occur around it is not worth its border to GrabCut, which then finds
/// nothing. With the middle of the box for certain it finds the rest, if there is any.
cv::Mat1b grab_cut_from_middle(const cv::Mat3b& image, cv::Mat1b guess) {
  constexpr float middle_share = 0.4F;
  const cv::Rect2f box = cv::boundingRect(guess);
  const cv::Point2f centre = (box.tl() + box.br()) / 2;
  cv::ellipse(guess, {centre, box.size() * middle_share, 0}, cv::GC_FGD, cv::FILLED);
  cv::Mat1b object = grab_cut(image, guess);
  if (cv::countNonZero(object) < 1.5 * cv::countNonZero(guess == cv::GC_FGD)) {
    object = 0;
  }
  return object;
}

/// How far each pixel's colour is from that of `pixel`, with noise smoothed away.
cv::Mat1b colour_distance(const cv::Mat3b& image, cv::Point pixel) {
  constexpr float lightness_weight = 0.6F;  // Shading changes lightness within one object.
  cv::Mat3b lab;
  cv::medianBlur(image, lab, 3);
  cv::cvtColor(lab, lab, cv::COLOR_BGR2Lab);
  const cv::Vec3f own = lab(pixel);
  cv::Mat1b distance(lab.size());
  std::transform(lab.begin(), lab.end(), distance.begin(), [&](const cv::Vec3b& colour) {
    const cv::Vec3f difference = cv::Vec3f(colour) - own;
    return cv::saturate_cast<uchar>(
        std::hypot(lightness_weight * difference[0], difference[1], difference[2]));
  });
  return distance;
}

/// The pixels that can be reached from `pixel` without passing one above `limit`.
cv::Mat1b flooded(const cv::Mat1b& distance, cv::Point pixel, int limit) {
  cv::Mat1b reached(distance.size() + cv::Size(2, 2), 0);
  cv::floodFill(distance, reached, pixel, 0, nullptr, 0, limit,
                8 | cv::FLOODFILL_FIXED_RANGE | cv::FLOODFILL_MASK_ONLY | (255 << 8));
  return reached(cv::Rect({1, 1}, distance.size())).clone();  // Filters would read the border of a view.
}

}  // namespace

/// Works on a copy small enough to take a fraction of a second.
cv::Mat1b object_in_box(const cv::Mat3b& image, const cv::Rect& box) {
  constexpr double most_pixels = 160'000;
  constexpr int rim_px = 2;
  const cv::Rect bounds({}, image.size());
  const cv::Rect window = grown(box, std::max(box.width, box.height) / 4 + 8) & bounds;
  const double scale = std::min(1.0, std::sqrt(most_pixels / window.area()));
  cv::Mat1b guess(window.size(), cv::GC_BGD);
  // A box of the whole image must leave some background to learn from.
  guess((box == bounds ? grown(box, -cvCeil(rim_px / scale)) : box) - window.tl()) = cv::GC_PR_FGD;
  cv::Mat3b small;
  cv::resize(image(window), small, {}, scale, scale, cv::INTER_AREA);
  cv::resize(guess, guess, small.size(), 0, 0, cv::INTER_NEAREST_EXACT);

  cv::Mat1b mask(image.size(), 0);
  if (const int inside = cv::countNonZero(guess); inside > 0 && std::cmp_less(inside, guess.total())) {
    cv::Mat1b object = grab_cut(small, guess);
    if (cv::countNonZero(object) == 0) {
      object = grab_cut_from_middle(small, guess);
    }
    cv::resize(object, object, window.size());
    mask(window).setTo(255, object >= 128);
  }
  return mask;
}

cv::Mat1b object_at_pixel(const cv::Mat3b& image, cv::Point pixel) {
  constexpr int least_area_px = 12;
  constexpr double least_sharpness = 4;
  const cv::Mat1b distance = colour_distance(image, pixel);
  cv::Mat1b sharpness;
  cv::morphologyEx(distance, sharpness, cv::MORPH_GRADIENT, cv::Mat());

  cv::Mat1b best(image.size(), 0);
  double best_sharpness = least_sharpness;
  for (int limit = 2; limit < 255; limit += 1 + limit / 10) {
    const cv::Mat1b patch = flooded(distance, pixel, limit);
    const int area = cv::countNonZero(patch);
    if (area > image.size().area() / 2) {
      break;
    }
    const cv::Rect box = grown(cv::boundingRect(patch), 1) & cv::Rect({}, image.size());
    cv::Mat1b border;
    cv::morphologyEx(patch(box), border, cv::MORPH_GRADIENT, cv::Mat());
    if (const double mean = cv::mean(sharpness(box), border)[0];
        area >= least_area_px && mean > best_sharpness) {
      best_sharpness = mean;
      best = patch;
    }
  }
  return best;
}

}  // namespace limber::vision
