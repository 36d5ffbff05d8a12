#include "vision/segmentation/prompts.hpp"

#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/observation.hpp"
#include "vision/segmentation/graph_cut.hpp"

namespace limber::vision {
namespace {

constexpr double rough_pixels = 20'000;
constexpr double fine_pixels = 60'000;

cv::Mat1b discs_at(const std::vector<cv::Point>& centres, int radius_px, cv::Size size) {
  cv::Mat1b discs(size, 0);
  std::ranges::for_each(centres,
                        [&](cv::Point centre) { cv::circle(discs, centre, radius_px, 255, cv::FILLED); });
  return discs;
}

/// The pieces of a mask that hold any of the pixels.
cv::Mat1b pieces_at(const cv::Mat1i& pieces, const std::vector<cv::Point>& pixels) {
  cv::Mat1b kept(pieces.size(), 0);
  for (const cv::Point pixel : pixels) {
    kept.setTo(255, (pieces == pieces(pixel)) & (pieces != 0));
  }
  return kept;
}

/// Where to start: discs of many sizes, what moves with the clicks, and what hangs together with them in
/// depth.
std::vector<cv::Mat1b> starts_for(const AppearanceMaps& maps, const std::vector<cv::Point>& clicks,
                                  double span_px) {
  const cv::Size size = maps.colour.size();
  std::vector<cv::Mat1b> starts;
  for (const double share : {0.025, 0.06, 0.13}) {
    starts.push_back(discs_at(clicks, cvCeil(share * span_px), size));
  }
  if (!maps.motion.empty()) {
    cv::Mat1f speed(size);
    std::transform(maps.motion.begin(), maps.motion.end(), speed.begin(),
                   [](const cv::Vec2f& step) { return std::hypot(step[0], step[1]); });
    const cv::Scalar own = cv::mean(maps.motion, starts[0]);
    cv::Mat1f unlike(size);
    std::transform(maps.motion.begin(), maps.motion.end(), unlike.begin(),
                   [&](const cv::Vec2f& step) { return std::hypot(step[0] - own[0], step[1] - own[1]); });
    for (const cv::Mat& moving : {cv::Mat(speed > std::max(0.4 * cv::mean(speed, starts[0])[0], 1.0)),
                                  cv::Mat(unlike < speed), cv::Mat(unlike < speed / 3)}) {
      starts.push_back(pieces_at(pieces_of(moving), clicks));
    }
  }
  if (!maps.depth.empty()) {
    for (const double reach : {2.0, 5.0}) {
      starts.push_back(
          pieces_at(pieces_of(cv::abs(maps.depth - maps.depth(clicks.front())) < reach), clicks));
    }
  }
  return starts;
}

/// The patches of one colour round the clicks that are off the object.
cv::Mat1b excluded_by(const Prompt& prompt, const cv::Mat3b& colour) {
  constexpr int growths = 3;
  const int radius_px = cvCeil(0.015 * std::sqrt(colour.total()));
  cv::Mat1b all(colour.size(), 0);
  for (const cv::Point pixel : prompt.off) {
    const cv::Mat1b seed = discs_at({pixel}, radius_px, colour.size());
    cv::Mat1b patch = discs_at({pixel}, 3 * radius_px, colour.size());
    for (int growth = 0; growth < growths; ++growth) {
      patch =
          pieces_at(pieces_of(improved_by_cuts({colour}, patch, seed,
                                               discs_at(prompt.on, radius_px, colour.size()), rough_pixels)),
                    {pixel});
    }
    // One that reaches round a click on the object is the object's own colour.
    const cv::Mat1b near = widened(patch, radius_px + 3);
    all |= std::ranges::any_of(prompt.on, [&](cv::Point own) { return near(own) != 0; }) ? seed : patch;
  }
  return all;
}

struct Rated {
  cv::Mat1b mask;
  double strength;
};

Guess best_of(const std::vector<Rated>& all, cv::Size size) {
  constexpr double least_strength = 0.2;
  constexpr double sure_strength = 0.7;
  constexpr double rival_share = 0.85;
  const auto best = std::ranges::max_element(all, {}, &Rated::strength);
  if (best == all.end() || best->strength < least_strength) {
    return {cv::Mat1b(size, 0), true};
  }
  const bool has_rival = std::ranges::any_of(all, [&](const Rated& other) {
    return other.strength > rival_share * best->strength && overlap_of(other.mask, best->mask) < 0.6;
  });
  return {best->mask, has_rival || best->strength < sure_strength};
}

}  // namespace

Guess object_of(const AppearanceMaps& maps, const Prompt& prompt, const std::vector<cv::Mat1b>& proposals) {
  const cv::Size size = maps.colour.size();
  constexpr double beyond_doubt = 0.97;
  const bool has_box = !prompt.box.empty();
  const cv::Rect allowed = has_box ? prompt.box : cv::Rect({}, size);
  cv::Mat1b inside(size, 0);
  inside(allowed) = 255;
  const cv::Mat1b clicked = discs_at(prompt.on, 0, size);
  const cv::Mat1b banned = (~inside | excluded_by(prompt, maps.colour)) & ~clicked;
  const cv::Mat1b sure = discs_at(prompt.on, 2, size) & ~banned;
  std::vector<Rated> all;
  const auto rate = [&](const cv::Mat1b& mask, double favour) {
    const double area = cv::countNonZero(mask);
    const auto holds = [&](cv::Point pixel) { return mask(pixel) != 0; };
    if (area >= (has_box ? 1 : 12) && (has_box || area < 0.8 * size.area()) &&
        std::ranges::all_of(prompt.on, holds) && std::ranges::none_of(prompt.off, holds)) {
      // An object spans its box. Of two outlines round a click that are as strong, the longer is the less
      // likely by chance.
      const double fit =
          has_box ? std::pow(cv::boundingRect(mask).area() / static_cast<double>(allowed.area()), 0.4)
                  : std::pow(20 * area / size.area(), 0.04);
      all.push_back({mask, favour * fit * maps.outline_strength(mask)});
    }
  };
  const bool is_trusted = has_box || !maps.depth.empty();
  for (const cv::Mat1b& proposal : proposals) {
    rate(prompt.off.empty() ? proposal : cv::Mat1b(proposal & ~banned),
         &proposal == proposals.data() && is_trusted ? 1.1 : 1);
  }
  if (is_trusted && !all.empty() && all.front().strength > beyond_doubt) {
    return {all.front().mask};
  }
  std::vector<cv::Mat1b> starts =
      has_box
          ? starts_for(maps, prompt.on.empty() ? std::vector{(allowed.tl() + allowed.br()) / 2} : prompt.on,
                       2.5 * std::sqrt(allowed.area()))
          : starts_for(maps, prompt.on, std::sqrt(size.area()));
  std::ranges::copy(has_box ? std::vector{inside} : proposals, std::back_inserter(starts));
  for (cv::Mat1b mask : starts) {
    for (const double pixels : {rough_pixels, fine_pixels}) {
      if (cv::countNonZero(mask & ~banned) > 0) {
        mask = improved_by_cuts(maps, (mask & ~banned) | sure, sure, banned, pixels);
        mask = has_box ? mask : pieces_at(pieces_of(mask), prompt.on);
      }
    }
    rate(mask & ~banned, 1);
  }
  return best_of(all, size);
}

}  // namespace limber::vision
