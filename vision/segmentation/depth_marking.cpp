#include "vision/segmentation/depth_marking.hpp"

#include "vision/depth/survey.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/segmentation/colour_histogram.hpp"
#include "vision/segmentation/marking.hpp"

namespace limber::vision {
namespace {

// Depth falls into these bins, and from `first_range_bin` on into ranges that are each 2% deep.
constexpr int missing_bin = 0;
constexpr int flush_bin = 1;
constexpr int first_range_bin = 2;
constexpr int depth_bins = 320;
constexpr double nearest_range_m = 0.03;

/// How one kind of thing looks, and how much of the open pixels it takes up.
class Explanation {
 public:
  /// Until it has learned, any colour and any depth are as likely as `vagueness` says.
  Explanation(float vagueness, bool has_colour) : vagueness_(vagueness), has_colour_(has_colour) {}

  void count(int colour, int depth) {
    colours_.count(colour);
    depths_(depth) += 1;
  }

  [[nodiscard]] float samples() const { return static_cast<float>(cv::sum(depths_)[0]); }

  void learn() {
    colours_.learn();
    cv::Mat1f ranges = depths_.colRange(first_range_bin, depth_bins);
    cv::GaussianBlur(ranges.clone(), ranges, {0, 0}, 2);
    depths_ /= std::max(samples(), 1.F);
  }

  [[nodiscard]] float likelihood(int colour, int depth) const {
    constexpr float range_share = 0.03F;  // A thing spans a few ranges, of some that are likely at all.
    return share * (has_colour_ ? colours_.density()(colour) + vagueness_ : 1) *
           (depths_(depth) + vagueness_ * (depth < first_range_bin ? 0.3F : range_share));
  }

  float share = 0.3F;

 private:
  float vagueness_;
  bool has_colour_;
  ColourHistogram colours_;
  cv::Mat1f depths_ = cv::Mat1f::zeros(1, depth_bins);
};

}  // namespace

DepthMarking::DepthMarking(const Frame& frame, bool is_thin) : is_thin_(is_thin) {
  constexpr double flush_noises = 3;
  frame_.load(frame);
  std::vector<float> known = depths_under(frame_.depth > 0, frame_.depth);
  frame_.noise_per_m = estimate_noise_per_m(frame_.depth, std::max(quantile(known, 0.5), 0.01F));
  const std::vector<Plane> planes = scenery_planes(frame_);
  // Compression leaves flat areas without noise, and rings near edges. With a little noise the two look
  // alike.
  cv::Mat3b dithered(frame_.depth.size());
  cv::RNG(1).fill(dithered, cv::RNG::UNIFORM, 0, 5);
  if (!frame_.color.empty()) {
    dithered += frame_.color;
  }
  const ColourBins bins;
  colours_ = cv::Mat1i::zeros(frame_.depth.size());
  depths_ = colours_.clone();
  heights_m_ = cv::Mat1f::zeros(colours_.size());
  depths_.forEach([&](int& bin, const int* at) {
    const double depth_m = frame_.depth(at[0], at[1]);
    const auto is_on = [&](const Plane& plane) {
      return std::abs(depth_of(plane, frame_.camera, Eigen::Vector2d(at[1], at[0])) - depth_m) <
             flush_noises * frame_.depth_noise_m(depth_m);
    };
    bin = depth_m == 0 ? missing_bin
          : std::ranges::any_of(planes, is_on)
              ? flush_bin
              : std::clamp(first_range_bin + nearest_int(50 * std::log(depth_m / nearest_range_m)),
                           first_range_bin, depth_bins - 1);
    colours_(at[0], at[1]) = bins.of(dithered(at[0], at[1]));
    if (depth_m > 0 && !planes.empty()) {
      heights_m_(at[0], at[1]) = static_cast<float>(
          planes.front().height_of(frame_.camera.back_project(Eigen::Vector2d(at[1], at[0]), depth_m)));
    }
  });
}

/// The pixels of the window that are not `open` show what tables, walls and other things look like. Of the
/// open ones, those that neither explains are the object, whose own looks then take in more, in a few rounds.
cv::Mat1b DepthMarking::unexplained(const cv::Mat1b& open, const cv::Rect& window,
                                    const cv::Mat1b& seed) const {
  constexpr int rounds = 5;
  constexpr float learned = 0.01F;
  const auto for_each_pixel = [&](auto visit) {
    for (int v = window.y; v < window.br().y; ++v) {
      for (int u = window.x; u < window.br().x; ++u) {
        visit(cv::Point(u, v), colours_(v, u), depths_(v, u));
      }
    }
  };
  const bool has_colour = !frame_.color.empty();
  std::array others{Explanation(learned, has_colour),
                    Explanation(learned, has_colour)};  // Scenery, and clutter.
  for_each_pixel([&](cv::Point pixel, int colour, int depth) {
    if (open(pixel) == 0 && (frame_.ignored.empty() || frame_.ignored(pixel) == 0)) {
      others.at(depth < first_range_bin ? 0 : 1).count(colour, depth);
    }
  });
  // What is rare outside is not expected to be common inside.
  const float clutter_share = others[1].samples() / (others[0].samples() + others[1].samples() + 1);
  const std::array least_shares{0.05F, std::clamp(5 * clutter_share, 0.001F, 0.05F)};
  others[1].share = 6 * least_shares[1];
  std::ranges::for_each(others, &Explanation::learn);

  cv::Mat1b object = seed.empty() ? cv::Mat1b::zeros(open.size()) : seed.clone();
  for (int round = 0; round < rounds; ++round) {
    Explanation own(round == 0 ? 1 : learned, has_colour);
    for_each_pixel([&](cv::Point pixel, int colour, int depth) {
      if (object(pixel) != 0) {
        own.count(colour, depth);
      }
    });
    own.learn();
    const auto open_count = static_cast<float>(cv::countNonZero(open));
    own.share = round == 0 ? own.share : static_cast<float>(cv::countNonZero(object)) / open_count;
    std::array<float, 2> taken{};
    cv::Mat1f odds(open.size(), -4.F);
    for_each_pixel([&](cv::Point pixel, int colour, int depth) {
      if (open(pixel) != 0) {
        const std::array rivals{others[0].likelihood(colour, depth), others[1].likelihood(colour, depth)};
        odds(pixel) = std::clamp(std::log((own.likelihood(colour, depth) + 1e-20F) / (rivals[0] + rivals[1])),
                                 -4.F, 4.F);
        taken.at(rivals[0] > rivals[1] ? 0 : 1) += odds(pixel) < 0 ? 1 : 0;
      }
    });
    for (const int kind : {0, 1}) {
      others.at(kind).share = std::max(taken.at(kind) / open_count, least_shares.at(kind));
    }
    cv::GaussianBlur(odds, odds, {0, 0}, is_thin_ ? 0.8 : 1.5);
    object = (odds > 0) & open;
  }
  return frame_.ignored.empty() ? object : cv::Mat1b(object & ~frame_.ignored);
}

/// A gripper or a hand has colours of its own that nothing outside shows. But it comes from outside, and from
/// higher up than an object that lies on the table.
cv::Mat1b DepthMarking::reaching_down(const cv::Mat1b& found, const cv::Mat1b& open) const {
  constexpr float lying_m = 0.03F;
  constexpr float clearance_m = 0.012F;
  std::vector<float> heights_m = depths_under(found, heights_m_);
  cv::Mat1b arm = cv::Mat1b::zeros(found.size());
  if (frame_.color.empty() || heights_m.empty() || quantile(heights_m, 0.1) > lying_m) {
    return arm;
  }
  const cv::Mat1b is_high = heights_m_ > quantile(heights_m, 0.65) + clearance_m;
  cv::Mat1i pieces;
  std::vector<bool> comes_in(cv::connectedComponents(widened(is_high, 2), pieces));
  ColourHistogram lying;
  for (int index = 0; index < pieces.size().area(); ++index) {
    comes_in[pieces(index)] = comes_in[pieces(index)] || (is_high(index) != 0 && open(index) == 0);
    if (found(index) != 0 && pieces(index) == 0) {
      lying.count(colours_(index));
    }
  }
  lying.learn();
  // What has the object's colours is a part of it that has been lifted.
  constexpr float common = 30;
  for (int index = 0; index < pieces.size().area(); ++index) {
    arm(index) =
        pieces(index) != 0 && comes_in[pieces(index)] && lying.density()(colours_(index)) < common ? 255 : 0;
  }
  return arm;
}

cv::Mat1b DepthMarking::all_but_rim() const {
  cv::Mat1b open(frame_.depth.size(), 0);
  // Depth that is aligned to colour often has a blank border. But where most is blank, only the object is
  // left.
  const cv::Mat1b is_known = frame_.depth > 0;
  const cv::Rect view =
      4 * cv::countNonZero(is_known) > is_known.size().area() ? cv::boundingRect(is_known) : frame_.bounds();
  open(grown(view, -std::max(2, view.height / 40)) & view) = 255;
  return open;
}

cv::Mat1b DepthMarking::in_box(const cv::Rect& box) const {
  // A box that was drawn tight leaves some of the object outside, which must not pass for its surroundings.
  constexpr int slack_px = 3;
  cv::Mat1b open(frame_.depth.size(), 0);
  open(grown(box, slack_px) & frame_.bounds()) = 255;
  if (cv::countNonZero(~open & all_but_rim()) == 0) {
    open = all_but_rim();
  }
  const cv::Rect window = grown(box, std::max(box.width, box.height) / 4 + 12) & frame_.bounds();
  cv::Mat1b found = unexplained(open, window, {});
  if (const cv::Mat1b arm = reaching_down(found, open); cv::countNonZero(arm & found) > 0) {
    found = unexplained(open & ~arm, window, {});
  }
  if (!frame_.color.empty()) {
    // A highlight may have the colours of what is behind, and would cost a rope half its width.
    const cv::Mat1b sure = is_thin_ ? cv::Mat1b(found & crests_of(frame_.depth)) : cv::Mat1b(found.size(), 0);
    with_sharp_outline(found(window).clone(), frame_.color(window)).copyTo(found(window));
    found |= sure;
  }
  const cv::Mat1i pieces = is_thin_ ? pieces_of(found) : pieces_of(found, frame_.depth);
  const std::vector<int> areas = areas_of(pieces);
  const double least_area = (is_thin_ ? 0.02 : 0.1) * *std::ranges::max_element(areas);
  cv::Mat1b object(open.size());
  std::transform(pieces.begin(), pieces.end(), object.begin(),
                 [&](int piece) { return areas[piece] > least_area ? 255 : 0; });
  if (!is_thin_) {  // A print may have the colours of the table.
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(object, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    cv::drawContours(object, outlines, -1, 255, cv::FILLED);
  }
  return object;
}

/// A rope may have gaps. Other things may have depth missing within them, or between them and what is behind.
cv::Mat1i DepthMarking::things_in(const cv::Mat1b& found) const {
  if (!is_thin_) {
    return pieces_of(found, with_gaps_filled(frame_.depth));
  }
  cv::Mat1i things = pieces_of(widened(found, found.cols / 60));
  things.setTo(0, ~found);
  return things;
}

/// The open image shows too little of the surroundings for a good outline, but enough for a box.
cv::Mat1b DepthMarking::refined(const cv::Mat1b& thing, cv::Point within) const {
  constexpr double limb_share = 0.3;
  cv::Rect box = cv::boundingRect(thing);
  if (!is_thin_) {  // What it touches, such as a gripper, hangs on by something much thinner than itself.
    cv::Mat1f inside;
    cv::distanceTransform(thing, inside, cv::DIST_L2, 3);
    const double limb_px = limb_share * cv::norm(inside, cv::NORM_INF);
    box = grown(cv::boundingRect(piece_near(pieces_of(inside > limb_px), within)), cvCeil(1.5 * limb_px));
  }
  cv::Mat1b object = in_box(grown(box, 2));
  // Among clutter the thing may be only a part. Then a wider box shows much more of it, and all round.
  for (const double wider : {0.4, 0.8, 1.3}) {
    const cv::Rect wide = grown(box, cvRound(wider * std::max(box.width, box.height)));
    const cv::Mat1i pieces =
        (wide & frame_.bounds()).area() < frame_.bounds().area() / 2 ? pieces_of(in_box(wide)) : cv::Mat1i();
    if (!pieces.empty() && pieces(within) != 0) {
      const cv::Mat1b whole = pieces == pieces(within);
      if (const cv::Rect extent = cv::boundingRect(whole);
          (extent & wide) == extent && cv::countNonZero(whole) > 1.5 * cv::countNonZero(object)) {
        object = whole;
      }
    }
  }
  return cv::countNonZero(object) > 0 ? object : thing;
}

cv::Mat1b DepthMarking::at_pixel(cv::Point pixel) const {
  constexpr int aim_px = 4;
  cv::Mat1b near(frame_.depth.size(), 0);
  cv::circle(near, pixel, aim_px, 255, cv::FILLED);
  const cv::Mat1b patch = frame_.color.empty() ? near : object_at_pixel(frame_.color, pixel);
  const cv::Mat1i things = things_in(unexplained(all_but_rim() | widened(patch, 3), frame_.bounds(), patch));
  return cv::countNonZero(near & (things > 0)) > 0 ? refined(piece_near(things, pixel), pixel)
                                                   : cv::Mat1b::zeros(near.size());
}

cv::Mat1b DepthMarking::alone() const {
  constexpr int least_lead = 3;
  const cv::Mat1b rim = ~all_but_rim();
  const bool is_cluttered = cv::countNonZero(rim & (depths_ >= first_range_bin)) >
                            cv::countNonZero(rim & (depths_ != missing_bin)) / 4 + cv::countNonZero(rim) / 50;
  const cv::Mat1i things = things_in(unexplained(~rim, frame_.bounds(), {}));
  std::vector<int> areas = areas_of(things);
  const auto largest = std::ranges::max_element(areas);
  const int area = std::exchange(*largest, 0);
  if (is_cluttered ||
      area <= std::max(least_lead * *std::ranges::max_element(areas), frame_.bounds().area() / 2000)) {
    return cv::Mat1b::zeros(rim.size());
  }
  const cv::Mat1b thing = things == static_cast<double>(largest - areas.begin());
  cv::Mat1f inside;
  cv::Point innermost;
  cv::distanceTransform(thing, inside, cv::DIST_L2, 3);
  cv::minMaxLoc(inside, nullptr, nullptr, nullptr, &innermost);
  return refined(thing, innermost);
}

}  // namespace limber::vision
