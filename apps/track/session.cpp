#include "apps/track/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limber/error.hpp>

#include "apps/input/marks.hpp"
#include "apps/input/point_files.hpp"
#include "apps/stopwatch.hpp"
#include "physics/contact/grasps.hpp"
#include "shapes/mesh/geometry.hpp"
#include "vision/observation.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

/// A position may lie out of view, on a part of the object that comes in later. A pixel may not, since a
/// far one means that it was picked on an image of another size.
void require_in_view(const NamedQuery& point, cv::Size size, const std::filesystem::path& file) {
  constexpr double margin_px = 8;
  const auto* const pixel = std::get_if<Eigen::Vector2d>(&point.query);
  const Eigen::Vector2d last(size.width - 1, size.height - 1);
  if (pixel != nullptr && (pixel->cwiseMax(0).cwiseMin(last) - *pixel).norm() > margin_px) {
    recordings::reject(
        file,
        fmt::format("point {} is at u={}, v={}, outside the {} frame. Give pixels of the first frame at "
                    "its full size.",
                    point.id, pixel->x(), pixel->y(), recordings::size_text(size)));
  }
}

/// Such a point is no error, since it may be on a hidden part.
bool is_far_from_objects(const Eigen::Vector2d& pixel, const cv::Mat& mask) {
  const int reach_px = std::max(std::max(mask.cols, mask.rows) / 20, 1);
  const cv::Rect around =
      vision::grown({vision::nearest_pixel(pixel), cv::Size(1, 1)}, reach_px) & cv::Rect({}, mask.size());
  return around.empty() || cv::countNonZero(mask(around)) == 0;
}

/// Fiji gives positions in the unit that a stack states, unless its scale was removed. The reading that puts
/// more points on the object is the right one.
void measure_in_pixels(std::vector<NamedQuery>& points, const TrackInput& input,
                       const std::filesystem::path& file) {
  const recordings::Sampling& sampling = input.source().stream().sampling;
  const Eigen::Array2d own_unit =
      sampling.units_per_px.value_or(1) * Eigen::Array2d(1, 1 / sampling.pixel_aspect);
  const auto in_pixels = [](const NamedQuery& point, const Eigen::Array2d& unit) -> Eigen::Vector2d {
    return std::get<Eigen::Vector2d>(point.query).array() / unit - (point.is_centroid ? 0.5 : 0);
  };
  const auto far_points = [&](const Eigen::Array2d& unit) {
    return std::ranges::count_if(points, [&](const NamedQuery& point) {
      return is_far_from_objects(input.first().undistortion.of_pixel(in_pixels(point, unit)),
                                 input.first_mask());
    });
  };
  if (points.front().may_be_scaled && std::holds_alternative<Eigen::Vector2d>(points.front().query)) {
    const bool is_scaled = sampling.units_per_px && far_points(own_unit) <= far_points({1, 1});
    if (!input.first().depth.empty() && far_points({1, 1}) == std::ssize(points)) {
      recordings::reject(
          file,
          "has x and y but no z, and as pixels none of them lies on the object. Add z, or give pixels.");
    }
    for (NamedQuery& point : points) {
      point.query = in_pixels(point, is_scaled ? own_unit : Eigen::Array2d(1, 1));
    }
  }
}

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

TrackerOptions options_of(const TrackSettings& settings) {
  return {.object = settings.object,
          .model = settings.model,
          .physics = settings.physics,
          .shape = settings.shape_read,
          .down = down_of(settings),
          .length_m = length_m("--length", settings.length),
          .pixel_size_m = pixel_size_m(settings),
          .grows = settings.grows,
          .particles = settings.particles,
          .material = settings.material_read,
          .learns_material = settings.calibrate};
}

/// Landmarks are known by their order. Ids that are all numbers give it, whatever the order of the rows.
void sort_by_number(std::vector<NamedQuery>& points) {
  const auto number_of = [](const NamedQuery& point) { return recordings::parse_number(point.id); };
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
      settings.depth_counts_per_m ? fmt::format(" and --depth-scale {}", *settings.depth_counts_per_m) : "");
}

}  // namespace

Session::Session(const TrackInput& input, const TrackSettings& settings)
    : source_(settings.input.first()),
      scene_{.is_video = is_video(settings),
             .has_landmarks = settings.object == "landmarks",
             .date_s = input.date_s(),
             .time_source = input.time_source(),
             .fps = input.fps()},
      options_(options_of(settings)),
      latest_{.input = input.first(), .results = {}} {
  if (!settings.points.empty()) {
    read_points(settings.points, input);
  }
  const Stopwatch stopwatch;
  try {
    latest_.results = tracker_.emplace(input.first(), input.first_mask(), options_).results();
  } catch (const InputError& error) {
    recordings::reject(source_,
                       fmt::format("cannot start with {}: {}", describe_start(settings), error.what()));
  }
  latest_.track_ms = stopwatch.milliseconds();
  check_positions(settings.points);
  note_grasps();
  for (const Result& result : latest_.results) {
    if (shapes::is_closed(result.mesh)) {
      scene_.volumes.insert(result.label);
    }
    if (const auto down = tracker_->down(result.label)) {
      scene_.down[result.label] = *down;
    }
  }
}

void Session::track(const Frame& frame, std::optional<std::chrono::steady_clock::time_point> arrival) {
  const Stopwatch stopwatch;
  fit(frame);
  latest_.track_ms = stopwatch.milliseconds();
  if (arrival) {
    latest_.latency_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - *arrival).count();
  }
  latest_.dropped += frame.index - latest_.input.index - 1;
  latest_.input = frame;
  note_grasps();
  ++latest_.place;
}

void Session::correct(const cv::Mat& labels) {
  constexpr int fits_with_depth = 8;  // There a mask only draws the model, which comes nearer with each fit.
  latest_.input.mask = labels;
  for (int left = scene_.is_video ? 1 : fits_with_depth; left > 0; --left) {
    fit(latest_.input);
  }
}

void Session::fit(const Frame& frame) {
  try {
    latest_.results = tracker_->track(frame);
  } catch (const InputError& error) {
    recordings::reject(source_, fmt::format("frame {}: {}", frame.index, error.what()));
  }
}

/// A point near an object may be on a part that is hidden or out of view.
void Session::check_positions(const std::filesystem::path& file) {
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

void Session::note_grasps() {
  for (const Gripper& gripper : latest_.input.grippers) {
    const auto is_within_reach = [&](const Result& result) {
      return physics::can_grasp(gripper.position, result.mesh);
    };
    bool& has_held = has_held_[gripper.id];
    has_held = has_held || std::ranges::any_of(latest_.results, is_within_reach);
  }
}

void Session::read_points(const std::filesystem::path& file, const TrackInput& input) {
  std::vector<NamedQuery> points =
      read_queries(file, scene_.is_video ? Places::pixels : Places::any, input.first());
  measure_in_pixels(points, input, file);
  if (scene_.has_landmarks) {
    sort_by_number(points);
  }
  for (NamedQuery& point : points) {
    require_in_view(point, drawn_size(input.first()), file);
    if (auto* const pixel = std::get_if<Eigen::Vector2d>(&point.query)) {
      *pixel = input.first().undistortion.of_pixel(*pixel);
      if (warnings_.empty() && !scene_.has_landmarks && is_far_from_objects(*pixel, input.first_mask())) {
        warnings_.push_back(
            fmt::format("{}: point {} lies far from what is marked, yet moves with it. Check "
                        "that u is the column and v the row.",
                        file.string(), point.id));
      }
    }
    scene_.point_ids.push_back(point.id);
    options_.points.push_back(point.query);
  }
}

}  // namespace limber::apps
