#include "trackers/level_set/shape_prior.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "core/archive.hpp"
#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "shapes/parametric/fitting.hpp"
#include "trackers/level_set/cellwise.hpp"
#include "trackers/level_set/evolution.hpp"
#include "trackers/models/given_shape.hpp"
#include "trackers/observation/image_segmenter.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

constexpr double farthest_distance =
    0.3;  // In sizes of the shape. Beyond, differences would crowd out the outline's.

}  // namespace

DistanceModes::DistanceModes(const LearnedShape& learned) {
  constexpr double kept_share = 0.99;
  constexpr int most_modes = 20;
  check_learned(learned, 2);
  if (learned.mean.segments.empty()) {
    throw InputError("the shape's points do not run round one outline, in order: track it as landmarks");
  }
  as_points_ = shapes::eigenmodes_of(learned);
  double extent = 0;
  for (const Points& outline : learned.outlines) {
    extent = std::max(extent, outline.cwiseAbs().maxCoeff() + farthest_distance);
  }
  const double cells_per_unit = (side - 1) / (2 * extent);
  to_grid_ = Eigen::Scaling(cells_per_unit) * Eigen::Translation2d(extent, extent);
  Eigen::MatrixXd distances(side * side, learned.outlines.size());
  for (Eigen::Index index = 0; index < distances.cols(); ++index) {
    constexpr int fineness = 3;
    const Points& outline = learned.outlines[index];
    const Eigen::Matrix2Xd line = fineness * (to_grid_ * Eigen::Matrix2Xd(outline.topRows<2>())).array() + 1;
    cv::Mat1f covered;
    ImageCurve{shapes::shoelace_area(outline) > 0 ? line : Eigen::Matrix2Xd(line.rowwise().reverse())}
        .drawn({fineness * side, fineness * side})
        .convertTo(covered, CV_32F, 2.0 / 255, -1);
    cv::resize(covered, covered, {side, side}, 0, 0, cv::INTER_AREA);
    const cv::Mat1f depth = depth_inside(covered);
    distances.col(index) = (Eigen::ArrayXf::Map(depth[0], side * side).cast<double>() / cells_per_unit)
                               .max(-farthest_distance)
                               .min(farthest_distance);
  }
  const Eigen::VectorXd mean = distances.rowwise().mean();
  const Eigen::MatrixXd modes =
      shapes::principal_components(distances.colwise() - mean, kept_share, most_modes);
  fields_.resize(1 + modes.cols(), mean.size());
  fields_.topRows<1>() = mean.transpose().cast<float>();
  fields_.bottomRows(modes.cols()) = modes.transpose().cast<float>();
}

Eigen::VectorXf DistanceModes::at(const Eigen::Vector2d& place) const {
  const Eigen::Array2f cell = (to_grid_ * place).array().max(0).min(side - 1.001).cast<float>();
  const Eigen::Array2f share = cell - cell.floor();
  const int corner = static_cast<int>(cell.y()) * side + static_cast<int>(cell.x());
  const auto row = [&](int first) {
    return (1 - share.x()) * fields_.col(first) + share.x() * fields_.col(first + 1);
  };
  return (1 - share.y()) * row(corner) + share.y() * row(corner + side);
}

cv::Mat1f DistanceModes::field(const Eigen::VectorXd& weights) const {
  Eigen::VectorXf factors(fields_.rows());
  factors << 1, weights.cast<float>();
  cv::Mat1f sum(side, side);
  Eigen::VectorXf::Map(sum[0], side * side) = fields_.transpose().lazyProduct(factors);
  return sum;
}

ShapePrior::ShapePrior(std::shared_ptr<const DistanceModes> modes, const Mesh& outline)
    : modes_(std::move(modes)), state_(Eigen::VectorXd::Zero(4 + modes_->count())) {
  const Points loop = shapes::largest_loop(outline);
  if (loop.cols() < 3) {
    throw InputError("the mask is too small for a shape: mark a region several pixels across");
  }
  const Mesh even = shapes::loop_mesh(shapes::even_loop(loop, 200));
  state_.head<4>() =
      shapes::place_on(modes_->as_points(), shapes::Freedom::plane, even, 0.002 * shapes::length_of(even))
          .values.head<4>();
  state_[3] = std::log(std::max(state_[3], 1.0));
  for (int repeat = 0; repeat < 3; ++repeat) {
    fit(outline);
  }
  last_ = state_;
}

void ShapePrior::predict() {
  constexpr double kept_pace = 0.8;
  const Eigen::Vector3d pace = (state_ - last_).head<3>();
  last_ = state_;
  state_.head<3>() += kept_pace * pace;
}

void ShapePrior::fit(const Mesh& outline) {
  constexpr int iterations = 6;
  constexpr std::size_t most_points = 250;
  constexpr double noise = 0.04;  // In sizes of the shape, like all lengths here.
  constexpr double deepest_misfit = 0.08;
  constexpr double farthest_misfit = 0.3;
  constexpr double weight_step = 0.4;
  constexpr double nudge = 0.01;
  const Eigen::VectorXd predicted = state_;
  Eigen::VectorXd slack = Eigen::VectorXd::Constant(state_.size(), weight_step);
  slack.head<4>() << 0.1 * scale_px(), 0.1 * scale_px(), 0.05, 0.01;
  const std::size_t stride = outline.segments.size() / most_points + 1;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Eigen::Affine2d to_shape = to_pixels().inverse();
    Eigen::VectorXf factors(1 + modes_->count());
    factors << 1, state_.tail(modes_->count()).cast<float>();
    const auto distance = [&](const Eigen::Vector2d& place) -> double {
      return modes_->at(place).dot(factors);
    };
    Eigen::MatrixXd hessian = slack.array().square().inverse().matrix().asDiagonal();
    Eigen::VectorXd descent = hessian.diagonal().cwiseProduct(predicted - state_);
    hessian.diagonal().tail(modes_->count()).array() += 1;
    descent.tail(modes_->count()) -= state_.tail(modes_->count());
    for (std::size_t index = 0; index < outline.segments.size(); index += stride) {
      const Eigen::Vector2d place = to_shape * outline.vertices.col(outline.segments[index][0]).head<2>();
      const Eigen::Vector2d along =
          to_shape.linear() * shapes::span_of(outline.segments[index], outline.vertices).head<2>();
      const double depth = distance(place);
      const Eigen::Vector2d slope = Eigen::Vector2d(distance(place + Eigen::Vector2d(nudge, 0)) - depth,
                                                    distance(place + Eigen::Vector2d(0, nudge)) - depth) /
                                    nudge;
      const double agreement =
          std::max(slope.normalized().dot(Eigen::Vector2d(-along.y(), along.x()).normalized()), 0.0);
      const double weight = agreement *
                            square(robust_weight(depth, depth > 0 ? deepest_misfit : farthest_misfit)) /
                            square(noise);
      Eigen::VectorXd row(state_.size());
      row << -to_shape.linear().transpose() * slope, slope.x() * place.y() - slope.y() * place.x(),
          depth - slope.dot(place), modes_->at(place).tail(modes_->count()).cast<double>();
      hessian.noalias() += weight * row * row.transpose();
      descent -= weight * depth * row;
    }
    state_ += shapes::solve_positive(hessian, descent);
    state_[3] = std::clamp(state_[3], 0.0, 9.0);
  }
}

Eigen::Affine2d ShapePrior::to_pixels() const {
  return Eigen::Translation2d(state_.head<2>()) * Eigen::Rotation2Dd(state_[2]) * Eigen::Scaling(scale_px());
}

cv::Mat1f ShapePrior::depth_px(const Window& window) const {
  const cv::Vec2f origin = window.to_pixel({0, 0});
  const cv::Vec2f step = window.to_pixel({1, 1}) - origin;
  const Eigen::Affine2d map = modes_->to_grid() * to_pixels().inverse() *
                              Eigen::Translation2d(origin[0], origin[1]) *
                              Eigen::Scaling<double>(step[0], step[1]);
  cv::Mat1f depth;
  cv::warpAffine(modes_->field(state_.tail(modes_->count())) * scale_px(), depth,
                 cv::Matx23d(map(0, 0), map(0, 1), map(0, 2), map(1, 0), map(1, 1), map(1, 2)),
                 window.cells(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT,
                 -farthest_distance * scale_px());
  return depth;
}

cv::Mat1f ShapePrior::evidence(const Window& window) const {
  constexpr float inside_odds = 1;  // Little, for a cover may lie there.
  constexpr float outside_odds = 3;
  const auto misfit_px = static_cast<float>(0.1 * scale_px());
  return cellwise(
      [=](float depth) {
        return depth > 0 ? inside_odds * saturated(depth / misfit_px)
                         : outside_odds * std::min(saturated(depth / misfit_px + 1), 0.F);
      },
      depth_px(window));
}

ShapePrior::Restored ShapePrior::restore(const Window& window, const cv::Mat1f& level) const {
  constexpr double thinnest_cover = 0.06;
  constexpr double most_cells = 60'000;
  const cv::Rect cells = cv::boundingRect(modes_->field(state_.tail(modes_->count())) > 0);
  const Eigen::AlignedBox2d on_grid(Eigen::Vector2d(cells.x - 1, cells.y - 1),
                                    Eigen::Vector2d(cells.br().x, cells.br().y));
  const Eigen::AlignedBox2d box = on_grid.transformed(to_pixels() * modes_->to_grid().inverse());
  const cv::Rect seen = window.to_pixels(cv::boundingRect(above(level, 0)));
  const Window whole(
      vision::grown(cv::Rect(vision::nearest_pixel(box.min()), vision::nearest_pixel(box.max())) | seen, 4),
      window.frame(), most_cells);
  const cv::Mat1f own = whole.take(level, window, -1);
  const cv::Mat1f depth = depth_px(whole);
  const int radius = std::max(nearest_int(thinnest_cover * scale_px() / whole.cell_px()), 1);
  const cv::Mat disc = cv::getStructuringElement(cv::MORPH_ELLIPSE, {2 * radius + 1, 2 * radius + 1});
  cv::Mat1b covered = where([](float shape, float object) { return shape > 0 && object <= 0; }, depth, own);
  cv::erode(covered, covered, disc);
  cv::dilate(covered, covered, disc, {-1, -1}, 3);  // Farther, to reach the corners.
  return {whole, cellwise([](float object, float shape,
                             uchar is_covered) { return is_covered != 0 ? std::max(object, shape) : object; },
                          own, depth, covered)};
}

std::vector<NamedValue> ShapePrior::parameters() const {
  std::vector<NamedValue> named{
      {"u", state_[0]}, {"v", state_[1]}, {"angle_rad", state_[2]}, {"scale", scale_px()}};
  for (Eigen::Index mode = 0; mode < modes_->count(); ++mode) {
    named.push_back({fmt::format("distance_mode{}", mode + 1), state_[4 + mode]});
  }
  return named;
}

void ShapePrior::serialise(const Archive& archive) {
  archive.hint("pose_and_weights", state_);
  archive.hint("last_pose_and_weights", last_);
}

}  // namespace limber::tracking
