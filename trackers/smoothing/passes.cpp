#include "trackers/smoothing/passes.hpp"

#include <algorithm>
#include <limber/error.hpp>
#include <map>

#include "core/numbers.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/smoothing/blend.hpp"

namespace limber::tracking {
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
  std::unique_ptr<Backend> backend;
  try {
    backend = make_backend({reversed(frames.size() - 1), label_image(end, frames.back().color.size()),
                            std::move(objects), options, false});
  } catch (const InputError&) {
    return {};
  }
  Pass pass(frames.size());
  pass.back() = backend->results();
  for (std::size_t index = frames.size() - 1; index-- > 0;) {
    pass[index] = backend->track(reversed(index));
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
  constexpr double least_confidence = 0.2;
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
    // A point that is measured against the first frame has no drift for a later mask to mend.
    const bool is_measured = point.sample && point.sample->state == FieldSample::State::measured;
    if (const auto other = others.find(name_of(point, result, options));
        other != others.end() && !is_measured) {
      point.pixel += share * (other->second.pixel - point.pixel);
      point.visible = share > 0.5 ? other->second.visible : point.visible;
    }
  }
}

void blend_quality(Result& result, const Result& other, double share) {
  result.confidence += share * (other.confidence - result.confidence);
  result.status = share > 0.5 ? other.status : result.status;
  for (std::size_t stage = 0; stage < std::min(result.timings.size(), other.timings.size()); ++stage) {
    result.timings[stage].value += other.timings[stage].value;
  }
}

/// Blends `backward`, which set out from `end`, into the frames between the first and the last. `shares` has
/// its weight for each of its labels in each frame.
void merge_passes(std::span<std::vector<Result>> forward, const Pass& backward,
                  const std::vector<Result>& end, const std::map<int, std::vector<double>>& shares,
                  const TrackerOptions& options) {
  std::vector<PointName> names;
  for (const Result& result : end) {
    for (const TrackedPoint& point : result.points) {
      names.push_back(name_of(point, result, options));
    }
  }
  for (std::size_t index = 1; index + 1 < forward.size(); ++index) {
    std::map<PointName, TrackedPoint> points;
    for (const Result& other : backward[index]) {
      for (std::size_t i = 0; !names.empty() && i < other.points.size(); ++i) {
        points.emplace(names[other.points[i].id], other.points[i]);
      }
    }
    const auto share_of = [&](const Result& result) {
      return with_label(backward[index], result.label) != nullptr ? shares.at(result.label)[index] : 0;
    };
    cv::Mat1b taken(end.front().mask.frame, 0);
    const auto take = [&](const Mask& mask) {
      if (!mask.box.empty()) {
        taken(mask.box).setTo(255, mask.pixels);
      }
    };
    // An object that the backward pass lacks, such as a cell before it divides, keeps its pixels.
    for (const Result& result : forward[index]) {
      if (share_of(result) == 0) {
        take(result.mask);
      }
    }
    for (Result& result : forward[index]) {
      if (const double share = share_of(result); share > 0) {
        const Result& other = *with_label(backward[index], result.label);
        blend_shape(result, other, share, taken);
        blend_points(result, points, share, options);
        blend_quality(result, other, share);
        take(result.mask);
      }
    }
  }
}

/// 1 in the frames just before the last in which only the backward pass has the object, and 0 earlier. That
/// ends where it runs into another object, as a cell does into its parent.
std::vector<double> shares_where_missed(std::span<const std::vector<Result>> forward, const Pass& backward,
                                        int label) {
  constexpr double most_overlap = 0.1;
  std::vector<double> shares(forward.size(), 0);
  for (std::size_t index = forward.size() - 2; index > 0; --index) {
    const Result* found = with_label(backward[index], label);
    const auto contradicts = [&](const Result& result) {
      return result.label == label ? result.status == Status::tracked
                                   : overlap_of(result.mask, found->mask) > most_overlap;
    };
    if (found == nullptr || found->status != Status::tracked ||
        std::ranges::any_of(forward[index], contradicts)) {
      break;
    }
    shares[index] = 1;
  }
  return shares;
}

/// Gives an object that a later mask brings in a result, to be blended, in each frame that has a share.
void introduce(const Result& newcomer, const std::vector<double>& shares, std::span<const Frame> frames,
               std::span<std::vector<Result>> forward) {
  for (std::size_t index = 0; index < shares.size(); ++index) {
    if (shares[index] > 0) {
      std::vector<Result>& results = forward[index];
      const auto place = std::ranges::lower_bound(results, newcomer.label, {}, &Result::label);
      results.insert(place, newcomer)->time_s = frames[index].time_s;
    }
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
  std::map<int, std::vector<double>> shares;
  for (const Result& result : end) {
    const auto has_it = [&](const std::vector<Result>& results) {
      return with_label(results, result.label) != nullptr;
    };
    if (std::ranges::any_of(forward.first(forward.size() - 1), has_it)) {
      shares[result.label] = backward_shares(forward, backward, result.label);
    } else {
      shares[result.label] = shares_where_missed(forward, backward, result.label);
      introduce(result, shares[result.label], frames, forward);
    }
  }
  merge_passes(forward, backward, end, shares, options);
}

void narrow_gaps(std::span<const Frame> frames, std::span<std::vector<Result>> forward,
                 const TrackerOptions& options, const std::function<void()>& on_step) {
  std::map<int, std::size_t> last_tracked;
  for (std::size_t index = 0; index < forward.size(); ++index) {
    for (const Result& result : forward[index]) {
      if (result.status != Status::tracked) {
        continue;
      }
      const std::size_t before =
          std::exchange(last_tracked.try_emplace(result.label, index).first->second, index);
      if (const std::size_t count = index - before + 1; count > 2) {
        const auto gap = forward.subspan(before, count);
        if (const Pass backward = backward_pass(frames.subspan(before, count), {result}, options, on_step);
            !backward.empty()) {
          merge_passes(gap, backward, {result},
                       {{result.label, shares_where_missed(gap, backward, result.label)}}, options);
        }
      }
    }
  }
}

}  // namespace limber::tracking
