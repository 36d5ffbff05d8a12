// The window, on a screen that Xvfb makes, with a mouse and keys that xdotool works.

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>

#include "tests/apps/program.hpp"
#include "tests/apps/rope_scene.hpp"
#include "tests/catch.hpp"

namespace limber::test {
namespace {

class Desk : public RopeScene {
 public:
  /// `call` on this screen.
  [[nodiscard]] std::vector<std::string> here(std::vector<std::string> call) const {
    call.insert(call.begin(), {"env", "DISPLAY=:" + display_});
    return call;
  }

  /// Waits for the window, and then runs commands of xdotool's. In them "to U V" moves to a pixel of the
  /// frame.
  void use_window(const std::string& script) const {
    constexpr int zoom = 4;
    std::vector<std::string> call{"timeout",       "120",    "xdotool", "search",     "--sync",
                                  "--onlyvisible", "--name", "limber",  "windowfocus"};
    REQUIRE(Program(here(call)).finish() == 0);
    call = {"xdotool"};
    std::istringstream words(script);
    for (std::string word; words >> word;) {
      int u = 0;
      int v = 0;
      if (word == "to" && words >> u >> v) {
        call.insert(call.end(), {"mousemove", std::to_string(zoom * u + 2), std::to_string(zoom * v + 2)});
      } else {
        call.push_back(word);
      }
    }
    REQUIRE(Program(here(call)).finish() == 0);
  }

 private:
  Program screen_{{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x960x24", "-nolisten", "tcp", "-noreset"}};
  std::string display_ = screen_.line();
};

TEST_CASE_METHOD(RopeScene, "with no display the window says so, and nothing is written") {
  Program limber({"sh", "-c", "env -u DISPLAY \"$0\" track recording --object rope --select --out out 2>&1",
                  LIMBER_PROGRAM},
                 path());
  CHECK_THAT(limber.line(), ContainsSubstring("there is no display"));
  CHECK(limber.finish() == 2);
  CHECK_FALSE(std::filesystem::exists(path() / "out"));
}

TEST_CASE_METHOD(Desk, "a click and a drag mark objects, the brush refines them, and Backspace undoes") {
  Program limber(here({LIMBER_PROGRAM, "track", "recording", "--object", "rope", "--select", "--out", "out",
                       "--record", "kept"}),
                 path());
  use_window(
      "to 120 47 click 1 to 20 100 mousedown 1 to 220 140 mouseup 1 to 60 40 mousedown 3 to 60 70 mouseup 3 "
      "to 90 40 mousedown 3 to 90 70 mouseup 3 key BackSpace keydown shift to 213 42 click 1 keyup shift key "
      "Return");
  REQUIRE(limber.finish() == 0);
  cv::Mat1b found = cv::imread(path() / "kept/mask.png", cv::IMREAD_GRAYSCALE);
  cv::Mat1b expected = mask(0, 1, 2);
  CHECK(cv::countNonZero(found(cv::Rect(59, 40, 3, 30))) == 0);
  CHECK(found(42, 215) == 1);
  for (const cv::Rect& touched : {cv::Rect(56, 40, 9, 30), cv::Rect(209, 38, 9, 9)}) {
    found(touched) = 0;
    expected(touched) = 0;
  }
  CHECK(cv::countNonZero(found != expected) < 0.03 * cv::countNonZero(expected));
}

TEST_CASE_METHOD(Desk, "a paused run takes a correction, and goes on from it") {
  for (int frame = 0; frame < 3000; ++frame) {
    std::filesystem::create_directories(path() / "long");
    std::filesystem::create_hard_link(path() / "recording/color/000000.png",
                                      path() / cv::format("long/%d.png", frame));
  }
  Program limber(here({LIMBER_PROGRAM, "track", "long", "--object", "curve", "--mask", "mask.png", "--show",
                       "--realtime", "--stream"}),
                 path());
  const auto next_row_px = [&] {
    return nlohmann::json::parse(limber.line())["objects"][0]["points"][0]["v"].get<double>();
  };
  CHECK(next_row_px() < 70);
  use_window("key space to 120 122 click 1 key space");
  while (next_row_px() < 70) {
  }
  CHECK(next_row_px() > 100);
  use_window("key q");
  while (!limber.line().empty()) {
  }
  CHECK(limber.finish() == 0);
}

}  // namespace
}  // namespace limber::test
