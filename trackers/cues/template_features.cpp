#include "trackers/cues/template_features.hpp"

#include <opencv2/imgproc.hpp>

#include "shapes/mesh/geometry.hpp"
#include "trackers/cues/landmark_filters.hpp"
#include "trackers/observation/image_segmenter.hpp"
#include "vision/flow/warp.hpp"

namespace limber::tracking {
namespace {

using Feature = TemplatePart::Feature;

constexpr double faint_feature = 0.35;  // In standard deviations of the brightness.

double belief_in(double strength) {
  return 1 - robust_weight(square(std::max(strength, 0.0)), square(faint_feature));
}

/// Parts lie close together, so none looks farther than a share of the whole.
int reach_of(const View& view, const Round& round) {
  const double reach_px = round.reach_m / view.frame().pixel_size_m(view.distance_m());
  return std::clamp(nearest_int(std::min(reach_px, 0.1 * shapes::diagonal_of(view.pixels()))), 2, 40);
}

}  // namespace

void TemplateFeatureCue::match(const View& view, const Round& round, std::vector<Match>& matches) {
  const vision::Observation& frame = view.frame();
  if (round.is_first()) {
    constexpr double least_contrast = 8;
    cv::Mat1b bytes;
    cv::cvtColor(frame.color, bytes, cv::COLOR_BGR2GRAY);
    const cv::Rect box(vision::nearest_pixel(view.pixels().rowwise().minCoeff()),
                       vision::nearest_pixel(view.pixels().rowwise().maxCoeff()));
    const cv::Rect around = vision::grown(box, 3) & frame.bounds();
    cv::Scalar mean;
    cv::Scalar contrast;
    cv::meanStdDev(around.empty() ? bytes : bytes(around), mean, contrast);
    bytes.convertTo(grey_, CV_32F, 1 / std::max(contrast[0], least_contrast));
    cv::integral(grey_, sums_, CV_64F);
  }
  blur_px_ =
      std::max(1, nearest_int(0.01 * shapes::diagonal_of(view.pixels()) + 0.15 * reach_of(view, round)));
  cv::GaussianBlur(grey_, blurred_, {}, 0.8 * blur_px_);
  within_ = image_curve_of(view).drawn(frame.color.size());
  cv::erode(within_, within_, cv::Mat(), {-1, -1}, blur_px_);
  found_.assign(view.pixels().cols(), false);
  for (const shapes::TemplateShape::Part& part : parts_) {
    part.described.form == TemplatePart::Form::disc ? match_disc(part, view, round, matches)
                                                    : match_curve(part, view, round, matches);
  }
}

void TemplateFeatureCue::match_curve(const shapes::TemplateShape::Part& part, const View& view,
                                     const Round& round, std::vector<Match>& matches) {
  constexpr double noise_px = 1;
  const int reach_px = reach_of(view, round);
  const int span = 2 * blur_px_;
  const ImageCurve line{view.pixels().middleCols(part.first_vertex, part.vertex_count),
                        part.is_closed ? 0.0 : 1.0};
  for (int index = 0; index < part.vertex_count; ++index) {
    const cv::Point pixel = vision::nearest_pixel(line.line.col(index));
    if (!view.frame().bounds().contains(pixel) || (part.described.is_behind && within_(pixel) == 0)) {
      continue;
    }
    const Eigen::Vector2d across = line.normal_at(index);
    Eigen::ArrayXd profile(2 * (reach_px + span) + 1);
    for (int step = 0; step < profile.size(); ++step) {
      const Eigen::Vector2d at = line.line.col(index) + (step - reach_px - span) * across;
      profile[step] = vision::sample(blurred_, cv::Vec2f(cv::Vec2d(at.x(), at.y())));
    }
    const auto shifted = [&](int by) { return profile.segment(span + by, 2 * reach_px + 1); };
    Eigen::ArrayXd strengths = (shifted(blur_px_) - shifted(-blur_px_)).abs();
    if (part.described.seeks != Feature::edge) {
      const double way = part.described.seeks == Feature::peak ? 1 : -1;
      strengths = way * (2 * shifted(0) - shifted(span) - shifted(-span));
    }
    const Eigen::ArrayXd nearness = (-Eigen::ArrayXd::LinSpaced(strengths.size(), -1, 1).square()).exp();
    Eigen::Index best = 0;
    (strengths * nearness).maxCoeff(&best);
    auto shift_px = static_cast<double>(best - reach_px);
    if (best > 0 && best + 1 < strengths.size()) {
      const double bend = 2 * strengths[best] - strengths[best - 1] - strengths[best + 1];
      shift_px +=
          std::clamp((strengths[best + 1] - strengths[best - 1]) / (2 * std::max(bend, 1e-6)), -1.0, 1.0);
    }
    found_[part.first_vertex + index] = strengths[best] > faint_feature;
    matches.push_back(image_match(view, {{part.first_vertex + index, 1}}, across, shift_px,
                                  noise_px * blur_px_, round, belief_in(strengths[best])));
  }
}

void TemplateFeatureCue::match_disc(const shapes::TemplateShape::Part& part, const View& view,
                                    const Round& round, std::vector<Match>& matches) {
  const vision::Observation& frame = view.frame();
  const Eigen::Vector2d centre = view.pixels().col(part.first_vertex);
  const double radius_px = std::max((view.pixels().col(part.first_vertex + 1) - centre).norm(), 1.0);
  const auto mean_round = [&](cv::Point pixel, double half_side) {
    const cv::Rect box = vision::grown({pixel, cv::Size(1, 1)}, nearest_int(half_side)) & frame.bounds();
    return (sums_(box.br()) + sums_(box.tl()) - sums_(box.y, box.br().x) - sums_(box.br().y, box.x)) /
           std::max(box.area(), 1);
  };
  // A blob is the one feature that can be told from afar, so it brings the rest along.
  const int reach_px = 2 * reach_of(view, round);
  double strongest = 0;
  cv::Point best;
  for (int v = -reach_px; v <= reach_px; ++v) {
    for (int u = -reach_px; u <= reach_px; ++u) {
      const cv::Point pixel = vision::nearest_pixel(centre) + cv::Point(u, v);
      const double lighter = frame.bounds().contains(pixel)
                                 ? mean_round(pixel, 0.7 * radius_px) - mean_round(pixel, 1.6 * radius_px)
                                 : 0;
      const double strength = (part.described.seeks == Feature::peak ? lighter : -lighter) *
                              std::exp(-0.5 * (u * u + v * v) / square(reach_px));
      if (strength > strongest) {
        strongest = strength;
        best = pixel;
      }
    }
  }
  if (strongest > 0) {
    const double pixel_m = frame.pixel_size_m(view.distance_m());
    const double noise_m = pixel_m * (0.5 + radius_px * (0.03 + 0.4 * round.progress));
    found_[part.first_vertex] = found_[part.first_vertex + 1] = strongest > faint_feature;
    matches.push_back(flat_match(view, {{part.first_vertex, 1}},
                                 pixel_m * (Eigen::Vector2d(best.x, best.y) - centre),
                                 belief_in(strongest) / square(noise_m) * Eigen::Matrix2d::Identity()));
  }
}

std::optional<Recognition> TemplateFeatureCue::recognise(const View& view) const {
  return recognition_of(view, found_.empty() ? std::vector<bool>(view.pixels().cols(), true) : found_);
}

}  // namespace limber::tracking
