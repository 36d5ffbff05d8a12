// The field of a patch, against speckle and deformations that are known in closed form.

#include <numbers>
#include <unsupported/Eigen/MatrixFunctions>

#include "core/numbers.hpp"
#include "shapes/mesh/geometry.hpp"
#include "tests/catch.hpp"
#include "tests/common/states.hpp"
#include "tests/input_error.hpp"
#include "tests/video/speckle.hpp"
#include "trackers/correlation/correlator.hpp"

namespace limber::test {
namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using State = FieldSample::State;
using Displacement = std::function<Vector2d(const Vector2d&)>;

constexpr int region_side = 160;

Frame at_rest(int seed = 1, double noise = 1.5) {
  return filmed([](const Vector2d& pixel) { return speckle(pixel); }, seed, noise);
}

/// For displacements whose gradient is small.
Frame displaced(const Displacement& displacement, int seed = 2, double noise = 1.5) {
  return filmed(
      [&](const Vector2d& pixel) {
        return speckle(pixel - displacement(pixel - displacement(pixel - displacement(pixel))));
      },
      seed, noise);
}

Frame mapped(const Eigen::Affine2d& map, int seed) {
  return filmed([back = map.inverse()](const Vector2d& pixel) { return speckle(back * pixel); }, seed);
}

Eigen::Affine2d about_centre(const Matrix2d& linear) {
  return Eigen::Translation2d(100, 100) * Eigen::Affine2d(linear) * Eigen::Translation2d(-100, -100);
}

Tracker field_tracker(const Frame& first, std::optional<double> gauge_px = {}) {
  return {first, box_mask({20, 20, region_side, region_side}), {.object = "patch", .gauge_px = gauge_px}};
}

/// Calls `visit(first_pixel, sample)` for each.
template <typename Visit>
void for_each_sample(const Result& result, Visit visit) {
  const Field& field = *result.field;
  for (int index = 0; index < std::ssize(field.samples); ++index) {
    const auto [row, column] = std::div(index, field.columns);
    visit(Vector2d(field.origin + field.spacing_px * Vector2d(column, row)), field.samples[index]);
  }
}

/// Of the samples. NaN if any is not measured.
double rms_error_px(const Result& result, const Displacement& truth) {
  Mean squares;
  for_each_sample(result, [&](const Vector2d& pixel, const FieldSample& sample) {
    squares.add((sample.displacement_px.cast<double>() - truth(pixel)).squaredNorm());
  });
  return std::sqrt(squares.value());
}

Displacement displacement_by(const Eigen::Affine2d& map) {
  return [=](const Vector2d& pixel) -> Vector2d { return map * pixel - pixel; };
}

/// The share of a wave of strain along u that the field has kept.
double kept_share(const Result& result, double height_px, double wavenumber) {
  double with_wave = 0;
  double wave_alone = 0;
  for_each_sample(result, [&](const Vector2d& pixel, const FieldSample& sample) {
    const double wave =
        std::abs(pixel.x() - 100) < 50 ? height_px * wavenumber * std::cos(wavenumber * pixel.x()) : 0;
    with_wave += wave * sample.gradient(0, 0);
    wave_alone += wave * wave;
  });
  return with_wave / wave_alone;
}

double measure_named(const Result& result, std::string_view name) {
  return std::ranges::find(result.measures, name, &Measure::name)->value;
}

}  // namespace

TEST_CASE("A patch keeps a wave of strain, and its gauge follows the wave's length") {
  const double period_px = GENERATE(40, 80, 200);
  const double wavenumber = 2 * std::numbers::pi / period_px;
  const Displacement wave = [&](const Vector2d& pixel) {
    return Vector2d(0.3 * std::sin(wavenumber * pixel.x()), 0.2);
  };
  Tracker tracker = field_tracker(at_rest());
  const Result& result = tracker.track(displaced(wave));
  CHECK(rms_error_px(result, wave) < 2.4 / period_px);
  CHECK_THAT(kept_share(result, 0.3, wavenumber), WithinAbs(1, 0.15));
  const double gauge_px = result.field->at({100, 100}).gauge_px;
  CHECK((gauge_px > period_px / 8 && gauge_px < period_px * 0.7));
}

TEST_CASE("A given gauge length averages the strain as a window of that width does") {
  const double gauge_px = GENERATE(20, 45);
  const double wavenumber = 2 * std::numbers::pi / 100;
  Tracker tracker = field_tracker(at_rest(), gauge_px);
  const Result& result = tracker.track(
      displaced([&](const Vector2d& pixel) { return Vector2d(0.3 * std::sin(wavenumber * pixel.x()), 0); }));
  const double half_phase = wavenumber * gauge_px / 2;
  CHECK_THAT(kept_share(result, 0.3, wavenumber), WithinAbs(std::sin(half_phase) / half_phase, 0.04));
  CHECK_THAT(result.field->at({100, 100}).gauge_px, WithinRel(gauge_px, 0.02));
  CHECK(Tracker::resume(tracker.save()).options().gauge_px == gauge_px);
}

TEST_CASE("A gauge that cannot be is refused") {
  for (const double gauge_px : {5.0, -20.0, 1e9, std::nan("")}) {
    CHECK_THAT(input_error([&] { return field_tracker(at_rest(), gauge_px); }),
               ContainsSubstring("14 to 8192"));
  }
  CHECK_THAT(input_error([] {
               return Tracker(at_rest(), box_mask({20, 20, 60, 60}), {.object = "outline", .gauge_px = 30});
             }),
             ContainsSubstring("only a patch"));
}

TEST_CASE("The uncertainties of displacement and strain are about the errors") {
  const double noise = GENERATE(1, 8);
  const double height_px = GENERATE(0.0, 0.5);
  CAPTURE(noise, height_px);
  const Displacement truth = [&](const Vector2d& pixel) {
    return Vector2d(0.3 + height_px * std::sin(pixel.y() / 25), 0.6);
  };
  std::vector<double> displacement_scores;
  std::vector<double> strain_scores;
  for (int seed = 1; seed <= 6; ++seed) {
    Tracker tracker = field_tracker(at_rest(seed, noise));
    for_each_sample(tracker.track(displaced(truth, seed + 100, noise)), [&](const Vector2d& pixel,
                                                                            const FieldSample& sample) {
      displacement_scores.push_back((sample.displacement_px.cast<double>() - truth(pixel)).norm() /
                                    sample.uncertainty_px.norm());
      strain_scores.push_back(std::abs(sample.strain()(0, 1) - height_px * std::cos(pixel.y() / 25) / 50) /
                              sample.strain_uncertainty(0, 1));
    });
  }
  for (std::vector<double>* scores : {&displacement_scores, &strain_scores}) {
    REQUIRE(std::ranges::all_of(*scores, [](double score) { return std::isfinite(score); }));
    CHECK(quantile(*scores, 0.9) < 2);
    // That of strain allows for detail that the noise may hide, and a rigid shift has none.
    CHECK(quantile(*scores, 0.5) > (height_px > 0 || scores == &displacement_scores ? 0.3 : 0.02));
  }
}

TEST_CASE("A patch follows large motion") {
  struct Motion {
    const char* name;
    int frames;
    Matrix2d (*linear)(double share);
  };
  const Motion motion = GENERATE(
      Motion{"to three times its length", 14,
             [](double t) -> Matrix2d { return Vector2d(1 + 2 * t, 1 / std::sqrt(1 + 2 * t)).asDiagonal(); }},
      Motion{"a long shear", 12, [](double t) { return (Matrix2d() << 1, 1.5 * t, 0, 1).finished(); }},
      Motion{"turns of any angle", 3, [](double t) { return Eigen::Rotation2Dd(7 * t).toRotationMatrix(); }},
      Motion{"one large step", 1, [](double /*t*/) -> Matrix2d { return Vector2d(1.3, 0.9).asDiagonal(); }});
  INFO(motion.name);
  Tracker tracker(at_rest(), box_mask({70, 65, 60, 70}), {.object = "patch"});
  for (int index = 1; index <= motion.frames; ++index) {
    const Eigen::Affine2d map = about_centre(motion.linear(1.0 * index / motion.frames));
    const Result& result = tracker.track(mapped(map, index + 1));
    CHECK(result.status == Status::tracked);
    CHECK(rms_error_px(result, displacement_by(map)) < 0.05);
  }
}

TEST_CASE("A texture that ages is renewed, is resumed so, and has no drift once it is back") {
  const auto aged = [](int index) {
    const double age = 0.14 * std::min(index, 22 - index);
    return filmed(
        [&](const Vector2d& pixel) {
          const Vector2d material = pixel - Vector2d(0.37 * index, 0);
          return 0.5 + 0.7 * (std::cos(age) * speckle(material) + std::sin(age) * speckle(material, 1));
        },
        index + 1);
  };
  Tracker tracker = field_tracker(aged(0));
  for (int index = 1; index <= 22; ++index) {
    CAPTURE(index);
    if (index == 11) {
      const Result before = tracker.result();
      tracker = Tracker::resume(tracker.save());
      CHECK(are_same(tracker.result(), before));
    }
    const Result& result = tracker.track(aged(index));
    CHECK(rms_error_px(result, [&](const Vector2d&) { return Vector2d(0.37 * index, 0); }) <
          (index == 22 ? 0.01 : 0.25));
  }
}

TEST_CASE("A patch has no strain where it has no texture") {
  using Print = double (*)(const Vector2d&);
  const Print untextured = GENERATE(
      Print([](const Vector2d&) { return 0.0; }), Print([](const Vector2d& at) { return at.x() / 300; }),
      Print([](const Vector2d& at) { return 0.5 + 0.4 * std::sin(0.4 * at.x() + 0.2 * at.y()); }));
  const Vector2d hole(100, 100);
  const auto stretched = [&](double stretch, int seed) {
    return filmed(
        [&](const Vector2d& pixel) {
          const Vector2d material(pixel.x() / stretch, pixel.y());
          return (material - hole).norm() < 45 ? untextured(material) : speckle(material);
        },
        seed);
  };
  Tracker tracker(stretched(1, 1), box_mask({20, 20, region_side, region_side}),
                  {.object = "patch", .points = {hole, Vector2d(40, 40)}});
  const Result& result = tracker.track(stretched(1.01, 2));
  CHECK((result.points[0].strain.value().hasNaN() && result.points[0].pixel.allFinite()));
  CHECK(result.points[0].sample.value().state == State::blank);
  CHECK_THAT(result.points[1].strain.value()(0, 0), WithinAbs(0.01005, 5e-4));
  int misjudged = 0;
  for_each_sample(result, [&](const Vector2d& pixel, const FieldSample& sample) {
    const double radius = (pixel - hole).norm();
    misjudged += static_cast<int>(sample.state == State::measured ? radius < 20 : radius > 55);
  });
  CHECK(misjudged == 0);
}

TEST_CASE("A point on stripes is not said to be known along them") {
  const auto stripes = [](double stretch, int seed) {
    return filmed(
        [&](const Vector2d& pixel) {
          return speckle({100 + (pixel.x() - 100) / stretch, 2});
        },
        seed);
  };
  const Vector2d first(60, 40);
  Tracker tracker(stripes(1, 1), box_mask({20, 20, region_side, region_side}),
                  {.object = "patch", .points = {first}});
  const TrackedPoint& point = tracker.track(stripes(1.01, 2)).points[0];
  CHECK(point.sample.value().state == State::blank);
  CHECK(std::sqrt(point.covariance(1, 1)) >
        0.01 * (100 - first.y()));  // As far as an even swelling takes it.
}

TEST_CASE("The field parts along a crack, and gives its opening") {
  const Vector2d along = GENERATE(Vector2d(0, 1), Vector2d(0.6, 0.8));
  const Vector2d across(along.y(), -along.x());
  const Vector2d step =
      GENERATE_COPY(Vector2d(across), Vector2d(along), Vector2d(0.6 * across + 0.8 * along));
  CAPTURE(along, step);
  const auto side_of = [&](const Vector2d& pixel) { return (pixel - Vector2d(101, 100)).dot(across); };
  Tracker tracker = field_tracker(at_rest());
  for (int index = 1; index <= 5; ++index) {
    tracker.track(filmed(
        [&](const Vector2d& pixel) {
          const bool is_gap = std::abs(side_of(pixel)) < index * step.dot(across);
          return is_gap ? -0.1 : speckle(pixel - std::copysign(index, side_of(pixel)) * step);
        },
        index + 1));
  }
  double worst_px = 0;
  double worst_strain = 0;
  std::vector<double> openings_px;
  for_each_sample(tracker.result(), [&](const Vector2d& pixel, const FieldSample& sample) {
    if (std::abs(side_of(pixel)) > 8 && (pixel.array() - 100).abs().maxCoeff() < 70) {
      REQUIRE(sample.state == State::measured);
      worst_px = std::max(
          worst_px, (sample.displacement_px.cast<double>() - std::copysign(5, side_of(pixel)) * step).norm());
      worst_strain = std::max(worst_strain, sample.strain().norm());
    } else if (sample.state == State::crack) {
      openings_px.push_back(sample.opening_px);
    }
  });
  CHECK(worst_px < 0.15);
  CHECK(worst_strain < 0.03);
  CHECK(openings_px.size() > 30);
  CHECK_THAT(quantile(openings_px, 0.5), WithinAbs(10, 0.3));
  CHECK_THAT(measure_named(tracker.result(), "crack_opening_px"), WithinAbs(10, 1.5));
}

TEST_CASE("A patch reads all 16 bits") {
  // A bright corner takes the range that 8 bits would have, and leaves the speckle under one level of them.
  const auto deep = [](const Displacement& displacement) {
    Frame frame;
    displaced(displacement).color.convertTo(frame.color, CV_16U, 1, 1000);
    frame.color({0, 0, 70, 70}).convertTo(frame.color({0, 0, 70, 70}), CV_16U, 250, -240'000);
    return frame;
  };
  const Displacement still = [](const Vector2d&) { return Vector2d(0, 0); };
  const Displacement bump = [](const Vector2d& pixel) {
    return Vector2d(0.4 * std::exp(-(pixel - Vector2d(130, 130)).squaredNorm() / 800), 0);
  };
  Tracker tracker = field_tracker(deep(still));
  CHECK_THAT(tracker.track(deep(bump)).field->at({130, 130}).displacement_px.x(), WithinAbs(0.4, 0.03));
}

TEST_CASE("A correction keeps the material points and their strain, also in a state of the first release") {
  const StretchedSquare square{GENERATE(false, true)};
  const bool is_released = GENERATE(false, true);
  CAPTURE(square.is_elsewhere, is_released);
  const std::string released =
      released_state(square.is_elsewhere ? "format_1_patch_corrected" : "format_1_patch");
  Tracker tracker = is_released ? Tracker::resume(released) : square.tracker();
  CHECK(tracker.result().points.at(1).strain.value().allFinite());
  for (int index = 6; index <= 7; ++index) {
    const Result& result = tracker.track(square.frame(index));
    CHECK(result.status == Status::tracked);
    CHECK((result.points.at(1).pixel - square.map(index) * Vector2d(80, 70)).norm() < 0.03);
    CHECK_THAT(result.points[1].strain.value()(0, 0),
               WithinAbs((std::pow(1 + 0.01 * index, 2) - 1) / 2, 1e-3));
  }
}

TEST_CASE("The field stays on its texture while the mesh shrinks away from it") {
  const cv::Rect box(20, 20, region_side, region_side);
  Mesh mesh{
      to_points({{20, 20, 0}, {180, 20, 0}, {180, 180, 0}, {20, 180, 0}}), {}, {{0, 1, 2}, {0, 2, 3}}, {}};
  dic::Correlator correlator(at_rest().color, {{200, 200}, box, box_mask(box)(box).clone()}, mesh, {});
  const cv::Mat image = at_rest(2).color;
  double found_share = 0;
  for (int step = 0; step < 70; ++step) {
    mesh.vertices.row(0).segment<2>(1).array() -= 1;
    found_share = correlator.measure(image, mesh.vertices, 0);
  }
  CHECK(found_share > 0.99);
}

TEST_CASE("A correction moves a patch off a twin of its texture") {
  const Frame twins = filmed(
      [](const Vector2d& pixel) {
        return speckle({std::fmod(pixel.x(), 100), pixel.y()});
      },
      1);
  Tracker tracker(twins, box_mask({15, 60, 70, 70}), {.object = "patch", .points = {Vector2d(40, 90)}});
  Frame corrected = twins;
  corrected.mask = box_mask({113, 62, 70, 70});
  CHECK((tracker.track(corrected).points[0].pixel - Vector2d(140, 90)).norm() < 0.02);
}

TEST_CASE("The measures of strain agree with their definitions") {
  const Eigen::Rotation2Dd axes(0.4);
  const Matrix2d stretch = axes * Eigen::Scaling(1.5, 1 / std::sqrt(1.5)) * axes.inverse().toRotationMatrix();
  FieldSample sample;
  sample.gradient = (Eigen::Rotation2Dd(2.0) * stretch - Matrix2d::Identity()).cast<float>();
  CHECK(sample.strain().isApprox((stretch * stretch - Matrix2d::Identity()) / 2, 1e-5));
  CHECK(Matrix2d(sample.log_strain().exp()).isApprox(stretch, 1e-5));
  CHECK_THAT(sample.von_mises_strain(), WithinRel(std::log(1.5), 1e-5));
  const auto [major, minor, angle_rad] = principal_strains(sample.strain());
  CHECK(Eigen::Vector3d(major, minor, angle_rad).isApprox(Eigen::Vector3d(0.625, -1.0 / 6, 0.4), 1e-5));
}

TEST_CASE("A field interpolates a quadratic exactly, and has nothing outside") {
  const auto exact = [](const Vector2d& at) {
    const Eigen::Vector2f x = at.cast<float>() / 10;
    FieldSample sample{State::measured, {x[0] * x[1], x[0] * x[0] - x[1]}};
    sample.gradient << x[1] / 10, x[0] / 10, x[0] / 5, -0.1F;
    return sample;
  };
  const Field field{{10, 20}, 4, 2, 2, {exact({10, 20}), exact({14, 20}), exact({10, 24}), exact({14, 24})}};
  CHECK(field.at({11, 22.5}).displacement_px.isApprox(exact({11, 22.5}).displacement_px));
  for (const Vector2d& outside : {Vector2d(5, 22), Vector2d(12, 1e30), Vector2d(std::nan(""), 22)}) {
    CHECK((field.at(outside).state == State::outside && field.at(outside).strain().hasNaN()));
  }
}

}  // namespace limber::test
