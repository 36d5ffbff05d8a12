#include "apps/track/scene_tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/shapes/mesh_io.hpp>
#include <limber/vision/mask_io.hpp>
#include <map>
#include <opencv2/core.hpp>

#include "apps/input/point_files.hpp"
#include "apps/stopwatch.hpp"
#include "shapes/geometry.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/mask_labels.hpp"

namespace limber::apps {
namespace {

using QueriesByLabel = std::map<int, std::vector<NamedQuery>>;

/// A position may lie out of view, on a part of the object that comes in later. A pixel may not, since a
/// far one means that it was picked on a picture of another size.
cv::Point pixel_in_view(const NamedQuery& point, const Camera& camera, cv::Size size,
                        const std::filesystem::path& file) {
  constexpr double margin_px = 8;
  const auto* const given = std::get_if<Eigen::Vector2d>(&point.query);
  const Eigen::Vector2d pixel =
      given != nullptr ? *given : camera.project(std::get<Eigen::Vector3d>(point.query));
  const Eigen::Vector2d inside = pixel.cwiseMax(0).cwiseMin(Eigen::Vector2d(size.width - 1, size.height - 1));
  if (given != nullptr && (inside - pixel).norm() > margin_px) {
    reject(file,
           fmt::format("point {} is at u={}, v={}, outside the {} frame. Give pixels of the first frame at "
                       "its full size.",
                       point.id, pixel.x(), pixel.y(), to_string(size)));
  }
  return {cvRound(inside.x()), cvRound(inside.y())};
}

QueriesByLabel queries_by_nearest_label(const std::filesystem::path& file, const cv::Mat& labels,
                                        const Camera& camera) {
  QueriesByLabel queries;
  if (!file.empty()) {
    const cv::Mat1b nearest = nearest_labels(labels);
    for (const NamedQuery& point : read_queries(file)) {
      queries[nearest(pixel_in_view(point, camera, labels.size(), file))].push_back(point);
    }
  }
  return queries;
}

TrackerOptions common_options(const TrackSettings& settings) {
  TrackerOptions options{.object = settings.object, .model = settings.model, .physics = settings.physics};
  if (!settings.shape.empty()) {
    options.shape = read_mesh(settings.shape);
  }
  if (!settings.down.empty()) {
    options.down = Eigen::Vector3d(settings.down.data()).normalized();
  }
  return options;
}

bool is_closed(const Mesh& mesh) {
  return !mesh.triangles.empty() && std::ranges::none_of(edges_of(mesh.triangles), &Edge::on_border);
}

/// The frame as one object's tracker sees it.
Frame for_label(Frame frame, int label) {
  if (!frame.mask.empty()) {
    frame.mask = cv::Mat(frame.mask == label);
  }
  return frame;
}

/// A Tracker knows no file or flag, so this lists all that it was started with.
std::string describe_start(const TrackSettings& settings, std::optional<int> label) {
  return fmt::format("--object {}, --mask {}{}{} and --depth-scale {}", settings.object,
                     settings.mask.string(), label ? fmt::format(" (label {})", *label) : "",
                     settings.shape.empty() ? "" : ", --shape " + settings.shape.string(),
                     settings.recording.depth_counts_per_m);
}

}  // namespace

Session::Session(const Frame& first, const cv::Mat& labels, const TrackSettings& settings)
    : source_(settings.source), latest_{.input = first, .results = {}} {
  QueriesByLabel queries = queries_by_nearest_label(settings.points, labels, first.camera);
  TrackerOptions options = common_options(settings);
  const std::vector<int> values = mask_labels(labels);
  const Stopwatch stopwatch;
  std::size_t vertex_id = 0;
  for (const int label : values) {
    SceneObject& object = objects_.emplace_back();
    object.label = label;
    options.points.clear();
    for (const NamedQuery& point : queries[label]) {
      object.point_ids.push_back(point.id);
      options.points.push_back(point.query);
    }
    try {
      trackers_.emplace_back(for_label(first, label), labels == label, options);
    } catch (const InputError& error) {
      const auto which = values.size() > 1 ? std::optional(label) : std::nullopt;
      reject(source_, fmt::format("cannot start with {}: {}", describe_start(settings, which), error.what()));
    }
    object.down = trackers_.back().down();
    const Result& result = latest_.results.emplace_back(trackers_.back().result());
    object.has_queries = !options.points.empty();
    object.is_closed = is_closed(result.mesh);
    while (settings.points.empty() && object.point_ids.size() < result.points.size()) {
      object.point_ids.push_back(std::to_string(vertex_id++));
    }
  }
  latest_.track_ms = stopwatch.milliseconds();
}

void Session::track(const Frame& frame) {
  const Stopwatch stopwatch;
  ++latest_.index;
  latest_.input = frame;
  try {
    for (std::size_t i = 0; i < trackers_.size(); ++i) {
      latest_.results[i] = trackers_[i].track(for_label(frame, objects_[i].label));
    }
  } catch (const InputError& error) {
    reject(source_, fmt::format("frame {}: {}", latest_.index, error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
}

}  // namespace limber::apps
