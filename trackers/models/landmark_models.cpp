#include "trackers/models/landmark_models.hpp"

#include <fmt/core.h>

#include <limber/error.hpp>

#include "shapes/dense.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "shapes/parametric/fitting.hpp"
#include "trackers/cues/contour.hpp"
#include "trackers/cues/landmark_filters.hpp"
#include "trackers/cues/template_features.hpp"
#include "trackers/initialisation/tracing.hpp"
#include "trackers/models/given_shape.hpp"
#include "trackers/models/parametric_models.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::tracking {
namespace {

/// A shape whose vertices are landmarks, and what finds it in an image.
struct LandmarkKit {
  shapes::SharedShape shape;
  bool is_outline;  ///< Its segments are a border that a mask would follow.
  std::function<std::unique_ptr<Cue>()> make_cue;
  Eigen::Affine3d to_loop;
};

/// The points that a rubber band round all of them would touch, in order.
std::vector<int> convex_hull_of(const Points& points) {
  std::vector<cv::Point2f> places;
  for (const auto& point : points.colwise()) {
    places.emplace_back(point.x(), point.y());
  }
  std::vector<int> hull;
  cv::convexHull(places, hull, false, false);
  return hull.size() >= 3 ? hull : std::vector<int>{0, 1, 2};
}

/// Upright, and as large as the box round `target`.
shapes::ShapeInstance filling_box(const shapes::SharedShape& shape, const Points& target) {
  const auto box_round = [](const Points& points) {
    return Eigen::AlignedBox3d(points.rowwise().minCoeff(), points.rowwise().maxCoeff());
  };
  const Eigen::AlignedBox3d own = box_round(shapes::loop_points(shapes::ShapeInstance(shape).mesh()));
  const Eigen::AlignedBox3d box = box_round(target);
  const double scale = box.diagonal().norm() / own.diagonal().norm();
  return shapes::posed(shape, shapes::Freedom::plane, box.center() - scale * own.center(),
                       Eigen::Matrix3d::Identity(), scale);
}

shapes::ShapeInstance placed_by_mask(const LandmarkKit& kit, const vision::Observation& frame,
                                     const cv::Mat1b& mask) {
  constexpr int outline_points = 200;
  const cv::Rect box = cv::boundingRect(mask);
  if (box.empty() || cv::countNonZero(mask) == box.area() || !kit.is_outline) {
    Points corners(3, 2);
    corners << on_image_plane(frame, {box.x - 0.5, box.y - 0.5}),
        on_image_plane(frame, {box.br().x - 0.5, box.br().y - 0.5});
    if (std::min(box.width, box.height) < 3) {
      throw InputError("the mask is too small for landmarks: mark a region several pixels across");
    }
    return filling_box(kit.shape, shapes::mapped(kit.to_loop.inverse(), corners));
  }
  Mesh outline = even_outline(mask, frame, outline_points);
  outline.vertices = shapes::mapped(kit.to_loop.inverse(), outline.vertices);
  return shapes::place_on(kit.shape, shapes::Freedom::plane, outline, 0.002 * shapes::length_of(outline));
}

shapes::ShapeInstance placed_by_points(const shapes::SharedShape& shape, const std::vector<Query>& queries) {
  const Points own = shapes::ShapeInstance(shape).mesh().vertices;
  if (std::ssize(queries) != own.cols()) {
    throw InputError(
        fmt::format("there are {} points, but the shape has {} landmarks: give each one, in order, or leave "
                    "the points out",
                    queries.size(), own.cols()));
  }
  Points targets = Points::Zero(3, own.cols());
  for (Eigen::Index index = 0; index < own.cols(); ++index) {
    targets.col(index).head<2>() = std::get<Eigen::Vector2d>(queries[index]);
  }
  const double size_px = shapes::diagonal_of(targets);
  if (size_px < 3) {
    throw InputError("the points all lie in one place: give each landmark's own pixel");
  }
  const Eigen::Affine3d map = shapes::similarity(own, targets, 2);
  return shapes::fit_vertices(shapes::posed(shape, shapes::Freedom::plane, map.translation(), map.linear(),
                                            map.linear().col(0).norm()),
                              targets, 5e-4 * size_px);
}

Model landmarks_at(const shapes::ShapeInstance& figure, const LandmarkKit& kit) {
  Model model = model_of(figure, kit.to_loop, 0.3);
  model.cues.push_back(kit.make_cue());
  model.has_landmarks = true;
  model.rounds = 5;
  model.error_factor = 0.5;
  model.drag_s = model.coasting_s = 0.5;
  // A box is only a hint, so the first fit starts far and wide, and is repeated at the angle that it found.
  model.settlings = {
      {.trust = 0.01, .reach_m = 0.06}, {.trust = 0.01, .reach_m = 0.03}, {.trust = 0.01, .reach_m = 0.01}};
  model.renew = [kit](const Mesh& /*rest*/, const View& view) {
    const vision::Observation& frame = view.frame();
    return is_corrected(view) ? unless_refused([&] {
      return landmarks_at(placed_by_mask(kit, frame, frame.given_mask), kit);
    })
                              : std::nullopt;
  };
  return model;
}

Model started(const LandmarkKit& kit, const Start& start) {
  if (start.options.points.empty()) {
    return landmarks_at(placed_by_mask(kit, start.frame, start.frame.object), kit);
  }
  Model model = landmarks_at(placed_by_points(kit.shape, start.options.points), kit);
  model.settlings.clear();
  return model;
}

}  // namespace

bool is_found_by_region(const Shape& shape) {
  const auto* learned = std::get_if<LearnedShape>(&shape);
  return learned != nullptr && learned->looks.empty() && !learned->mean.segments.empty();
}

Model learned_landmarks(const Start& start) {
  const auto& learned = std::get<LearnedShape>(start.options.shape);
  check_learned(learned, 2);
  const bool is_outline = !learned.mean.segments.empty();
  if (!is_outline && learned.looks.empty() && start.options.points.empty()) {
    throw InputError(
        "the shape is no outline and was learned without pictures, so nothing tells where its landmarks are: "
        "give them as points, or learn it with pictures");
  }
  const shapes::SharedShape bare = shapes::eigenmodes_of(learned);
  const shapes::ShapeInstance mean(bare);
  const Mesh enclosed{.vertices = learned.mean.vertices,
                      .segments = shapes::loop_through(convex_hull_of(learned.mean.vertices)),
                      .triangles = {},
                      .tetrahedra = {}};
  const shapes::SharedShape shape =
      is_outline
          ? bare
          : std::make_shared<shapes::LinearShape>(enclosed, bare->jacobian(mean.values), bare->parameters());
  const auto make_cue = [by_region = is_found_by_region(start.options.shape), points = learned.mean.vertices,
                         looks = learned.looks]() -> std::unique_ptr<Cue> {
    if (by_region) {
      return std::make_unique<ContourCue>();
    }
    return std::make_unique<LandmarkFilterCue>(points, looks);
  };
  return started({shape, is_outline, make_cue, start.to_loop}, start);
}

Model template_landmarks(const Start& start) {
  const auto shape = std::make_shared<shapes::TemplateShape>(std::get<Template>(start.options.shape));
  if (!(std::abs(shapes::shoelace_area(shapes::loop_points(shapes::ShapeInstance(shape).mesh()))) > 0)) {
    throw InputError("the template's outline encloses nothing: check its numbers");
  }
  return started(
      {shape, true, [shape] { return std::make_unique<TemplateFeatureCue>(shape->parts()); }, start.to_loop},
      start);
}

}  // namespace limber::tracking
