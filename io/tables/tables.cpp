#include <fmt/core.h>

#include <algorithm>
#include <limber/io/tables.hpp>

#include "io/marking/marks.hpp"
#include "io/tables/handling_log.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/recording_source.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

const recordings::RecordingSource* as_recording(const FrameSource& source) {
  return dynamic_cast<const recordings::RecordingSource*>(&source);
}

LoggedSource as_logged(const FrameSource& source, const Frame& first) {
  const recordings::RecordingSource* const recording = as_recording(source);
  return recording != nullptr ? logged_source(*recording, first)
                              : LoggedSource{source.fps(), {}, first.pose.translation()};
}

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
void measure_in_pixels(std::vector<NamedQuery>& points, const recordings::Sampling& sampling,
                       const Frame& first, const cv::Mat& mask, const std::filesystem::path& file) {
  const Eigen::Array2d own_unit =
      sampling.units_per_px.value_or(1) * Eigen::Array2d(1, 1 / sampling.pixel_aspect);
  const auto in_pixels = [](const NamedQuery& point, const Eigen::Array2d& unit) -> Eigen::Vector2d {
    return std::get<Eigen::Vector2d>(point.query).array() / unit - (point.is_centroid ? 0.5 : 0);
  };
  const auto far_points = [&](const Eigen::Array2d& unit) {
    return std::ranges::count_if(points, [&](const NamedQuery& point) {
      return is_far_from_objects(first.undistortion.of_pixel(in_pixels(point, unit)), mask);
    });
  };
  if (points.front().may_be_scaled && std::holds_alternative<Eigen::Vector2d>(points.front().query)) {
    const bool is_scaled = sampling.units_per_px && far_points(own_unit) <= far_points({1, 1});
    if (!first.depth.empty() && far_points({1, 1}) == std::ssize(points)) {
      recordings::reject(
          file,
          "has x and y but no z, and as pixels none of them lies on the object. Add z, or give pixels.");
    }
    for (NamedQuery& point : points) {
      point.query = in_pixels(point, is_scaled ? own_unit : Eigen::Array2d(1, 1));
    }
  }
}

/// Landmarks are known by their order. Ids that are all numbers give it, whatever the order of the rows.
void sort_by_number(std::vector<NamedQuery>& points) {
  const auto number_of = [](const NamedQuery& point) { return recordings::parse_number(point.id); };
  if (std::ranges::all_of(points, [&](const NamedQuery& point) { return number_of(point).has_value(); })) {
    std::ranges::stable_sort(points, {}, number_of);
  }
}

}  // namespace

PointTable read_points(const std::filesystem::path& file, const FrameSource& source, const Frame& first,
                       const cv::Mat& mask, std::string_view object) {
  const bool has_landmarks = tracking::has_landmarks(object);
  PointTable table;
  std::vector<NamedQuery> points =
      read_queries(file, tracking::needs_depth(object) ? Places::any : Places::pixels, first);
  const recordings::RecordingSource* const recording = as_recording(source);
  measure_in_pixels(points, recording != nullptr ? recording->stream().sampling : recordings::Sampling(),
                    first, mask, file);
  if (has_landmarks) {
    sort_by_number(points);
  }
  for (NamedQuery& point : points) {
    require_in_view(point, drawn_size(first), file);
    if (auto* const pixel = std::get_if<Eigen::Vector2d>(&point.query)) {
      *pixel = first.undistortion.of_pixel(*pixel);
      if (table.warnings.empty() && !has_landmarks && is_far_from_objects(*pixel, mask)) {
        table.warnings.push_back(
            fmt::format("{}: point {} lies far from what is marked, yet moves with it. Check "
                        "that u is the column and v the row.",
                        file.string(), point.id));
      }
    }
    table.ids.push_back(point.id);
    table.points.push_back(point.query);
  }
  return table;
}

GripperLog::GripperLog(const std::filesystem::path& file, const FrameSource& source, const Frame& first)
    : log_(std::make_shared<HandlingLog>(file, Logged::grippers, as_logged(source, first))),
      start_s_(as_logged(source, first).period.start_s) {}

std::vector<Gripper> GripperLog::at(const Frame& frame) const {
  return log_->grippers_at({frame.index, frame.time_s, start_s_ + frame.time_s});
}

const std::vector<std::string>& GripperLog::warnings() const {
  return log_->warnings();
}

}  // namespace limber::io
