#include "io/results/tracking_session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>
#include <limber/io/tables.hpp>
#include <limber/vision/mask_io.hpp>
#include <numbers>

#include "io/stopwatch.hpp"
#include "physics/contact/grasps.hpp"
#include "shapes/mesh/geometry.hpp"
#include "trackers/models/recipes.hpp"
#include "trackers/results/labels.hpp"
#include "vision/image/mask_tools.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

/// How far a position is from the nearest object, in sizes of that object.
double sizes_away(const Eigen::Vector3d& position, const std::vector<Result>& objects) {
  double least = HUGE_VAL;
  for (const Result& object : objects) {
    const Points& vertices = object.mesh.vertices;
    least = std::min(
        least, (vertices.colwise() - position).colwise().norm().minCoeff() / shapes::diagonal_of(vertices));
  }
  return least;
}

/// What a start with depth shows to be amiss in the user's mask or pose.
std::vector<std::string> doubts_about_start(const Frame& first, const cv::Mat& mask,
                                            const SceneTracker& tracker) {
  constexpr double least_covered_share = 0.8;
  constexpr int widths_per_slack = 80;  // A mask may be loose by 8 pixels, in an image 640 wide.
  constexpr double most_tilt_degrees = 15;
  std::vector<std::string> doubts;
  const std::vector<Result>& results = tracker.results();
  cv::Mat1b marked = mask != 0;
  if (!first.ignored.empty()) {
    marked.setTo(0, first.ignored);
  }
  const cv::Mat1b covered =
      vision::widened(tracking::label_image(results, mask.size()) != 0, mask.cols / widths_per_slack);
  if (const double share = 1.0 * cv::countNonZero(covered & marked) / cv::countNonZero(marked);
      share < least_covered_share) {
    doubts.push_back(
        fmt::format("the model covers only {:.0f}% of the first mask, so it may be of a part of the object. "
                    "Check that the mask was drawn on frame {}.",
                    100 * share, first.index));
  }
  const std::optional<Eigen::Vector3d> down = tracker.down(results.front().label);
  const double tilt_degrees =
      down ? std::acos(std::min(down->normalized().cwiseAbs().maxCoeff(), 1.0)) * 180 / std::numbers::pi : 0;
  if (tilt_degrees > most_tilt_degrees && !tracker.options().down && !first.pose.linear().isIdentity(1e-3)) {
    doubts.push_back(
        fmt::format("the table is tilted by {:.0f} degrees from every axis of the world. If that world is "
                    "level, check that the pose leads from the camera's optical frame (x right, y down, z "
                    "ahead) to the world, and that a quaternion is qx,qy,qz,qw.",
                    tilt_degrees));
  }
  return doubts;
}

}  // namespace

TrackingSession::TrackingSession(const AnnotatedSource& input, std::filesystem::path source, Scene scene,
                                 TrackerOptions options, const std::filesystem::path& points,
                                 std::string_view started_with)
    : source_(std::move(source)),
      scene_(std::move(scene)),
      options_(std::move(options)),
      latest_{.input = input.first(), .results = {}} {
  if (!points.empty()) {
    PointTable table =
        read_points(points, input.source(), input.first(), input.first_mask(), options_.object);
    scene_.point_ids = std::move(table.ids);
    options_.points = std::move(table.points);
    warnings_ = std::move(table.warnings);
  }
  const Stopwatch stopwatch;
  try {
    latest_.results = tracker_.emplace(input.first(), input.first_mask(), options_).results();
  } catch (const InputError& error) {
    recordings::reject(source_, fmt::format("cannot start with {}: {}", started_with, error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
  last_label_ = latest_.results.back().label;
  check_positions(points);
  note_grasps();
  if (!scene_.is_video) {
    std::ranges::copy(doubts_about_start(input.first(), input.first_mask(), *tracker_),
                      std::back_inserter(warnings_));
  }
  std::ranges::copy(scene_.prepare_fields(latest_), std::back_inserter(warnings_));
  scene_.describe(latest_.results, [&](int label) { return tracker_->down(label); });
}

void TrackingSession::track(Frame frame, std::optional<std::chrono::steady_clock::time_point> arrival,
                            KeyFrames* key_frames) {
  const Stopwatch stopwatch;
  if (key_frames != nullptr) {
    frame.mask = key_frames->mask_for(frame, latest_.results);
  }
  fit(frame);
  latest_.track_ms = stopwatch.milliseconds();
  if (arrival) {
    latest_.latency_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - *arrival).count();
  }
  latest_.dropped += frame.index - latest_.input.index - 1;
  latest_.input = frame;
  last_label_ = std::max(last_label_, latest_.results.empty() ? 0 : latest_.results.back().label);
  note_grasps();
  ++latest_.place;
}

void TrackingSession::correct(const cv::Mat& labels) {
  constexpr int fits_with_depth = 8;  // There a mask only draws the model, which comes nearer with each fit.
  (tracking::is_population(options_.object) ? latest_.input.correction : latest_.input.mask) = labels;
  for (int left = scene_.is_video ? 1 : fits_with_depth; left > 0; --left) {
    fit(latest_.input);
  }
}

void TrackingSession::restart(const cv::Mat& labels) {
  cv::Mat own = labels;
  if (latest_.results.size() == 1 && mask_labels(labels).size() == 1) {
    own = cv::Mat1w::zeros(labels.size());
    own.setTo(latest_.results.front().label, labels != 0);
  }
  if (options_.points.empty()) {
    latest_.results = tracker_.emplace(SceneTracker(latest_.input, own, options_)).results();
  } else {
    correct(own);
  }
}

void TrackingSession::fit(const Frame& frame) {
  try {
    latest_.results = tracker_->track(frame);
  } catch (const InputError& error) {
    recordings::reject(source_, fmt::format("frame {}: {}", frame.index, error.what()));
  }
}

std::vector<std::string> TrackingSession::idle_edits() const {
  const auto& [parents, joins] = options_.edits;
  int last = last_label_;
  while (joins.contains(last + 1)) {  // No result has a label that is joined to another.
    ++last;
  }
  for (const std::map<int, int>* const edits : {&parents, &joins}) {
    if (const auto idle = edits->upper_bound(last); idle != edits->end()) {
      return {
          fmt::format("the edits name {}, but no cell has that label. Take the labels from a result with the "
                      "same corrections.",
                      idle->first)};
    }
  }
  return {};
}

/// A point near an object may be on a part that is hidden or out of view.
void TrackingSession::check_positions(const std::filesystem::path& file) {
  constexpr double most_sizes_away = 3;
  constexpr double doubtful_sizes_away = 0.25;
  for (std::size_t point = 0; point < options_.points.size(); ++point) {
    const auto* const position = std::get_if<Eigen::Vector3d>(&options_.points[point]);
    const double away = position == nullptr ? 0 : sizes_away(*position, latest_.results);
    const auto doubt = [&] {
      return fmt::format(
          "point {} is {:.2g} times the object's size away from it. Give x,y,z in metres, in the "
          "camera's frame or with a pose in the world's.",
          scene_.point_ids[point], away);
    };
    if (away > most_sizes_away) {
      recordings::reject(file, doubt());
    }
    if (away > doubtful_sizes_away && warnings_.empty()) {
      warnings_.push_back(fmt::format("{}: {}", file.string(), doubt()));
    }
  }
}

void TrackingSession::note_grasps() {
  for (const Gripper& gripper : latest_.input.grippers) {
    const auto is_within_reach = [&](const Result& result) {
      return physics::can_grasp(gripper.position, result.mesh);
    };
    bool& has_held = has_held_[gripper.id];
    has_held = has_held || std::ranges::any_of(latest_.results, is_within_reach);
  }
}

}  // namespace limber::io
