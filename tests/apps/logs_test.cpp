// Logs of grippers, as loggers write them.

#include "io/tables/handling_log.hpp"
#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

struct GripperLog : ScratchFolder {
  static constexpr double fps = 20;
  static constexpr double clock_s = 1.7e9;

  [[nodiscard]] io::HandlingLog log_of(const std::string& text) const {
    return {write("g.csv", text), io::Logged::grippers, {.fps = fps, .period = {clock_s, 2}}};
  }

  static std::vector<Gripper> at(const io::HandlingLog& log, std::size_t frame) {
    const double time_s = static_cast<double>(frame) / fps;
    return log.grippers_at({frame, time_s, clock_s + time_s});
  }
};

TEST_CASE_METHOD(GripperLog, "grippers keep their identity, and may have an orientation or be open") {
  const auto log = log_of(
      "frame;id;x;y;z;qx;qy;qz;qw;Closed\n0;a;0;0;1;;;;;FALSE\n"
      "1.0;A;1;2;3;0;0,6;0;0,8;TRUE\n1;b;0;0;1;;;;;1\n");
  CHECK(at(log, 0).empty());
  const std::vector<Gripper> both = at(log, 1);
  REQUIRE(both.size() == 2);
  CHECK(log.names().all().at(both[0].id) == "a");
  CHECK(both[0].position == Eigen::Vector3d(1, 2, 3));
  CHECK(both[0].orientation.value().y() == Approx(0.6));
  CHECK_FALSE(both[1].orientation);
}

TEST_CASE_METHOD(GripperLog, "a gripper's frame is a whole number, given once") {
  const std::string frame = GENERATE("-1", "0.5", "0");
  CHECK_THAT(input_error([&] { (void)log_of("frame,id,x,y,z\n0,a,0,0,1\n" + frame + ",a,0,0,1\n"); }),
             ContainsSubstring("g.csv: line 3"));
}

TEST_CASE_METHOD(GripperLog, "a log may go by time, on either clock and at its own rate, and needs no id") {
  const double start_s = GENERATE(0.0, clock_s);
  std::string text = "time,x,y,z\n";
  for (int row = 0; row <= 140; ++row) {
    text += std::to_string(start_s + row / 70.0) + "," + std::to_string(0.1 * row / 70) + ",0,1\n";
  }
  CHECK_THAT(at(log_of(text), 13).at(0).position.x(), WithinAbs(0.1 * 13 / fps, 1e-5));
}

TEST_CASE_METHOD(GripperLog, "a short hole in a log is bridged, however it is written") {
  const std::string hole = GENERATE("", ",0,0,0,True\n", ",,,,True\n", ",nan,nan,nan,1\n", ",5,5,5,False\n");
  INFO(hole);
  std::string text = "frame,x,y,z,visible\n";
  for (int frame = 0; frame < 30; ++frame) {
    const bool is_hole = frame >= 10 && frame < 13;
    text += is_hole && hole.empty() ? "" : std::to_string(frame);
    text += is_hole ? hole : "," + std::to_string(0.004 * frame) + ",0.2,1,True\n";
  }
  CHECK(at(log_of(text), 11).at(0).position.isApprox(Eigen::Vector3d(0.044, 0.2, 1)));
}

TEST_CASE_METHOD(GripperLog, "a gripper lets go over a long gap, and one that takes hold elsewhere") {
  CHECK(at(log_of("frame,x,y,z\n0,0,0,1\n1,0,0,1\n2,0,0,1\n30,0,0,1\n31,0,0,1\n"), 5).empty());
  CHECK(at(log_of("frame,x,y,z\n0,0,0,1\n1,0,0,1\n2,0,0,1\n6,0.3,0,1\n7,0.3,0,1\n"), 4).empty());
}

}  // namespace
}  // namespace limber::test
