// The public parts of limber::io give what the command line gives.

#include <limber/io/marking.hpp>
#include <limber/io/result_writer.hpp>
#include <limber/io/tables.hpp>

#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"

namespace limber::test {
namespace {

TEST_CASE_METHOD(RopeScene,
                 "a program of one's own marks, reads tables and writes as the command line does") {
  const Eigen::Vector2d middle = pixel(0, 0.5, 0);
  const Eigen::Vector2d tip = (pixel(0, 0, 0) - Eigen::Vector2d(119.5, 89.5)) / 300 * 0.594;
  const cv::Point click(cvRound(middle.x()), cvRound(middle.y()));
  write("points.csv", cv::format("id,x,y\nmiddle,%f,%f\n", middle.x(), middle.y()));
  write("log.csv", cv::format("time,x,y,z\n0,%f,%f,0.594\n0.2,%f,%f,0.594\n", tip.x(), tip.y(), tip.x(),
                              tip.y() + 0.024));
  REQUIRE(run({"track", "recording", "--object", "rope", "--click", cv::format("%d,%d", click.x, click.y),
               "--points", "points.csv", "--grippers", "log.csv", "--out", "theirs"})
              .status == 0);

  const auto source = open_recording(path() / "recording");
  std::optional<Frame> frame = source->next();
  const cv::Mat marked = io::mark_objects(*frame, {.clicks = {click}}, {.object = "rope"});
  const io::PointTable table = io::read_points(path() / "points.csv", *source, *frame, marked, "rope");
  const io::GripperLog grippers(path() / "log.csv", *source, *frame);
  io::ResultWriter writer(path() / "ours", {.point_ids = table.ids});
  frame->grippers = grippers.at(*frame);
  Tracker tracker(*frame, marked, {.object = "rope", .points = table.points});
  writer.add(*frame, tracker);
  while ((frame = source->next())) {
    frame->grippers = grippers.at(*frame);
    REQUIRE(frame->grippers.size() == 1);
    tracker.track(*frame);
    writer.add(*frame, tracker);
  }
  CHECK_THAT(read("ours/summary.json"), ContainsSubstring(R"("complete": false)"));
  writer.finish({"mind the gap"});

  for (const std::string name : {"points.csv", "frames.csv", "meshes/000005.vtu"}) {
    CHECK(read("ours/" + name) == read("theirs/" + name));
  }
  CHECK_THAT(read("ours/report.html"), ContainsSubstring("mind the gap"));
  CHECK_THAT(input_error([&] { writer.finish(); }), ContainsSubstring("finished"));
}

}  // namespace
}  // namespace limber::test
