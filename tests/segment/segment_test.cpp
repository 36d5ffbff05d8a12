#include <functional>
#include <limber/trackers/segment.hpp>
#include <opencv2/imgproc.hpp>

#include "shapes/mesh/loops.hpp"
#include "shapes/mesh/polylines.hpp"
#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

using Slices = std::vector<cv::Mat>;
using Solid = std::function<bool(double u, double v, double z)>;

/// The share of each pixel that the solid covers, in slices `spacing` apart and as thick.
Slices coverage(const Solid& solid, cv::Size size, int count = 1, double spacing = 1) {
  Slices slices;
  for (int z = 0; z < count; ++z) {
    cv::Mat1f slice(size);
    slice.forEach([&](float& share, const int* at) {
      share = 0;
      for (int i = 0; i < 13; ++i) {  // A lattice that is even along each axis.
        const auto offset = [&](int stride) { return (i * stride % 13 - 6) / 13.0; };
        share += solid(at[1] + offset(1), at[0] + offset(5), (z + offset(3)) * spacing) ? 1.0F / 13 : 0;
      }
    });
    slices.push_back(slice);
  }
  return slices;
}

/// Noise is in units of the contrast.
Slices photograph(const Slices& shares, double noise, int depth = CV_8U,
                  const cv::Scalar& object = cv::Scalar::all(170),
                  const cv::Scalar& ground = cv::Scalar::all(70), int channels = 1) {
  cv::RNG random(1);
  Slices slices;
  for (const cv::Mat& share : shares) {
    Slices planes(channels);
    for (int i = 0; i < channels; ++i) {
      cv::Mat1f grain(share.size());
      random.fill(grain, cv::RNG::NORMAL, 0, noise);
      cv::Mat(share + grain).convertTo(planes[i], depth, object[i] - ground[i], ground[i]);
    }
    cv::merge(planes, slices.emplace_back());
  }
  return slices;
}

Solid round_solid(double u0, double v0, double radius, std::optional<double> z0 = {}) {
  return
      [=](double u, double v, double z) { return std::hypot(u - u0, v - v0, z - z0.value_or(z)) < radius; };
}

double jaccard(const Segmentation& found, const Slices& shares) {
  double both = 0;
  double either = 0;
  for (std::size_t z = 0; z < shares.size(); ++z) {
    both += cv::countNonZero(found.masks[z] & (shares[z] > 0.5));
    either += cv::countNonZero(found.masks[z] | (shares[z] > 0.5));
  }
  return both / either;
}

double measure(const Segmentation& found, std::string_view name) {
  const auto entry = std::ranges::find(found.measures, name, &Measure::name);
  return entry == found.measures.end() ? std::nan("") : entry->value;
}

const auto both_models = {SegmentModel::level_set, SegmentModel::snake};
const auto all_forces = {SegmentForce::region, SegmentForce::edge, SegmentForce::flow};

}  // namespace

TEST_CASE("Every model and force measures a noisy disc, from around it and from within") {
  constexpr double radius = 30.3;
  SegmentOptions options{.model = GENERATE(values(both_models)), .force = GENERATE(values(all_forces))};
  const bool from_within = GENERATE(false, true);
  CAPTURE(options.model, options.force, from_within);
  if (from_within && options.force == SegmentForce::edge) {
    options.balloon = 1;
  }
  const Slices shares = coverage(round_solid(60.4, 50.7, radius), {128, 110});
  const Segmentation found =
      segment(photograph(shares, 0.1),
              from_within ? SegmentStart(StartCircle{{62, 50}, 9}) : StartBox{{15, 10, 95, 85}}, options);
  CHECK(found.settled);
  CHECK(jaccard(found, shares) > 0.98);
  CHECK_THAT(measure(found, "area_px2"), WithinRel(pi * radius * radius, 0.01));
  CHECK_THAT(measure(found, "perimeter_px"), WithinRel(2 * pi * radius, 0.01));
  CHECK_THAT(measure(found, "curvature_per_px"), WithinRel(1 / radius, 0.1));
  CHECK_THAT(measure(found, "centroid_u_px"), WithinAbs(60.4, 0.1));
  CHECK_THAT(measure(found, "centroid_v_px"), WithinAbs(50.7, 0.1));
}

TEST_CASE("Dim, deep and coloured pictures need no setting") {
  const SegmentOptions options{.force = GENERATE(values(all_forces))};
  const Slices shares = coverage(round_solid(40, 36, 20), {80, 72});
  const std::vector<Slices> pictures{
      photograph(shares, 0.1, CV_16U, 30000, 30040), photograph(shares, 0.1, CV_32F, 2e-3, -1e-3),
      photograph(shares, 0.1, CV_8U, {90, 110, 100, 255}, {110, 90, 100, 255}, 4)};
  for (const Slices& picture : pictures) {
    CAPTURE(options.force, picture.front().type());
    CHECK(jaccard(segment(picture, StartBox{{8, 6, 64, 60}}, options), shares) > 0.96);
  }
}

TEST_CASE("A level set splits and keeps holes, and a snake stays one loop") {
  const Solid ring_and_disc = [](double u, double v, double z) {
    return (round_solid(40, 40, 28)(u, v, z) && !round_solid(40, 40, 12)(u, v, z)) ||
           round_solid(100, 40, 14)(u, v, z);
  };
  const Slices shares = coverage(ring_and_disc, {128, 80});
  const StartBox around{{4, 4, 120, 72}};
  const StartCircle on_ring{{20, 40}, 5};
  const Slices picture = photograph(shares, 0.1);
  CHECK(polylines_of(segment(picture, around).mesh).size() == 3);
  // An edge stops it before it gets to the hole.
  CHECK(polylines_of(segment(picture, around, {.force = SegmentForce::edge}).mesh).size() == 2);
  CHECK_THAT(measure(segment(picture, on_ring), "area_px2"), WithinRel(pi * (28 * 28 - 12 * 12), 0.01));
  // The snake's two arms meet behind the hole, and close over it.
  const Segmentation snake = segment(picture, on_ring, {.model = SegmentModel::snake});
  CHECK(polylines_of(snake.mesh).size() == 1);
  CHECK_THAT(measure(snake, "area_px2"), WithinRel(pi * 28 * 28, 0.01));
}

TEST_CASE("Every model and force goes down into a deep hollow") {
  const SegmentOptions options{.model = GENERATE(values(both_models)), .force = GENERATE(values(all_forces))};
  CAPTURE(options.model, options.force);
  const Solid letter_u = [](double u, double v, double /*z*/) {
    return std::abs(u - 50) < 30.5 && std::abs(v - 50) < 30.5 && (std::abs(u - 50) > 11.5 || v > 55.5);
  };
  const Slices shares = coverage(letter_u, {100, 100});
  CHECK(jaccard(segment(photograph(shares, 0.02), StartCircle{{50, 50}, 47}, options), shares) > 0.96);
}

TEST_CASE("An object may reach the side of the picture") {
  const Slices shares = coverage(round_solid(5, 30, 22), {64, 64});
  cv::Mat1b start = cv::Mat1b::zeros(64, 64);
  start({8, 25, 8, 8}) = 1;
  const Segmentation found =
      segment(photograph(shares, 0.1), Slices{start}, {.model = GENERATE(values(both_models))});
  CHECK(found.settled);
  CHECK(jaccard(found, shares) > 0.97);
}

TEST_CASE("A ball in a stack has its volume and area, whatever the spacing of the slices") {
  constexpr double radius_px = 15;
  constexpr double pixel_m = 2e-6;
  const SegmentOptions options{.model = GENERATE(values(both_models)),
                               .force = GENERATE(SegmentForce::region, SegmentForce::edge),
                               .slice_spacing_px = GENERATE(1.0, 3.0),
                               .pixel_size_m = pixel_m};
  CAPTURE(options.model, options.force, options.slice_spacing_px);
  const Slices shares = coverage(round_solid(24.3, 23, radius_px, 22), {48, 46},
                                 48 / static_cast<int>(options.slice_spacing_px), options.slice_spacing_px);
  const Segmentation found = segment(photograph(shares, 0.1), StartCircle{{23, 23}, 21}, options);
  CHECK(found.settled);
  CHECK(is_watertight(found.mesh));
  CHECK(jaccard(found, shares) > 0.92);
  // Blur and tension draw a convex outline in by a fraction of a pixel.
  CHECK_THAT(std::cbrt(measure(found, "volume_m3") * 3 / (4 * pi)) / pixel_m, WithinAbs(radius_px, 0.4));
  CHECK_THAT(std::sqrt(measure(found, "area_m2") / (4 * pi)) / pixel_m, WithinAbs(radius_px, 0.4));
  CHECK_THAT(measure(found, "centroid_z_m") / pixel_m, WithinAbs(22, 0.2));
}

TEST_CASE("A simplex mesh finds a ball's volume, however much it is smoothed") {
  constexpr double radius_px = 15;
  const SegmentOptions options{.model = SegmentModel::simplex, .smoothness_px = GENERATE(1.0, 4.0)};
  CAPTURE(*options.smoothness_px);
  const Slices shares = coverage(round_solid(24.3, 23, radius_px, 22), {48, 46}, 48, 1);
  const Segmentation found = segment(photograph(shares, 0.1), StartCircle{{23, 23}, 21}, options);
  CHECK(found.settled);
  CHECK(is_watertight(found.mesh));
  CHECK(measure(found, "volume_px3") == Approx(4 * pi / 3 * std::pow(radius_px, 3)).epsilon(0.03));
}

TEST_CASE("A start with no edge inside shrinks to nothing") {
  const int count = GENERATE(1, 24);
  const Slices picture = photograph(coverage(round_solid(10, 10, 7), {64, 48}, count), 0);
  const Segmentation found = segment(picture, StartCircle{{42, 30}, 10},
                                     {.model = GENERATE(values(both_models)), .force = SegmentForce::edge});
  CHECK(found.settled);
  CHECK(found.mesh.vertices.cols() == 0);
  CHECK(cv::countNonZero(found.masks[count / 2]) == 0);
  CHECK(found.measures.front().value == 0);
}

TEST_CASE("Segmenting refuses what it cannot use") {
  const cv::Mat picture = photograph(coverage(round_solid(16, 16, 8), {32, 32}), 0.1).front();
  const StartBox box{{4, 4, 24, 24}};
  const auto complaint = [](const Slices& slices, const SegmentStart& start,
                            const SegmentOptions& options = {}) {
    return input_error([&] { return segment(slices, start, options); });
  };
  CHECK_THAT(complaint({}, box), ContainsSubstring("too small"));
  CHECK_THAT(complaint({picture, picture.colRange(0, 9)}, box), ContainsSubstring("slice 1 differs"));
  CHECK_THAT(complaint(Slices(max_segment_pixels / picture.total() + 1, picture), box),
             ContainsSubstring("limit"));
  CHECK_THAT(complaint({cv::Mat1b(32, 32, 9)}, box), ContainsSubstring("one colour"));
  CHECK_THAT(complaint({cv::Mat1f(32, 32, std::nanf(""))}, box), ContainsSubstring("not numbers"));
  CHECK_THAT(complaint({picture}, StartBox{{40, 0, 5, 5}}), ContainsSubstring("covers none"));
  CHECK_THAT(complaint({picture}, StartCircle{{std::nan(""), 3}, 4}), ContainsSubstring("covers none"));
  CHECK_THAT(complaint({picture}, StartCircle{{3, 3}, 400}), ContainsSubstring("covers all"));
  CHECK_THAT(complaint({picture}, Slices{picture.rowRange(0, 9)}), ContainsSubstring("32x32"));
  CHECK_THAT(complaint({picture, picture}, Slices{picture}), ContainsSubstring("1 slices"));
  CHECK_THAT(complaint({picture}, box, {.blur_px = 0}), ContainsSubstring("blur"));
  CHECK_THAT(complaint({picture, picture}, box, {.force = SegmentForce::flow}),
             ContainsSubstring("one picture"));
}

double overlap_of(const cv::Mat& found, const cv::Mat& truth) {
  return 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth);
}

TEST_CASE("a start around a ring leaves its hole out, and noise makes none") {
  const double inner = GENERATE(0, 12);
  const Slices ring = coverage(
      [&](double u, double v, double) {
        const double radius = std::hypot(u - 50, v - 50);
        return radius >= inner && radius < 30;
      },
      {100, 100});
  const Segmentation found = segment(photograph(ring, 0.4), StartBox{{10, 10, 80, 80}});
  CHECK(polylines_of(found.mesh).size() == (inner > 0 ? 2 : 1));
  CHECK(overlap_of(found.masks[0], ring[0] > 0.5) > 0.95);
}

TEST_CASE("a far speck of any brightness changes no outline") {
  const Slices disc =
      coverage([](double u, double v, double) { return std::hypot(u - 50, v - 50) < 20; }, {120, 100});
  const Slices picture = photograph(disc, 0.05, CV_16U);
  picture[0](cv::Rect(105, 5, 8, 8)) = 65535;
  const SegmentForce force = GENERATE(SegmentForce::region, SegmentForce::edge, SegmentForce::flow);
  CHECK(overlap_of(segment(picture, StartCircle{{50, 50}, 24}, {.force = force}).masks[0], disc[0] > 0.5) >
        0.93);
}

TEST_CASE("a close mask keeps an object that is darker than some of its ground and lighter than the rest") {
  const auto disc = [](double radius) {
    return cv::Mat(coverage([=](double u, double v, double) { return std::hypot(u - 80, v - 60) < radius; },
                            {160, 120})[0] > 0.5);
  };
  cv::Mat1b picture(120, 160, 40);
  picture.colRange(0, 80) = 220;
  picture.setTo(120, disc(30));
  CHECK(overlap_of(segment({picture}, Slices{disc(32)}).masks[0], disc(30)) > 0.9);
}

}  // namespace limber::test
