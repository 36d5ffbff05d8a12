#pragma once

#include <limber/vision/cameras.hpp>

#include "tests/catch.hpp"

namespace limber::test {

/// What every camera must do. Returns the last of the frames that it has read.
inline Frame check_camera(FrameSource& camera, cv::Size size, int frames = 3) {
  CHECK(camera.fps() > 0);
  CHECK_FALSE(camera.frame_count());
  Frame last = camera.next().value();
  CHECK(last.time_s == 0);
  for (int index = 1; index < frames; ++index) {
    const Frame frame = camera.next().value();
    CHECK(frame.color.size() == size);
    CHECK(frame.color.type() == CV_8UC3);
    CHECK(frame.color.data != last.color.data);
    CHECK((frame.depth.empty() || (frame.depth.size() == size && frame.camera.fx > 0)));
    CHECK(frame.index == last.index + 1);
    CHECK(frame.time_s > last.time_s);
    CHECK(camera.arrival().value() <= std::chrono::steady_clock::now());
    last = frame;
  }
  return last;
}

}  // namespace limber::test
