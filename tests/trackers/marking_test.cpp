
#include "tests/catch.hpp"
#include "tests/trackers/trial.hpp"
#include "vision/image/imgproc.hpp"
#include "vision/segmentation/depth_marking.hpp"

namespace limber::test {
namespace {

TEST_CASE("a tight box, a loose box, a click and no mark at all find the object without the gripper") {
  const std::string object = GENERATE("rope", "cloth", "solid");
  INFO(object);
  const SimulatedFrame& scene = clip_of(object).action.front();
  const cv::Mat1b truth = scene.truth.mask;
  const DepthMarking marking(scene.frame, object == "rope");
  cv::Mat1f inside;
  cv::Point innermost;
  cv::distanceTransform(truth, inside, cv::DIST_L2, 3);
  cv::minMaxLoc(inside, nullptr, nullptr, nullptr, &innermost);
  const auto overlap_with = [&](const cv::Mat1b& found) {
    return 1.0 * cv::countNonZero(found & truth) / cv::countNonZero(found | truth);
  };
  CHECK(overlap_with(marking.in_box(cv::boundingRect(truth))) > 0.9);
  CHECK(overlap_with(marking.in_box(grown(cv::boundingRect(truth), 12))) > 0.9);
  CHECK(overlap_with(marking.at_pixel(innermost)) > 0.9);
  CHECK(overlap_with(marking.alone()) > 0.9);
}

TEST_CASE("on a bare table nothing stands out") {
  const DepthMarking marking(clip_of("rope").bare_table, GENERATE(false, true));
  CHECK(cv::countNonZero(marking.alone()) == 0);
  CHECK(cv::countNonZero(marking.in_box({100, 80, 100, 80})) == 0);
}

TEST_CASE("a mask brings back an object that was lost") {
  const Trial trial{{.object = GENERATE("rope", "cloth")}};
  INFO(trial.name());
  Tracker tracker = trial.start();
  Frame moved = images_alone(trial.first());
  moved.pose = Eigen::Translation3d(trial.first().to_table.linear().transpose() * Eigen::Vector3d(0, 0.5, 0));
  const Points expected = moved.pose * tracker.result().mesh.vertices;
  // In colours that it has never had, it cannot be found alone.
  moved.color = cv::Mat(moved.color.size(), CV_8UC3, cv::mean(trial.clip().bare_table.color));
  CHECK(tracker.track(moved).status != Status::tracked);
  moved.mask = trial.first().truth.mask;
  for (int pass = 0; pass < 8; ++pass) {
    tracker.track(moved);
  }
  CHECK((tracker.result().mesh.vertices - expected).colwise().norm().mean() < 0.01);
}

}  // namespace
}  // namespace limber::test
