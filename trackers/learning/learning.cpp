#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/trackers/learning.hpp>

#include "shapes/level_set/zero_level.hpp"
#include "shapes/mesh/loops.hpp"
#include "shapes/parametric/eigenmodes.hpp"
#include "trackers/learning/feature_maps.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/image/normaliser.hpp"
#include "vision/segmentation/marking.hpp"

namespace limber {
namespace {

[[noreturn]] void refuse_example(const ShapeExample& example, std::string_view problem) {
  throw InputError(fmt::format("{}: {}", example.name, problem));
}

void check_image(const cv::Mat& picture) {
  if (picture.empty() || (picture.depth() != CV_8U && picture.depth() != CV_16U) || picture.channels() == 2 ||
      picture.channels() > 4) {
    throw InputError("a picture must be grey, BGR or BGRA with 8 or 16 bits: convert it first");
  }
}

Points outline_in_mask(const ShapeExample& example) {
  constexpr double least_area_px = 25;
  const cv::Mat mask = example.mask();
  const cv::Rect box = mask.empty() || mask.channels() != 1 ? cv::Rect() : cv::boundingRect(mask != 0);
  Points outline;
  if (!box.empty()) {
    // A little blur takes out the steps of the pixels.
    cv::Mat1f level(box.size() + cv::Size(4, 4), 1.F);
    level(cv::Rect({2, 2}, box.size())).setTo(-1, mask(box) != 0);
    cv::GaussianBlur(level, level, {5, 5}, 0.8);
    shapes::Field field(shapes::Grid{.size = {level.cols, level.rows, 1}});
    std::copy_n(level[0], level.total(), field.values.begin());
    outline = shapes::largest_loop(shapes::contours(field));
  }
  if (shapes::shoelace_area(outline) < least_area_px) {
    refuse_example(example,
                   "the mask is empty or tiny. Paint the object white on black, several pixels across.");
  }
  return outline.colwise() + Eigen::Vector3d(box.x - 2, box.y - 2, 0);
}

bool is_flat(const ShapeExample& example) {
  return example.mesh.vertices.row(2).isZero(0);
}

/// The odd one out is at fault, so each is compared with one that is like most.
void check_points(const std::vector<ShapeExample>& examples) {
  const ShapeExample& usual = *std::ranges::max_element(examples, {}, [&](const ShapeExample& each) {
    return std::ranges::count(examples, each.mesh.vertices.cols(),
                              [](const auto& other) { return other.mesh.vertices.cols(); });
  });
  const Eigen::Index count = usual.mesh.vertices.cols();
  const bool is_2d = is_flat(usual);
  const Eigen::Index most_points = is_2d ? 1000 : 20'000;
  for (const ShapeExample& example : examples) {
    const Points& points = example.mesh.vertices;
    if (points.cols() != count) {
      refuse_example(
          example,
          fmt::format("has {} points, but {} has {}. Give every example the same points, in the same order.",
                      points.cols(), usual.name, count));
    }
    if (count < 3 || count > most_points) {
      refuse_example(example, fmt::format("has {} points. Give from 3 to {}.", count, most_points));
    }
    if (is_flat(example) != is_2d) {
      refuse_example(example, fmt::format("is {}, but {} is not. Learn from one kind.", is_2d ? "3D" : "2D",
                                          usual.name));
    }
    if (!(points.array().abs() < 1e9).all() || (points.colwise() - points.col(0)).isZero(1e-9)) {
      refuse_example(example, "its points all lie in one place, or are not finite. Mend it or leave it out.");
    }
  }
}

std::vector<Points> points_of_examples(const std::vector<ShapeExample>& examples) {
  std::vector<Points> points;
  points.reserve(examples.size());
  const bool are_masks = static_cast<bool>(examples.front().mask);
  for (const ShapeExample& example : examples) {
    if (static_cast<bool>(example.mask) != are_masks) {
      refuse_example(example, "masks and points are mixed. Learn from one kind.");
    }
    points.push_back(are_masks ? outline_in_mask(example) : example.mesh.vertices);
  }
  if (are_masks) {
    return shapes::corresponding_points(points);
  }
  check_points(examples);
  return points;
}

/// Whether the points, in order, run round a region without crossing their own path.
bool run_round_an_outline(const Points& mean) {
  constexpr double least_area = 0.2;  // A disc has pi, and a bowed chain next to none.
  constexpr Eigen::Index fewest_points = 6;
  const Points loop = shapes::shoelace_area(mean) > 0 ? mean : Points(mean.rowwise().reverse());
  return mean.cols() >= fewest_points && shapes::shoelace_area(loop) > least_area &&
         shapes::shoelace_area(shapes::untangle(loop)) < 1.02 * shapes::shoelace_area(loop) &&
         shapes::untangle(loop).cols() > 0.9 * static_cast<double>(mean.cols());
}

std::vector<Eigen::MatrixXf> looks_in(const std::vector<ShapeExample>& examples,
                                      const std::vector<Points>& points, const Points& mean) {
  tracking::FilterLearner learner(mean);
  for (std::size_t index = 0; index < examples.size(); ++index) {
    if (!examples[index].picture) {
      continue;
    }
    const cv::Mat picture = examples[index].picture();
    check_image(picture);
    const Eigen::Vector3d middle = points[index].rowwise().mean();
    if (!cv::Rect2d(0, 0, picture.cols, picture.rows).contains(cv::Point2d(middle.x(), middle.y()))) {
      refuse_example(
          examples[index],
          fmt::format("lies outside its {}x{} picture. Give pixels of that picture at its full size.",
                      picture.cols, picture.rows));
    }
    const Eigen::Matrix2Xd pixels = points[index].topRows<2>();
    cv::Mat1b box(picture.size(), 0);
    cv::rectangle(box, vision::nearest_pixel(pixels.rowwise().minCoeff()),
                  vision::nearest_pixel(pixels.rowwise().maxCoeff()), 255, cv::FILLED);
    learner.add(vision::Normaliser(picture, box).grey(picture, {{}, picture.size()}), pixels);
  }
  return learner.filters();
}

}  // namespace

LearnedShape learn_shape(const std::vector<ShapeExample>& examples) {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t most = 2000;
  if (examples.size() < fewest || examples.size() > most) {
    throw InputError(
        fmt::format("there are {} examples. Give from {} to {}.", examples.size(), fewest, most));
  }
  const std::vector<Points> points = points_of_examples(examples);
  const bool is_2d = points.front().row(2).isZero(0);
  LearnedShape learned = shapes::learn_modes(points, is_2d ? 2 : 3);
  if (!is_2d) {
    learned.mean.triangles = examples.front().mesh.triangles;
    return learned;
  }
  if (examples.front().mask || run_round_an_outline(learned.mean.vertices)) {
    learned.mean = shapes::loop_mesh(learned.mean.vertices);
  } else {
    learned.outlines.clear();
  }
  if (std::ranges::any_of(examples,
                          [](const ShapeExample& each) { return static_cast<bool>(each.picture); })) {
    learned.looks = looks_in(examples, points, learned.mean.vertices);
  }
  return learned;
}

Result fit_shape(const cv::Mat& picture, const Shape& shape, const cv::Rect& box) {
  check_image(picture);
  const TrackerOptions options{.object = "landmarks", .shape = shape};
  const cv::Rect whole({}, picture.size());
  if ((box & whole).width < 3 || (box & whole).height < 3) {
    throw InputError(fmt::format("the box is not in the {}x{} picture: give its left, top, width and height",
                                 picture.cols, picture.rows));
  }
  cv::Mat1b mask(picture.size(), 0);
  mask(box & whole) = 255;
  if (!tracking::takes_box_whole(options)) {
    const cv::Mat1b object =
        vision::object_in_box(vision::Normaliser(picture, mask).color(picture, whole), box & whole);
    mask = cv::countNonZero(object) > 0 ? object : mask;
  }
  Frame frame;
  frame.color = picture;
  return Tracker(frame, mask, options).result();
}

}  // namespace limber
