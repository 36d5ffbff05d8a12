#include "trackers/observation/filament_segmenter.hpp"

#include <opencv2/imgproc.hpp>
#include "vision/image/archived_images.hpp"

namespace limber::tracking {
namespace {

/// Counts as a density that is 1 if they are spread evenly.
cv::Mat1f smoothed_density(const cv::Mat1f& counts) {
  cv::Mat1f smooth;
  cv::GaussianBlur(counts, smooth, {15, 1}, 2.5);
  return smooth * (counts.cols / std::max(cv::sum(counts)[0], 1.0));
}

/// Neighbouring pixels share their errors, so each kind of evidence is only partly believed.
cv::Mat1f believed_odds(const cv::Mat1f& object, const cv::Mat1f& others, double unforeseen) {
  constexpr double foreseen_share = 0.01;  // What was never seen is unlikely to be the object.
  cv::Mat1f odds;
  cv::sqrt((object + foreseen_share * unforeseen) / (others + unforeseen), odds);
  return odds;
}

/// The colours on either side of a point of the curve.
std::array<cv::Vec3s, 2> colours_beside(const cv::Mat3b& image, const ImageCurve& curve, Eigen::Index index) {
  const auto at = [&](double way) -> cv::Vec3s {
    const cv::Point pixel = vision::nearest_pixel(curve.line.col(index) +
                                                  way * (2 * curve.radius_px + 2) * curve.normal_at(index));
    return image(std::clamp(pixel.y, 0, image.rows - 1), std::clamp(pixel.x, 0, image.cols - 1));
  };
  return {at(-1), at(1)};
}

}  // namespace

void FilamentSegmenter::measure_contrast(const vision::Observation& frame, double radius_px) {
  // An opening removes what is thin and light, and a closing what is thin and dark. Both leave a step alone.
  const int side = 2 * nearest_int(1.5 * radius_px + 1) + 1;
  const cv::Mat1b square = cv::Mat1b::ones(side, side);
  cv::Mat1b grey;
  cv::Mat1b opened;
  cv::Mat1b closed;
  cv::cvtColor(frame.color, grey, cv::COLOR_BGR2GRAY);
  cv::morphologyEx(grey, opened, cv::MORPH_OPEN, square);
  cv::morphologyEx(grey, closed, cv::MORPH_CLOSE, square);
  cv::addWeighted(grey - opened, 1, closed - grey, -1, 128, contrast_);
}

void FilamentSegmenter::segment(vision::Observation& frame, const ImageCurve& expected, double reach_px) {
  constexpr float odds_nearby = 0.3F;
  constexpr float odds_elsewhere = 0.1F;
  measure_contrast(frame, expected.radius_px);
  const cv::Mat1b nearby = expected.drawn(frame.color.size(), reach_px);
  frame.object.create(frame.color.size());
  frame.background.create(frame.color.size());
  const float* by_colour = odds_by_colour_[0];
  const float* by_contrast = odds_by_contrast_[0];
  const std::uint8_t* is_ground = is_ground_[0];
  for (int v = 0; v < frame.color.rows; ++v) {
    const cv::Vec3b* colours = frame.color[v];
    const std::uint8_t* contrasts = contrast_[v];
    const std::uint8_t* is_near = nearby[v];
    std::uint8_t* object = frame.object[v];
    std::uint8_t* background = frame.background[v];
    for (int u = 0, width = frame.color.cols; u < width; ++u) {
      const int bin = bins_.of(colours[u]);
      const float odds =
          by_colour[bin] * by_contrast[contrasts[u]] * (is_near[u] != 0 ? odds_nearby : odds_elsewhere);
      const auto probability = static_cast<std::uint8_t>(255 * odds / (1 + odds));
      object[u] = probability;
      background[u] = is_ground[bin] & ~probability;
    }
  }
  cv::GaussianBlur(frame.object, frame.object, {3, 3}, 0);
  discount_new_ground(frame, expected);
}

/// A cover may have a colour that the ground has somewhere else.
void FilamentSegmenter::discount_new_ground(vision::Observation& frame, const ImageCurve& expected) const {
  constexpr double noticed_change = 50;
  for (Eigen::Index index = 0; index < std::min(expected.line.cols(), std::ssize(flanks_)); ++index) {
    const auto [left, right] = colours_beside(frame.color, expected, index);
    if (std::min(cv::norm(left - flanks_[index][0], cv::NORM_INF),
                 cv::norm(right - flanks_[index][1], cv::NORM_INF)) > noticed_change) {
      cv::circle(frame.background, vision::nearest_pixel(expected.line.col(index)),
                 nearest_int(4 * expected.radius_px + 6), 0, cv::FILLED);
    }
  }
}

void FilamentSegmenter::note_flanks(const vision::Observation& frame, const ImageCurve& found) {
  const bool is_new = std::ssize(flanks_) != found.line.cols();
  flanks_.resize(found.line.cols());
  for (Eigen::Index index = 0; index < found.line.cols(); ++index) {
    if (is_new || found.seen[index]) {
      flanks_[index] = colours_beside(frame.color, found, index);
    }
  }
}

void FilamentSegmenter::count_along(const vision::Observation& frame, const ImageCurve& found) {
  constexpr int places_per_segment = 4;
  constexpr double blended_px = 0.7;  // The rim has some of the ground's colour.
  constexpr int least_likelihood = 40;
  const auto is_seen = [&](Eigen::Index index) {
    return found.seen[std::clamp<Eigen::Index>(index, 0, found.line.cols() - 1)];
  };
  for (Eigen::Index index = 0; index + 1 < found.line.cols(); ++index) {
    // Beside a hidden part lies whatever hides it.
    if (!is_seen(index - 1) || !is_seen(index) || !is_seen(index + 1) || !is_seen(index + 2)) {
      continue;
    }
    const Eigen::Vector2d side = found.normal_at(index);
    const Eigen::Vector2d step = (found.line.col(index + 1) - found.line.col(index)) / places_per_segment;
    for (int place = 0; place < places_per_segment; ++place) {
      const Eigen::Vector2d middle = found.line.col(index) + (place + 0.5) * step;
      for (const double way : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
        const cv::Point on =
            vision::nearest_pixel(middle + way * std::max(found.radius_px - blended_px, 0.0) * side);
        if (frame.bounds().contains(on) && frame.object(on) > least_likelihood) {
          object_colours_.count(bins_.of(frame.color(on)));
          object_contrasts_(contrast_(on)) += 1;
        }
        const cv::Point beside = vision::nearest_pixel(middle + way * (4 * found.radius_px + 4) * side);
        if (frame.bounds().contains(beside) && way != 0 && !frame.is_object(beside)) {
          ground_colours_.count(bins_.of(frame.color(beside)));
        }
      }
    }
  }
}

void FilamentSegmenter::count_around(const vision::Observation& frame, const ImageCurve& found) {
  const int stride = frames_learned_ == 0 ? 1 : 5;
  const cv::Mat1b near_model = found.drawn(frame.color.size(), 2);
  for (int v = frames_learned_ % stride; v < frame.color.rows; v += stride) {
    for (int u = frames_learned_ % stride; u < frame.color.cols; u += stride) {
      if (near_model(v, u) == 0 && !frame.is_object({u, v})) {
        other_colours_.count(bins_.of(frame.color(v, u)));
        other_contrasts_(contrast_(v, u)) += 1;
      }
    }
  }
}

void FilamentSegmenter::update_odds() {
  constexpr double kept_share = 0.7;
  constexpr double rarest_ground = 0.01;
  object_colours_.learn();
  other_colours_.learn();
  ground_colours_.learn();
  odds_by_colour_ = believed_odds(object_colours_.density(), other_colours_.density(), 1);
  odds_by_contrast_ =
      believed_odds(smoothed_density(object_contrasts_), smoothed_density(other_contrasts_), 0.3);
  object_contrasts_ *= kept_share;
  other_contrasts_ *= kept_share;
  const cv::Mat1f& ground = ground_colours_.density();
  const double typical_density = ground.dot(ground) / vision::ColourBins::count;
  is_ground_ = ground > rarest_ground * typical_density;
}

/// A correction may mark another thing altogether.
bool FilamentSegmenter::is_marked_in_new_colours(const vision::Observation& frame) const {
  std::vector<cv::Point> marked;
  if (!frame.given_mask.empty()) {
    cv::findNonZero(frame.given_mask, marked);
  }
  const auto is_new = [&](cv::Point pixel) { return odds_by_colour_(bins_.of(frame.color(pixel))) < 1; };
  return 4 * std::ranges::count_if(marked, is_new) > 3 * std::ssize(marked);
}

void FilamentSegmenter::learn(const vision::Observation& frame, const ImageCurve& found, bool is_sound) {
  constexpr int frames_between_updates = 6;
  if (frames_learned_ > 0 && is_marked_in_new_colours(frame)) {
    *this = FilamentSegmenter();
  }
  if (frames_learned_ == 0) {
    measure_contrast(frame, found.radius_px);
  } else if (!is_sound) {
    return;
  }
  note_flanks(frame, found);
  count_along(frame, found);
  count_around(frame, found);
  if (frames_learned_++ % frames_between_updates == 0) {
    update_odds();
  }
}

void FilamentSegmenter::serialise(const Archive& archive, const vision::Observation& /*frame*/,
                                  const ImageCurve& /*found*/) {
  object_colours_.serialise(archive / "object");
  other_colours_.serialise(archive / "other");
  ground_colours_.serialise(archive / "ground");
  archive.hint("object_contrasts", object_contrasts_);
  archive.hint("other_contrasts", other_contrasts_);
  archive.hint("odds_by_colour", odds_by_colour_);
  archive.hint("odds_by_contrast", odds_by_contrast_);
  archive.hint("is_ground", is_ground_);
  archive.serialise("flanks", flanks_);
  archive.hint("frames_learned", frames_learned_);
  archive.require(frames_learned_ > 0, "frames_learned");
}

}  // namespace limber::tracking
