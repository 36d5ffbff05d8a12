#include "trackers/smoothing/passes.hpp"

#include <algorithm>
#include <limber/error.hpp>
#include <map>

#include "core/numbers.hpp"
#include "trackers/labels.hpp"
#include "trackers/recipes.hpp"
#include "trackers/smoothing/blend.hpp"

namespace limber {
namespace {

const Result* with_label(const std::vector<Result>& results, int label) {
  const auto found = std::ranges::lower_bound(results, label, {}, &Result::label);
  return found != results.end() && found->label == label ? &*found : nullptr;
}

/// The points of `end` are its queries, in order. Empty if no tracker can start from there, as from a curve
/// of which only a stub is left.
Pass backward_pass(std::span<const Frame> frames, const std::vector<Result>& end, TrackerOptions options,
                   const std::function<void()>& on_step) {
  const auto reversed = [&](std::size_t index) {
    Frame frame = frames[index];
    frame.mask.release();
    frame.time_s = frames.back().time_s - frame.time_s;
    return frame;
  };
  options.points.clear();
  std::vector<MarkedObject> objects;
  for (const Result& result : end) {
    MarkedObject object{result.label, result.mask, {}};
    for (const TrackedPoint& point : result.points) {
      object.point_ids.push_back(static_cast<int>(options.points.size()));
      options.points.emplace_back(point.pixel);
    }
    if (!result.mask.box.empty() && cv::countNonZero(result.mask.pixels) > 0) {
      objects.push_back(std::move(object));
    }
  }
  if (objects.empty()) {
    return {};
  }
  std::unique_ptr<Follower> follower;
  try {
    follower = make_follower({reversed(frames.size() - 1), label_image(end, frames.back().color.size()),
                              std::move(objects), options, false});
  } catch (const InputError&) {
    return {};
  }
  Pass pass(frames.size());
  pass.back() = follower->results();
  for (std::size_t index = frames.size() - 1; index-- > 0;) {
    pass[index] = follower->track(reversed(index));
    on_step();
  }
  return pass;
}

/// How far to trust the backward pass, from 0 to 1, in each frame that has the object in both passes.
///
/// A pass's error grows like a random walk, faster where it is unsure. What it has grown to by the far end
/// is measured there against the other pass, which has only just set out from a known mask.
std::vector<double> backward_shares(std::span<const std::vector<Result>> forward, const Pass& backward,
                                    int label) {
  constexpr double least_confidence = 0.05;
  constexpr double least_error = 0.05;
  const auto doubt = [&](const std::vector<Result>& results) {
    const Result* result = with_label(results, label);
    return result == nullptr ? 0 : 1 / square(std::max(result->confidence, least_confidence));
  };
  const auto squared_error_at = [&](std::size_t index) {
    const Result* one = with_label(forward[index], label);
    const Result* other = with_label(backward[index], label);
    return square(least_error +
                  (one != nullptr && other != nullptr ? 1 - overlap_of(one->mask, other->mask) : 0));
  };
  const std::size_t last = forward.size() - 1;
  std::vector<double> ahead(last + 1, 0);
  std::vector<double> back(last + 1, 0);
  for (std::size_t step = 1; step <= last; ++step) {
    ahead[step] = ahead[step - 1] + doubt(forward[step]);
    back[last - step] = back[last - step + 1] + doubt(backward[last - step]);
  }
  const double ahead_scale = squared_error_at(last - 1) / std::max(ahead[last], 1.0);
  const double back_scale = squared_error_at(0) / std::max(back[0], 1.0);
  std::vector<double> shares(last + 1);
  for (std::size_t index = 0; index <= last; ++index) {
    const double ahead_variance = ahead_scale * ahead[index];
    shares[index] = ahead_variance / std::max(ahead_variance + back_scale * back[index], 1e-12);
  }
  return shares;
}

void blend_points(Result& result, const std::map<PointName, TrackedPoint>& others, double share,
                  const TrackerOptions& options) {
  for (TrackedPoint& point : result.points) {
    if (const auto other = others.find(name_of(point, result, options)); other != others.end()) {
      point.pixel += share * (other->second.pixel - point.pixel);
      point.visible = share > 0.5 ? other->second.visible : point.visible;
    }
  }
}

void blend_verdict(Result& result, const Result& other, double share) {
  result.confidence += share * (other.confidence - result.confidence);
  result.status = share > 0.5 ? other.status : result.status;
  for (std::size_t stage = 0; stage < std::min(result.timings.size(), other.timings.size()); ++stage) {
    result.timings[stage].value += other.timings[stage].value;
  }
}

}  // namespace

void correct_backwards(std::span<const Frame> frames, std::span<std::vector<Result>> forward,
                       const std::vector<Result>& end, const TrackerOptions& options,
                       const std::function<void()>& on_step) {
  const Pass backward = frames.size() > 2 ? backward_pass(frames, end, options, on_step) : Pass();
  if (backward.empty()) {
    return;
  }
  std::vector<PointName> names;
  std::map<int, std::vector<double>> shares;
  for (const Result& result : end) {
    shares[result.label] = backward_shares(forward, backward, result.label);
    for (const TrackedPoint& point : result.points) {
      names.push_back(name_of(point, result, options));
    }
  }
  for (std::size_t index = 1; index + 1 < frames.size(); ++index) {
    std::map<PointName, TrackedPoint> points;
    for (const Result& other : backward[index]) {
      for (std::size_t i = 0; !names.empty() && i < other.points.size(); ++i) {
        points.emplace(names[other.points[i].id], other.points[i]);
      }
    }
    // An object that the backward pass lacks, such as a cell before it divides, keeps its pixels.
    cv::Mat1b taken(frames[index].color.size(), 0);
    const auto take = [&](const Mask& mask) {
      if (!mask.box.empty()) {
        taken(mask.box).setTo(255, mask.pixels);
      }
    };
    for (const Result& result : forward[index]) {
      if (with_label(backward[index], result.label) == nullptr) {
        take(result.mask);
      }
    }
    for (Result& result : forward[index]) {
      if (const Result* other = with_label(backward[index], result.label)) {
        const double share = shares[result.label][index];
        blend_shape(result, *other, share, taken);
        blend_points(result, points, share, options);
        blend_verdict(result, *other, share);
        take(result.mask);
      }
    }
  }
}

}  // namespace limber
