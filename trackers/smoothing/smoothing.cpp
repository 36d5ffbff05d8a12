#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/trackers/smoothing.hpp>
#include <map>

#include "trackers/models/recipes.hpp"
#include "trackers/results/labels.hpp"
#include "trackers/results/outline_measures.hpp"
#include "trackers/smoothing/passes.hpp"
#include "trackers/smoothing/paths.hpp"

namespace limber {
namespace {

tracking::Pass forward_pass(const std::vector<Frame>& frames, const cv::Mat& labels,
                            const TrackerOptions& options, const std::function<void()>& on_step) {
  SceneTracker tracker(frames.front(), labels, options);
  tracking::Pass pass{tracker.results()};
  on_step();
  for (std::size_t index = 1; index < frames.size(); ++index) {
    try {
      pass.push_back(tracker.track(frames[index]));
    } catch (const InputError& error) {
      throw InputError(fmt::format("frame {}: {}", index, error.what()));
    }
    on_step();
  }
  return pass;
}

/// Adds the first frame again, as what follows the last, with its results as known.
void close_cycle(std::vector<Frame>& frames, tracking::Pass& pass) {
  const auto count = static_cast<double>(frames.size());
  Frame again = frames.front();
  again.mask.release();
  again.time_s += (frames.back().time_s - again.time_s) * count / (count - 1);
  frames.push_back(again);
  pass.push_back(pass.front());
}

/// Those of a frame's results that its mask vouches for. With no mask, all are meant.
std::vector<Result> known_results(std::vector<Result> results, const cv::Mat& mask) {
  if (!mask.empty()) {
    const std::map<int, Mask> marked = tracking::masks_by_label(mask);
    std::erase_if(results, [&](const Result& result) { return !marked.contains(result.label); });
  }
  return results;
}

void smooth_points(tracking::Pass& pass, const TrackerOptions& options, bool periodic) {
  std::map<tracking::PointName, std::vector<TrackedPoint*>> sightings;
  std::map<tracking::PointName, tracking::Path> named_paths;
  for (std::vector<Result>& results : pass) {
    for (Result& result : results) {
      for (TrackedPoint& point : result.points) {
        const tracking::PointName name = tracking::name_of(point, result, options);
        sightings[name].push_back(&point);
        tracking::Path& path = named_paths[name];
        path.starts_exactly = path.starts_exactly || &results == &pass.front();
        path.pixels.push_back(point.pixel);
        path.is_found.push_back(result.status == Status::tracked);
      }
    }
  }
  std::vector<tracking::Path> paths;
  paths.reserve(named_paths.size());
  for (auto& [name, path] : named_paths) {
    periodic = periodic && path.pixels.size() == pass.size();
    paths.push_back(std::move(path));
  }
  tracking::smooth_paths(paths, periodic);
  auto path = paths.begin();
  for (const auto& [name, points] : sightings) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i]->pixel = path->pixels[i];
      points[i]->position << path->pixels[i], 0;
      if (std::optional<FieldSample>& sample = points[i]->sample) {
        sample->displacement_px = (path->pixels[i] - path->pixels[0]).cast<float>();
      }
    }
    ++path;
  }
}

void measure_again(tracking::Pass& pass, const TrackerOptions& options) {
  std::map<int, tracking::OutlineMeasures> measures;
  for (std::vector<Result>& results : pass) {
    for (Result& result : results) {
      tracking::OutlineMeasures& own = measures.try_emplace(result.label, options.pixel_size_m).first->second;
      result.measures = own.next(result);
    }
  }
}

}  // namespace

std::vector<std::vector<Result>> track_and_smooth(const std::vector<Frame>& frames, const cv::Mat& labels,
                                                  const TrackerOptions& options,
                                                  const SmoothingOptions& smoothing) {
  if (tracking::needs_depth(options.object)) {
    throw InputError(
        fmt::format("smoothing is for objects in ordinary video, and a {} needs depth: use a "
                    "SceneTracker",
                    options.object));
  }
  if (tracking::is_population(options.object)) {
    throw InputError("cells are found anew in every frame, and are not smoothed: use a SceneTracker");
  }
  if (frames.empty()) {
    throw InputError("there are no frames to smooth: give at least the one that the mask belongs to");
  }
  const std::function<void()> on_step = smoothing.on_step ? smoothing.on_step : [] {};
  tracking::Pass pass = forward_pass(frames, labels, options, on_step);
  tracking::narrow_gaps(frames, pass, options, on_step);
  std::vector<Frame> cycle = frames;
  if (smoothing.periodic && frames.size() > 1) {
    close_cycle(cycle, pass);
  }
  std::size_t known = 0;
  for (std::size_t index = 1; index < cycle.size(); ++index) {
    if (!cycle[index].mask.empty() || index == frames.size()) {
      const std::size_t count = index - known + 1;
      tracking::correct_backwards(std::span(cycle).subspan(known, count),
                                  std::span(pass).subspan(known, count),
                                  known_results(pass[index], cycle[index].mask), options, on_step);
      known = index;
    }
  }
  pass.resize(frames.size());
  smooth_points(pass, options, smoothing.periodic);
  measure_again(pass, options);
  return pass;
}

}  // namespace limber
