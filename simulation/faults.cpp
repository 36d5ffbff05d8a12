#include "simulation/faults.hpp"

#include <opencv2/imgproc.hpp>
#include <span>
#include <utility>

#include "vision/image/mask_tools.hpp"
#include "vision/observation.hpp"

namespace limber::simulation {
namespace {

bool has_ramps(Fault fault) {
  return fault == Fault::cover || fault == Fault::absence || fault == Fault::twin;
}

/// From near 0 at the ends of the fault to 1 at its height.
double strength_at(int index, const FaultPlan& plan) {
  return std::min(std::min(index + 1 - plan.start, plan.end() - index) / (plan.ramp + 1.0), 1.0);
}

/// The object, and with depth all else that stands before the rest of its row of pixels.
cv::Mat1b foreground_of(const LabelledFrame& labelled) {
  constexpr int standing_counts = 20;
  if (labelled.frame.depth.empty()) {
    return vision::widened(labelled.mask, 2);
  }
  const cv::Mat1w depth = labelled.frame.depth;
  cv::Mat1b standing = labelled.mask.clone();
  for (int v = 0; v < depth.rows; ++v) {
    std::vector<int> row(depth[v], depth[v] + depth.cols);
    const int behind = quantile(row, 0.8) - standing_counts;
    standing.row(v) |= (depth.row(v) > 0) & (depth.row(v) < behind);
  }
  return vision::widened(standing, 5);
}

/// Fills the foreground with other pixels of the same rows, which for a level camera are as far away.
Frame background_of(const LabelledFrame& labelled) {
  const cv::Mat1b foreground = foreground_of(labelled);
  cv::Mat2s sources(foreground.size());
  for (int v = 0; v < foreground.rows; ++v) {
    std::vector<cv::Point> free;
    cv::findNonZero(foreground.row(v) == 0, free);
    for (int u = 0; u < foreground.cols; ++u) {
      sources(v, u) = cv::Vec2i(foreground(v, u) == 0 || free.empty() ? u : free[u % free.size()].x, v);
    }
  }
  Frame background = labelled.frame;
  for (cv::Mat* const image : {&background.color, &background.depth}) {
    if (!image->empty()) {
      cv::remap(std::exchange(*image, cv::Mat()), *image, sources, cv::noArray(), cv::INTER_NEAREST);
    }
  }
  return background;
}

/// A move that an image shows exactly: a shift in video, and with depth a turn about the camera.
class ImageMove {
 public:
  /// `way` is in pixels or in radians.
  ImageMove(const Frame& frame, const Eigen::Vector3d& down, double way) {
    if (frame.depth.empty()) {
      of_points_.translation().x() = of_pixels_(0, 2) = std::round(way);
      return;
    }
    Eigen::Matrix3d lens;
    lens << frame.camera.fx, 0, frame.camera.cx, 0, frame.camera.fy, frame.camera.cy, 0, 0, 1;
    of_points_.linear() = Eigen::AngleAxisd(way, down.normalized()).matrix();
    of_pixels_ = lens * of_points_.linear() * lens.inverse();
  }

  [[nodiscard]] Points of_points(const Points& points) const { return of_points_ * points; }

  [[nodiscard]] cv::Mat of_image(const cv::Mat& image, int interpolation = cv::INTER_NEAREST) const {
    cv::Mat moved;
    cv::warpPerspective(image, moved, cv::Matx33d(of_pixels_.data()).t(), image.size(), interpolation);
    return moved;
  }

  /// Draws the `part` of one frame into another, whose images it copies first.
  void paste(const Frame& from, const cv::Mat1b& part, const cv::Mat1b& spared, Frame& into) const {
    const cv::Mat1b place = of_image(part) & ~spared;
    if (!from.color.empty()) {
      into.color = into.color.clone();
      of_image(from.color, cv::INTER_LINEAR).copyTo(into.color, place);
    }
    if (!from.depth.empty()) {
      cv::Mat1w depth = from.depth.clone();
      depth.forEach([&](std::uint16_t& count, const int* at) {
        count =
            cv::saturate_cast<std::uint16_t>(count * of_pixels_.row(2).dot(Eigen::Vector3d(at[1], at[0], 1)));
      });
      into.depth = into.depth.clone();
      of_image(depth).copyTo(into.depth, place);
    }
  }

 private:
  Eigen::Isometry3d of_points_ = Eigen::Isometry3d::Identity();
  Eigen::Matrix3d of_pixels_ = Eigen::Matrix3d::Identity();
};

void displace(LabelledFrame& labelled, const ImageMove& move) {
  Frame frame = background_of(labelled);
  move.paste(labelled.frame, frame.depth.empty() ? labelled.mask : foreground_of(labelled),
             cv::Mat1b::zeros(labelled.mask.size()), frame);
  labelled = {frame, move.of_image(labelled.mask), move.of_points(labelled.points)};
}

/// The way, for an ImageMove, of a jump.
double stride_of(const LabelledFrame& labelled, const Eigen::Vector3d& down) {
  constexpr double jump_m = 0.2;
  if (labelled.frame.depth.empty()) {
    return labelled.mask.cols / 4.0;
  }
  const cv::Moments moments = cv::moments(labelled.mask, true);
  const double distance_m = cv::mean(labelled.frame.depth, labelled.mask & (labelled.frame.depth > 0))[0] /
                            labelled.frame.depth_counts_per_m;
  const Eigen::Vector3d middle =
      labelled.frame.camera.back_project({moments.m10 / moments.m00, moments.m01 / moments.m00}, distance_m);
  return 2 * std::asin(std::min(jump_m / 2 / middle.cross(down.normalized()).norm(), 0.5));
}

/// The least way, in steps of `step`, at which `is_clear` holds of the moved mask.
template <typename Test>
double way_until(const LabelledFrame& labelled, const Eigen::Vector3d& down, double step, Test is_clear) {
  constexpr int most_steps = 60;
  int steps = 1;
  while (steps < most_steps &&
         !is_clear(ImageMove(labelled.frame, down, steps * step).of_image(labelled.mask))) {
    ++steps;
  }
  return steps * step;
}

/// Blotchy cardboard.
cv::Mat3b board_of(cv::Size size) {
  cv::Mat1b blotches(size / 12);
  cv::RNG(1).fill(blotches, cv::RNG::NORMAL, 128, 8);
  cv::resize(blotches, blotches, size, 0, 0, cv::INTER_CUBIC);
  cv::Mat3b board;
  cv::merge(std::array<cv::Mat, 3>{0.95 * blotches, 1.15 * blotches, 1.45 * blotches}, board);
  return board;
}

void cover(std::vector<LabelledFrame>& recording, const FaultPlan& plan) {
  const LabelledFrame& first = recording.at(plan.start);
  const cv::Rect bounds({}, first.mask.size());
  cv::Rect whole;
  double nearest = std::numeric_limits<double>::infinity();
  for (int index = plan.start; index < plan.end(); ++index) {
    const auto& [frame, mask, points] = recording.at(index);
    whole |= vision::grown(cv::boundingRect(mask), bounds.width / 40) & bounds;
    double least = 0;
    if (!frame.depth.empty()) {
      cv::minMaxIdx(frame.depth, &least, nullptr, nullptr, nullptr, mask & (frame.depth > 0));
    }
    nearest = least > 0 ? std::min(nearest, least) : nearest;
  }
  const cv::Mat3b board = board_of(bounds.size());
  for (int index = plan.start; index < plan.end(); ++index) {
    auto& [frame, mask, points] = recording[index];
    const cv::Point shift(nearest_int(plan.side * (1 - strength_at(index, plan)) * whole.width), 0);
    const cv::Rect box = (whole + shift) & bounds;
    const auto painted = [&](cv::Mat& image) { return (image = image.clone())(box); };
    painted(mask).setTo(0);
    if (!frame.color.empty()) {
      board(box - shift).copyTo(painted(frame.color));
    }
    if (!frame.depth.empty()) {
      painted(frame.depth).setTo(0.75 * nearest);
    }
  }
}

void bring_twin(std::vector<LabelledFrame>& recording, const FaultPlan& plan) {
  constexpr double touching_share = 0.03;
  const LabelledFrame twin = recording.at(plan.start);
  const double stride = plan.side * stride_of(twin, plan.down);
  const cv::Mat1b met = recording.at(plan.start + plan.ramp).mask;
  const double touching = way_until(twin, plan.down, stride / 10, [&](const cv::Mat& moved) {
    return cv::countNonZero(moved & met) < touching_share * cv::countNonZero(met);
  });
  for (int index = plan.start; index < plan.end(); ++index) {
    LabelledFrame& labelled = recording.at(index);
    const ImageMove move(twin.frame, plan.down, touching + (1 - strength_at(index, plan)) * stride / 2);
    move.paste(twin.frame, twin.mask, labelled.mask, labelled.frame);
  }
}

void take_away(std::vector<LabelledFrame>& recording, const FaultPlan& plan) {
  const double step = plan.side * stride_of(recording.at(plan.start), plan.down) / 4;
  double way = 0;
  for (int index = plan.start; index < plan.end(); index += plan.ramp + 1) {
    const auto is_gone = [](const cv::Mat& moved) { return cv::countNonZero(moved) == 0; };
    way = std::max(way, std::abs(way_until(recording.at(index), plan.down, step, is_gone) + step));
  }
  for (int index = plan.start; index < plan.end(); ++index) {
    LabelledFrame& labelled = recording.at(index);
    displace(labelled, {labelled.frame, plan.down, plan.side * way * strength_at(index, plan)});
  }
}

/// Towards the middle of the image, between the frame `last_in_place` and the plan's start.
void move_aside(std::vector<LabelledFrame>& recording, const FaultPlan& plan, int last_in_place) {
  const LabelledFrame& first = recording.at(plan.start);
  const cv::Rect box = cv::boundingRect(first.mask);
  const double way = (box.x + box.br().x < first.mask.cols ? 1 : -1) * stride_of(first, plan.down);
  for (int index = last_in_place + 1; index < std::ssize(recording); ++index) {
    const double share = std::min(1.0 * (index - last_in_place) / (plan.start - last_in_place), 1.0);
    displace(recording[index], {recording[index].frame, plan.down, share * way});
  }
}

}  // namespace

std::vector<LabelledFrame> with_glide(std::vector<LabelledFrame> recording, const FaultPlan& jump) {
  move_aside(recording, jump, 0);
  return recording;
}

std::string_view to_string(Fault fault) {
  constexpr std::array<std::string_view, all_faults.size()> names{"cover",  "absence",     "jump",
                                                                  "lights", "blank_depth", "twin"};
  return names.at(static_cast<std::size_t>(fault));
}

int FaultPlan::end() const {
  return start + (fault == Fault::jump ? 0 : frames) + (has_ramps(fault) ? 2 * ramp : 0);
}

std::vector<LabelledFrame> with_fault(std::vector<LabelledFrame> recording, const FaultPlan& plan) {
  const std::span<LabelledFrame> during = std::span(recording).subspan(plan.start, plan.end() - plan.start);
  switch (plan.fault) {
    case Fault::cover:
      cover(recording, plan);
      break;
    case Fault::absence:
      take_away(recording, plan);
      break;
    case Fault::jump:
      move_aside(recording, plan, plan.start - 1);
      break;
    case Fault::lights:
      for (LabelledFrame& labelled : during) {
        if (cv::Mat& color = labelled.frame.color; !color.empty()) {
          cv::multiply(std::exchange(color, cv::Mat()), cv::Scalar(0.3, 0.4, 0.5), color);
        }
      }
      break;
    case Fault::blank_depth:
      for (LabelledFrame& labelled : during) {
        labelled.frame.depth =
            cv::Mat(labelled.frame.depth.size(), labelled.frame.depth.type(), cv::Scalar(0));
      }
      break;
    case Fault::twin:
      bring_twin(recording, plan);
      break;
  }
  return recording;
}

}  // namespace limber::simulation
