#include <opencv2/imgproc.hpp>

#include "tests/catch.hpp"
#include "tests/common/meshes.hpp"
#include "tests/trust/clips.hpp"
#include "trackers/cues/threading.hpp"
#include "vision/features/keypoints.hpp"
#include "vision/features/template_detector.hpp"
#include "vision/image/gain_compensator.hpp"

namespace limber::test {
namespace {

cv::Mat lit_by(const cv::Mat& picture, const cv::Scalar& gain) {
  cv::Mat lit;
  cv::multiply(picture, gain, lit);
  return lit;
}

double mean_change(const cv::Mat& one, const cv::Mat& other) {
  return cv::norm(one, other, cv::NORM_L1) / static_cast<double>(one.total() * one.channels());
}

TEST_CASE("A switch of the light is undone, also over several frames, and so is its reverse") {
  const std::vector<simulation::LabelledFrame> clip = known_clip("cloth").labelled_frames;
  const int frames = GENERATE(1, 8);
  GainCompensator lighting(clip[0].frame.color);
  cv::Mat steady;
  for (int index = 1; index <= 10; ++index) {
    const double share = std::min(1.0 * index / frames, 1.0);
    steady = lighting.steadied(
        lit_by(clip[index].frame.color, {1 - 0.7 * share, 1 - 0.6 * share, 1 - 0.5 * share}));
  }
  CHECK(mean_change(steady, clip[10].frame.color) < (frames == 1 ? 2 : 15));
  static_cast<void>(lighting.steadied(lit_by(clip[11].frame.color, {0, 0, 0})));
  CHECK(mean_change(lighting.steadied(clip[12].frame.color), clip[12].frame.color) == 0);
}

TEST_CASE("Of two ropes only the nearer is threaded, but a lone one is threaded wherever it has gone") {
  Observation frame;
  frame.camera = {500, 500, 0, 0};
  frame.depth = cv::Mat1f(480, 640, 1.F);
  frame.object = frame.background = cv::Mat1b::zeros(480, 640);
  Mesh rope = straight_rope(21, 0.4);
  rope.radius_m = 0.005;
  rope.vertices.colwise() += Eigen::Vector3d(0.2, 0.4, 1);
  const auto strand_at = [&](double v, int beads) {
    Strand strand(beads);
    for (int index = 0; index < beads; ++index) {
      strand[index] = {{100 + 5 * index, v}, {1, 0}, 0.995, 1, 1};
    }
    return strand;
  };
  const View view(observation_in_3d(), frame, rope);
  const double other_v = GENERATE(170, 240, 400);
  const auto beads = thread_strands({strand_at(other_v, 40), strand_at(201, 36)}, view, 0.05);
  CHECK(beads.size() == 36);
  CHECK(std::ranges::all_of(beads, [](const ThreadedBead& each) { return each.bead.pixel.y() == 201; }));
  CHECK(thread_strands({strand_at(other_v, 40)}, view, 0.05).at(20).place.has_value());
}

TEST_CASE("Movement and a plain board are no change of the light") {
  const std::vector<simulation::LabelledFrame> clip = known_clip("cloth").labelled_frames;
  GainCompensator lighting(clip[0].frame.color);
  for (const cv::Mat& picture :
       {clip.back().frame.color, cv::Mat(clip[0].mask.size(), CV_8UC3, cv::Scalar::all(60)),
        clip[1].frame.color}) {
    CHECK(lighting.steadied(picture).data == picture.data);
  }
}

TEST_CASE("Spots of a print are found turned, mirrored and farther away") {
  const simulation::LabelledFrame first = known_clip("cloth").labelled_frames.front();
  Observation before;
  before.load(first.frame);
  before.depth = 0.8F;
  before.object = first.mask;
  const Points places = [&] {
    const std::vector<Eigen::Vector3d> points = points_under(first.mask, before, 250);
    return Points(Points::Map(points.front().data(), 3, std::ssize(points)));
  }();

  const double mirror = GENERATE(1.0, -1.0);
  const Eigen::Vector2d middle(before.camera.cx, before.camera.cy);
  const Eigen::Matrix2d turn = Eigen::Rotation2Dd(1.1).matrix() * Eigen::Vector2d(mirror, 1).asDiagonal();
  const Eigen::Affine2d map =
      Eigen::Translation2d(middle) * Eigen::Affine2d(0.8 * turn) * Eigen::Translation2d(-middle);
  const cv::Matx23d warp(map(0, 0), map(0, 1), map(0, 2), map(1, 0), map(1, 1), map(1, 2));
  Observation after;
  after.camera = before.camera;
  after.depth = cv::Mat1f(before.size(), 1.F);
  cv::warpAffine(before.color, after.color, warp, before.color.size());
  cv::warpAffine(before.object, after.object, warp, before.color.size());

  const std::vector<KeypointMap::Detection> sightings = KeypointMap(before, places).find_in(after);
  const auto right = std::ranges::count_if(sightings, [&](const KeypointMap::Detection& sighting) {
    return (sighting.point.head<2>() - turn * places.col(sighting.place).head<2>()).norm() < 0.01;
  });
  CHECK(right > places.cols() / 4);
  CHECK(static_cast<double>(right) > 0.9 * static_cast<double>(sightings.size()));
}

TEST_CASE("A lookout finds its object elsewhere, unless a twin was in the picture") {
  const simulation::LabelledFrame scene = known_clip("outline").labelled_frames.front();
  const cv::Mat& image = scene.frame.color;
  const cv::Rect box = cv::boundingRect(scene.mask);
  const Normaliser picture(image);
  const cv::Mat blank(image.size(), image.type(), cv::mean(image));
  const auto side_by_side = [](const cv::Mat& left, const cv::Mat& right) {
    cv::Mat both;
    cv::hconcat(left, right, both);
    return both;
  };
  TemplateDetector template_detector;
  template_detector.remember(picture, side_by_side(image, blank), scene.mask(box), box);
  const TemplateDetector::Place place = template_detector.find(picture, side_by_side(blank, image)).value();
  CHECK(cv::norm(place.centre - template_detector.centre() - cv::Point2f(static_cast<float>(image.cols), 0)) <
        6);
  CHECK(place.likeness >
        3 * template_detector.best_near(picture, side_by_side(blank, image), template_detector.centre())
                .likeness);

  template_detector.remember(picture, side_by_side(image, image), scene.mask(box), box);
  CHECK_FALSE(template_detector.find(picture, side_by_side(blank, image)).has_value());
}

}  // namespace
}  // namespace limber::test
