#include "apps/track/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>

#include "apps/input/point_files.hpp"
#include "apps/stopwatch.hpp"
#include "shapes/geometry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/text.hpp"

namespace limber::apps {
namespace {

/// A position may lie out of view, on a part of the object that comes in later. A pixel may not, since a
/// far one means that it was picked on a picture of another size.
void require_in_view(const NamedQuery& point, cv::Size size, const std::filesystem::path& file) {
  constexpr double margin_px = 8;
  const auto* const pixel = std::get_if<Eigen::Vector2d>(&point.query);
  const Eigen::Vector2d last(size.width - 1, size.height - 1);
  if (pixel != nullptr && (pixel->cwiseMax(0).cwiseMin(last) - *pixel).norm() > margin_px) {
    reject(file,
           fmt::format("point {} is at u={}, v={}, outside the {} frame. Give pixels of the first frame at "
                       "its full size.",
                       point.id, pixel->x(), pixel->y(), to_string(size)));
  }
}

TrackerOptions options_of(const TrackSettings& settings) {
  TrackerOptions options{.object = settings.object,
                         .model = settings.model,
                         .physics = settings.physics,
                         .shape = settings.shape_read,
                         .pixel_size_m = pixel_size_m(settings),
                         .grows = settings.grows,
                         .particles = settings.particles};
  if (!settings.down.empty()) {
    options.down = Eigen::Vector3d(settings.down.data()).normalized();
  }
  return options;
}

/// Landmarks are known by their order. Ids that are all numbers give it, whatever the order of the rows.
void sort_by_number(std::vector<NamedQuery>& points) {
  const auto number_of = [](const NamedQuery& point) { return parse_number(point.id); };
  if (std::ranges::all_of(points, [&](const NamedQuery& point) { return number_of(point).has_value(); })) {
    std::ranges::stable_sort(points, {}, number_of);
  }
}

/// A tracker knows no file or flag, so this lists all that it was started with.
std::string describe_start(const TrackSettings& settings) {
  return fmt::format(
      "--object {}, {}{}{}{}", settings.object,
      settings.mask.empty() ? "the object marked" : "--mask " + settings.mask.string(),
      settings.points.empty() ? "" : ", --points " + settings.points.string(),
      settings.shape.empty() ? "" : ", --shape " + settings.shape.string(),
      is_video(settings) ? "" : fmt::format(" and --depth-scale {}", settings.recording.depth_counts_per_m));
}

}  // namespace

Session::Session(const Frame& first, const cv::Mat& labels, const TrackSettings& settings)
    : source_(settings.source),
      scene_{.is_video = is_video(settings), .has_landmarks = settings.object == "landmarks"},
      options_(options_of(settings)),
      latest_{.input = first, .results = {}} {
  if (!settings.points.empty()) {
    read_points(settings.points, labels.size());
  }
  const Stopwatch stopwatch;
  try {
    latest_.results = tracker_.emplace(first, labels, options_).results();
  } catch (const InputError& error) {
    reject(source_, fmt::format("cannot start with {}: {}", describe_start(settings), error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
  for (const Result& result : latest_.results) {
    if (is_closed(result.mesh)) {
      scene_.volumes.insert(result.label);
    }
    if (const auto down = tracker_->down(result.label)) {
      scene_.down[result.label] = *down;
    }
  }
}

void Session::track(const Frame& frame) {
  const Stopwatch stopwatch;
  ++latest_.index;
  latest_.input = frame;
  try {
    latest_.results = tracker_->track(frame);
  } catch (const InputError& error) {
    reject(source_, fmt::format("frame {}: {}", latest_.index, error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
}

void Session::read_points(const std::filesystem::path& file, cv::Size size) {
  std::vector<NamedQuery> points = read_queries(file, scene_.is_video ? Places::pixels : Places::any);
  if (scene_.has_landmarks) {
    sort_by_number(points);
  }
  for (const NamedQuery& point : points) {
    require_in_view(point, size, file);
    scene_.point_ids.push_back(point.id);
    options_.points.push_back(point.query);
  }
}

}  // namespace limber::apps
