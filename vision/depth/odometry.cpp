#include "vision/depth/odometry.hpp"

#include <Eigen/Cholesky>
#include <numeric>

#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/mask_tools.hpp"

namespace limber::vision {
namespace {

using Eigen::Isometry3d;
using Eigen::Vector2d;
using Eigen::Vector3d;

constexpr int thumbnail_width = 128;
constexpr float dark = 16;  // In grey levels: added before the logarithm, against the noise of shadows.
constexpr std::size_t fewest_samples = 100;

/// Nothing beyond the image, or next to a cell that is 0.
std::optional<double> between_cells(const cv::Mat1f& image, const Vector2d& place) {
  if (!(place.x() >= 0 && place.y() >= 0 && place.x() < image.cols - 1 && place.y() < image.rows - 1)) {
    return std::nullopt;
  }
  const cv::Point corner(static_cast<int>(place.x()), static_cast<int>(place.y()));
  const float* const above = &image(corner);
  const float* const below = &image(corner + cv::Point(0, 1));
  if (std::min({above[0], above[1], below[0], below[1]}) <= 0) {
    return std::nullopt;
  }
  const double right = place.x() - corner.x;
  const double top = above[0] + right * (above[1] - above[0]);
  return top + (place.y() - corner.y) * (below[0] + right * (below[1] - below[0]) - top);
}

/// One sample's residual, and the move of its point that would raise it by 1.
struct Row {
  double residual;
  const Vector3d* point;
  const Vector3d* slope;
};

/// The normal equations for a small turn and shift, and for an offset of the brightness.
struct Equations {
  using Vector = Eigen::Matrix<double, 7, 1>;

  /// The rows are weighed by their own spread, which is at least `least_noise`, and outliers less.
  void add(const std::vector<Row>& rows, double least_noise, bool has_offset) {
    std::vector<double> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(), &Row::residual);
    const double offset = has_offset ? quantile(sizes, 0.5) : 0;
    std::ranges::transform(rows, sizes.begin(),
                           [&](const Row& row) { return std::abs(row.residual - offset); });
    const double noise = std::max(1.48 * quantile(sizes, 0.5), least_noise);
    for (const auto& [residual, point, slope] : rows) {
      Vector terms;
      terms << point->cross(*slope), *slope, has_offset ? 1 : 0;
      const Vector weighted = square(robust_weight(residual - offset, 3 * noise) / noise) * terms;
      information.noalias() += weighted * terms.transpose();
      pull += (residual - offset) * weighted;
    }
  }

  Eigen::Matrix<double, 7, 7> information = Eigen::Matrix<double, 7, 7>::Zero();
  Vector pull = Vector::Zero();
};

/// The median size of the changes, less their median, which is that of the light.
double change_between(std::vector<float> before, const std::vector<float>& after) {
  std::ranges::transform(before, after, before.begin(), std::minus());
  const float light = quantile(before, 0.5);
  std::ranges::transform(before, before.begin(), [&](float change) { return std::abs(change - light); });
  return quantile(before, 0.5);
}

}  // namespace

Odometry::Odometry(const Observation& first, const cv::Mat1b& object)
    : cell_px_(std::max(first.size().width / thumbnail_width, 2)) {
  const Camera& whole = first.camera;
  camera_ = {whole.fx / cell_px_, whole.fy / cell_px_, (whole.cx + 0.5) / cell_px_ - 0.5,
             (whole.cy + 0.5) / cell_px_ - 0.5};
  take_key(thumbnail_of(first, object));
  probes_ = probes_of(first);
}

Odometry::Thumbnail Odometry::thumbnail_of(const Observation& frame, const cv::Mat1b& object) const {
  constexpr float most_slant = 4;  // Of depth over distance across.
  const cv::Size size = frame.size() / cell_px_;
  Thumbnail small{cv::Mat1f(size), cv::Mat1f(size)};
  std::vector<std::uint16_t> columns(3 * static_cast<std::size_t>(frame.color.cols));
  const int last = cell_px_ - 1;
  const auto unevenness = static_cast<float>(most_slant / camera_.fx);
  for (int row = 0; row < size.height; ++row) {
    std::ranges::fill(columns, 0);
    for (int line = 0; line < cell_px_; ++line) {
      std::transform(columns.begin(), columns.end(), frame.color.ptr(row * cell_px_ + line), columns.begin(),
                     std::plus());
    }
    const float* const top = frame.depth[row * cell_px_];
    const float* const bottom = frame.depth[row * cell_px_ + last];
    for (int column = 0, u = 0; column < size.width; ++column, u += cell_px_) {
      small.log_brightness(row, column) =
          dark + static_cast<float>(std::accumulate(&columns[3 * u], &columns[3 * u] + 3 * cell_px_, 0)) /
                     static_cast<float>(3 * square(cell_px_));
      const std::array corners{top[u], top[u + last], bottom[u], bottom[u + last]};
      const auto [least, most] = std::ranges::minmax(corners);
      small.depth_m(row, column) =
          most - least < unevenness * least ? (corners[0] + corners[1] + corners[2] + corners[3]) / 4 : 0;
    }
  }
  cv::GaussianBlur(small.log_brightness, small.log_brightness, {3, 3}, 0);
  cv::log(small.log_brightness, small.log_brightness);
  cv::Mat1b own;
  cv::resize(object, own, size, 0, 0, cv::INTER_NEAREST);
  small.depth_m.setTo(0, widened(own >= Observation::likely, 2));
  return small;
}

void Odometry::take_key(Thumbnail key) {
  constexpr int stride = 3;
  constexpr int reach = 3;  // In cells, of the differences that give a normal.
  constexpr int samples_per_probe = 12;
  key_ = std::move(key);
  key_pose_ = pose_;
  samples_.clear();
  probe_pixels_.clear();
  const auto& [brightness, depth_m] = key_;
  double steepest = 0;
  for (int v = reach; v < depth_m.rows - reach; v += stride) {
    for (int u = reach; u < depth_m.cols - reach; u += stride) {
      const auto point_at = [&, &depths = depth_m](int right, int down) {
        return camera_.back_project(Vector2d(u + right, v + down), depths(v + down, u + right));
      };
      const std::array points{point_at(0, 0), point_at(-reach, 0), point_at(reach, 0), point_at(0, -reach),
                              point_at(0, reach)};
      if (std::ranges::min(points, {}, [](const Vector3d& point) { return point.z(); }).z() == 0) {
        continue;
      }
      const Vector3d& point = points[0];
      const Vector2d slope(brightness(v, u + 1) - brightness(v, u - 1),
                           brightness(v + 1, u) - brightness(v - 1, u));
      const Vector2d across = slope.cwiseProduct(Vector2d(camera_.fx, camera_.fy)) / (2 * point.z());
      if (samples_.size() % samples_per_probe == 0) {
        probe_pixels_.emplace_back();
        steepest = -1;
      }
      if (slope.norm() > steepest) {
        steepest = slope.norm();
        probe_pixels_.back() = cell_px_ * cv::Point(u, v);
      }
      samples_.push_back({point,
                          {across.x(), across.y(), -across.dot(point.head<2>()) / point.z()},
                          (points[2] - points[1]).cross(points[4] - points[3]).normalized(),
                          brightness(v, u)});
    }
  }
}

std::vector<float> Odometry::probes_of(const Observation& frame) const {
  const int side = std::min(cell_px_, 3);
  std::vector<float> probes;
  probes.reserve(probe_pixels_.size());
  for (const cv::Point pixel : probe_pixels_) {
    int sum = 0;
    for (int line = 0; line < side; ++line) {
      const uchar* const first = frame.color.ptr(pixel.y + line, pixel.x);
      sum = std::accumulate(first, first + 3 * cell_px_, sum);
    }
    probes.push_back(std::log(dark + static_cast<float>(sum) / static_cast<float>(3 * side * cell_px_)));
  }
  return probes;
}

Odometry::Alignment Odometry::aligned(const Thumbnail& frame, const Isometry3d& guess, int steps) const {
  constexpr double least_brightness_noise = 1e-3;
  constexpr double least_depth_noise = 2e-4;  // As a share of the distance.
  constexpr double settled_cells = 0.02;
  const double distance_m = samples_[samples_.size() / 2].point.z();
  Alignment found{guess};
  std::vector<Row> by_brightness;
  std::vector<Row> by_depth;
  for (int step = 0; step < steps; ++step) {
    by_brightness.clear();
    by_depth.clear();
    const Isometry3d to_key = found.from_key.inverse();
    for (const auto& [point, slope, normal, log_brightness] : samples_) {
      const Vector3d moved = found.from_key * point;
      const Vector2d place = camera_.project(moved);
      const std::optional<double> depth_m =
          moved.z() > 0 ? between_cells(frame.depth_m, place) : std::nullopt;
      if (depth_m) {
        const double seen = between_cells(frame.log_brightness, place).value_or(0);
        by_brightness.push_back({seen - log_brightness, &point, &slope});
        by_depth.push_back(
            {normal.dot(point - to_key * camera_.back_project(place, *depth_m)), &point, &normal});
      }
    }
    found.overlap = static_cast<double>(by_depth.size()) / static_cast<double>(samples_.size());
    Equations equations;
    equations.add(by_brightness, least_brightness_noise, true);
    equations.add(by_depth, least_depth_noise * distance_m, false);
    // What the scene cannot tell, such as a slide along a plain table, is left as it was guessed.
    equations.information.diagonal().head<3>().array() += square(camera_.fx);
    equations.information.diagonal().tail<4>().array() += square(camera_.fx / distance_m);
    const Equations::Vector change = -equations.information.ldlt().solve(equations.pull);
    const Isometry3d before = found.from_key;
    found.from_key = before * Eigen::Translation3d(change.segment<3>(3)) *
                     Eigen::Quaterniond(2, change[0], change[1], change[2]).normalized();
    if (shift_cells(before, found.from_key) < settled_cells) {
      break;
    }
  }
  std::vector<double> misses(by_brightness.size());
  std::ranges::transform(by_brightness, misses.begin(), &Row::residual);
  found.misfit = misses.size() < fewest_samples ? std::numeric_limits<double>::infinity()
                                                : quantile(misses, 0.75) - quantile(misses, 0.25);
  return found;
}

/// By how much the two put the scene apart in the image.
double Odometry::shift_cells(const Isometry3d& one, const Isometry3d& other) const {
  constexpr std::size_t count = 7;
  double sum = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const Vector3d& point = samples_[(2 * index + 1) * samples_.size() / (2 * count)].point;
    sum += (camera_.project(one * point) - camera_.project(other * point)).norm();
  }
  return sum / count;
}

const Isometry3d& Odometry::follow(const Observation& frame, const cv::Mat1b& object) {
  constexpr int most_steps = 12;
  constexpr double stirring = 1.5;      // Times the usual change of the probes.
  constexpr double least_cells = 0.15;  // By which a camera that rests must be seen to move,
  constexpr double least_gain = 1.25;   // and by which that must explain the frame better.
  constexpr double least_overlap = 0.6;
  if (samples_.size() < fewest_samples) {
    return pose_;
  }
  const bool has_rested = step_.matrix().isIdentity(0);
  const double change = has_rested ? change_between(probes_, probes_of(frame)) : 0;
  if (has_rested && change <= stirring * usual_change_) {
    return pose_;
  }
  Thumbnail small = thumbnail_of(frame, object);
  const Isometry3d before = pose_.inverse() * key_pose_;
  const Alignment found = aligned(small, step_.inverse() * before, most_steps);
  const double shift = shift_cells(before, found.from_key);
  const bool has_moved =
      std::isfinite(found.misfit) && std::isfinite(shift) &&
      (has_rested ? shift > least_cells && aligned(small, before, 1).misfit > least_gain * found.misfit
                  : shift > least_cells / 5);
  step_ = has_moved ? before * found.from_key.inverse() : Isometry3d::Identity();
  if (has_moved) {
    pose_ = pose_ * step_;
    pose_.linear() = Eigen::Quaterniond(pose_.linear()).normalized().toRotationMatrix();
  }
  if (has_moved && found.overlap < least_overlap &&
      cv::countNonZero(small.depth_m) > cv::countNonZero(key_.depth_m) / 2) {
    take_key(std::move(small));
  }
  // The probes are taken anew in each pose, and where they have changed for another reason.
  usual_change_ = has_moved || !has_rested ? usual_change_
                  : usual_change_ > 0      ? std::min(change, stirring * usual_change_)
                                           : change;
  probes_ = probes_of(frame);
  return pose_;
}

void Odometry::serialise(const Archive& archive) {
  Thumbnail key{key_.log_brightness.clone(), key_.depth_m.clone()};
  Isometry3d pose = pose_;
  Isometry3d key_pose = key_pose_;
  archive.hint("key_brightness", key.log_brightness);
  archive.hint("key_depth_m", key.depth_m);
  archive.hint("key_pose", key_pose);
  archive.hint("pose", pose);
  if (archive.is_read()) {
    pose_ = key_pose;
    take_key(std::move(key));
    pose_ = pose;
    probes_.resize(probe_pixels_.size());
  }
  archive.hint("step", step_);
  archive.hint("probes", probes_);
  archive.hint("usual_change", usual_change_);
}

}  // namespace limber::vision
