#include "simulation/simulated_recording.hpp"

#include <opencv2/core.hpp>

#include "simulation/accuracy.hpp"
#include "simulation/sensor.hpp"
#include "tests/catch.hpp"

namespace limber::simulation {

TEST_CASE("The seed fixes a simulated recording") {
  const auto second_frame = [](unsigned seed) {
    SimulatedRecording recording({.object = "rope", .size = {80, 60}, .seed = seed});
    REQUIRE(recording.next());
    return recording.next().value().frame;
  };
  const Frame frame = second_frame(1);
  const Frame again = second_frame(1);
  CHECK(cv::norm(frame.color, again.color) == 0);
  CHECK(cv::norm(frame.depth, again.depth) == 0);
  CHECK(cv::norm(frame.depth, second_frame(2).depth) > 0);
}

TEST_CASE("A simulated rope keeps its length and stays on top of the table") {
  SimulatedRecording recording({.object = "rope", .size = {80, 60}, .frames = 45});
  const auto length_m = [](const Points& rope) {
    return (rope.rightCols(rope.cols() - 1) - rope.leftCols(rope.cols() - 1)).colwise().norm().sum();
  };
  const auto lowest_m = [&](const Points& rope) { return -(recording.down().transpose() * rope).maxCoeff(); };
  const Points start = recording.next().value().truth.vertices;
  int frames = 1;
  for (; const auto simulated = recording.next(); ++frames) {
    CHECK_THAT(length_m(simulated->truth.vertices), WithinRel(length_m(start), 0.01));
    CHECK_THAT(lowest_m(simulated->truth.vertices), WithinAbs(lowest_m(start), 0.003));
  }
  CHECK(frames == 45);
}

TEST_CASE("A simulated object rises above the bare table where its mask says") {
  SimulatedRecording recording({.object = "solid", .size = {160, 120}});
  const auto [frame, truth, to_table] = recording.next().value();
  const cv::Mat table_mm = recording.bare_table().depth;
  const cv::Mat measured = truth.mask & (frame.depth != 0) & (table_mm != 0);
  const cv::Mat raised = table_mm - frame.depth > 10;
  REQUIRE(cv::countNonZero(measured) > 500);
  CHECK(cv::countNonZero(measured & raised) > 0.9 * cv::countNonZero(measured));
}

TEST_CASE("The noise of simulated depth grows with distance squared") {
  const auto noise_mm = [](float distance_m) {
    cv::RNG random(1);
    const cv::Mat1w depth_mm = sense_depth(cv::Mat1f(120, 160, distance_m), random);
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(depth_mm, mean, deviation, depth_mm != 0);
    CHECK_THAT(mean[0], WithinAbs(1000 * distance_m, 1));
    return deviation[0];
  };
  CHECK_THAT(noise_mm(3) / noise_mm(1), WithinRel(9.0, 0.05));
}

TEST_CASE("Accuracy follows what the first frame shows, and averages distances") {
  const Truth first{Points::Identity(3, 3), {true, false, true}, {}};
  Accuracy accuracy(first);
  REQUIRE(accuracy.queries().size() == 2);

  const auto at = [](double x, double z, bool visible = true) {
    return TrackedPoint{{x, 0, z}, {0, 0}, visible};
  };
  accuracy.add({at(2, 0), at(0, 1, false)}, {at(2.1, 0), at(0.3, 1.4)});
  CHECK(accuracy.error_m() == Approx(0.3));
  CHECK(accuracy.hidden_error_m() == Approx(0.5));
  CHECK(accuracy.standing_still_m() == Approx(0.5));
}

}  // namespace limber::simulation
