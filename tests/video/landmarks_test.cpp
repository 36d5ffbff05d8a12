// Learned shapes, against a three-lobed figure whose two modes are known.

#include <limber/trackers/learning.hpp>
#include <numbers>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::test {
namespace {

struct Clover {
  static constexpr int count = 36;

  cv::Point2d centre{110, 100};
  double turn_rad = 0;
  double lobes = 0;
  double lean = 0;

  [[nodiscard]] Points landmarks() const {
    Points points(3, count);
    for (int i = 0; i < count; ++i) {
      const double t = 2 * std::numbers::pi * i / count;
      const double r = 50 * (1 + (0.25 + lobes) * std::cos(3 * t) + (0.1 + lean) * std::sin(2 * t));
      points.col(i) << centre.x + r * std::cos(t + turn_rad), centre.y + r * std::sin(t + turn_rad), 0;
    }
    return points;
  }

  [[nodiscard]] cv::Mat1b mask() const {
    std::vector<cv::Point> corners;
    for (const Points points = landmarks(); const auto& point : points.colwise()) {
      corners.emplace_back(cv::Point2d(4 * point.x() + 1.5, 4 * point.y() + 1.5));
    }
    cv::Mat1b fine(800, 1040, uchar{0});
    cv::fillPoly(fine, corners, 255);
    cv::resize(fine, fine, {260, 200}, 0, 0, cv::INTER_AREA);
    return fine;
  }

  [[nodiscard]] Frame filmed(int seed) const {
    cv::Mat3b wall(10, 13);
    cv::RNG(1).fill(wall, cv::RNG::UNIFORM, cv::Scalar(70, 50, 20), cv::Scalar(170, 130, 90));
    cv::resize(wall, wall, {260, 200});
    cv::Mat1f share;
    mask().convertTo(share, CV_32F, 1.0 / 255);
    Frame frame;
    cv::blendLinear(cv::Mat3b(wall.size(), {90, 150, 230}), wall, share, 1 - share, frame.color);
    cv::Mat3s noise(wall.size());
    cv::RNG(seed).fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(2));
    cv::add(frame.color, noise, frame.color, cv::noArray(), CV_8U);
    return frame;
  }

  [[nodiscard]] double error_px(const Result& result) const {
    return (result.mesh.vertices - landmarks()).colwise().norm().mean();
  }

  /// In frame `index` of a clip.
  static Clover at(int index) {
    return {
        {100.0 + 2 * index, 95.0 + 0.5 * index}, 0.015 * index, 0.06 * std::sin(0.2 * index), 0.003 * index};
  }
};

enum class Teaching { points, pictures, masks };

std::vector<ShapeExample> clovers(Teaching teaching) {
  cv::RNG random(2);
  std::vector<ShapeExample> examples(12);
  for (int index = 0; index < std::ssize(examples); ++index) {
    const Clover clover{{90.0 + 7 * index, 100},
                        random.uniform(-0.3, 0.3),
                        random.uniform(-0.1, 0.1),
                        random.uniform(-0.1, 0.1)};
    examples[index].name = "clover " + std::to_string(index);
    if (teaching == Teaching::masks) {
      examples[index].mask = [=] { return cv::Mat(clover.mask() > 127); };
    } else {
      examples[index].mesh.vertices = clover.landmarks();
    }
    if (teaching == Teaching::pictures) {
      examples[index].picture = [=] { return clover.filmed(index).color; };
    }
  }
  return examples;
}

/// A bar that sweeps in from the right.
cv::Rect bar_at(int index) {
  return cv::Rect(250 - 7 * index, 0, 34, 200) & cv::Rect(0, 0, 260, 200);
}

Frame behind_bar(int index) {
  Frame frame = Clover::at(index).filmed(index);
  frame.color(bar_at(index)) = cv::Scalar(20, 200, 30);
  return frame;
}

}  // namespace

TEST_CASE("Landmarks are tracked behind a bar, and those hidden are inferred and marked") {
  const Teaching teaching = GENERATE(Teaching::points, Teaching::pictures);
  CAPTURE(teaching);
  TrackerOptions options{.object = "landmarks", .shape = learn_shape(clovers(teaching))};
  for (const Points points = Clover::at(0).landmarks(); const auto& point : points.colwise()) {
    options.points.emplace_back(Eigen::Vector2d(point.head<2>()));
  }
  Tracker tracker(behind_bar(0), Clover::at(0).mask() > 127, options);
  CHECK(Clover::at(0).error_px(tracker.result()) < 0.1);
  // Learned looks have no colour, so the edge of the bar can pass for that of the figure.
  const double bound_px = teaching == Teaching::points ? 1.5 : 5;
  int hidden = 0;
  int wrong = 0;
  for (int index = 1; index <= 24; ++index) {
    const Result& result = tracker.track(behind_bar(index));
    CHECK(Clover::at(index).error_px(result) < bound_px);
    for (const TrackedPoint& point : result.points) {
      const double within_px =
          std::min(point.pixel.x() - bar_at(index).x, bar_at(index).br().x - point.pixel.x());
      hidden += static_cast<int>(within_px > 4);
      wrong += static_cast<int>(point.visible ? within_px > 4 : within_px < -6);
    }
  }
  CHECK(wrong < hidden / 3);
  const std::vector<NamedValue>& parameters = tracker.result().parameters;
  REQUIRE(parameters.size() == 6);
  CHECK((parameters[0].name == "u" && parameters[5].name == "mode2"));
  CHECK_THAT(parameters[0].value, WithinAbs(Clover::at(24).landmarks().row(0).mean(), bound_px));
}

TEST_CASE("A shape is fitted to a picture from a box that is off") {
  const Teaching teaching = GENERATE(Teaching::points, Teaching::pictures);
  CAPTURE(teaching);
  const Clover clover{{130, 100}, 0.15, 0.07, -0.06};
  const cv::Rect box = cv::boundingRect(clover.mask()) + cv::Point(4, -4);
  CHECK(clover.error_px(fit_shape(clover.filmed(99).color, learn_shape(clovers(teaching)), box)) < 1.5);
}

TEST_CASE("A level set's prior restores what a bar hides") {
  const auto worst_overlap = [](const Shape& shape) {
    Tracker tracker(behind_bar(0), Clover::at(0).mask() > 127, {.object = "outline", .shape = shape});
    double worst = 1;
    for (int index = 1; index <= 24; ++index) {
      const cv::Mat found = tracker.track(behind_bar(index)).mask.whole();
      const cv::Mat truth = Clover::at(index).mask() > 127;
      worst = std::min(worst, 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth));
    }
    return worst;
  };
  CHECK(worst_overlap({}) < 0.75);
  CHECK(worst_overlap(learn_shape(clovers(GENERATE(Teaching::points, Teaching::masks)))) > 0.88);
}

TEST_CASE("Examples that cannot be learned from are refused by name") {
  std::vector<ShapeExample> examples = clovers(Teaching::points);
  const auto message = [&] { return input_error([&] { return learn_shape(examples); }); };
  Points& first = examples[0].mesh.vertices;
  SECTION("too few") {
    examples.resize(2);
    CHECK_THAT(message(), ContainsSubstring("2 examples"));
  }
  SECTION("another count, also in the first") {
    first = first.leftCols(30).eval();
    CHECK_THAT(message(), ContainsSubstring("clover 0: has 30 points") && ContainsSubstring("36"));
  }
  SECTION("another dimension") {
    examples[3].mesh.vertices(2, 0) = 1;
    CHECK_THAT(message(), ContainsSubstring("clover 3: is 3D"));
  }
  SECTION("no extent") {
    first.setZero();
    CHECK_THAT(message(), ContainsSubstring("clover 0") && ContainsSubstring("one place"));
  }
  SECTION("an empty mask") {
    examples = clovers(Teaching::masks);
    examples[5].mask = [] { return cv::Mat(cv::Mat1b::zeros(9, 9)); };
    CHECK_THAT(message(), ContainsSubstring("clover 5") && ContainsSubstring("empty"));
  }
}

TEST_CASE("A shape that does not suit the tracker is refused") {
  LearnedShape learned = learn_shape(clovers(Teaching::points));
  TrackerOptions options{.object = "landmarks"};
  const auto message = [&] {
    return input_error([&] { return Tracker(Clover().filmed(1), Clover().mask() > 127, options); });
  };
  CHECK_THAT(message(), ContainsSubstring("no shape"));
  options.shape = learned;
  options.points = {Eigen::Vector2d(1, 2)};
  CHECK_THAT(message(), ContainsSubstring("1 points") && ContainsSubstring("36 landmarks"));
  learned.dimensions = 3;
  options = {.object = GENERATE("landmarks", "outline"), .shape = learned};
  CHECK_THAT(message(), ContainsSubstring("3D"));
  options = {.object = "outline", .shape = std::shared_ptr<const ParametricShape>()};
  CHECK_THAT(message(), ContainsSubstring("unsound"));
}

}  // namespace limber::test
