#include <sys/stat.h>

#include <opencv2/videoio.hpp>
#include <thread>

#include "tests/cameras/conformance.hpp"
#include "tests/input_error.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

TEST_CASE("each kind of camera either looks for a device or says how to get its library") {
  const std::vector<CameraKind> kinds = list_cameras();
  REQUIRE(kinds.size() == 4);
  for (const CameraKind& kind : kinds) {
    const std::string name = std::string(kind.prefix) + "987654321";
    CHECK(names_camera(name));
    CHECK_THAT(input_error([&] { return open_camera(name); }),
               StartsWith(name) && ContainsSubstring(std::string(kind.absence)));
  }
  CHECK_FALSE(names_camera("camera.mp4"));
}

#if LIMBER_WITH_OPENNI2
TEST_CASE("OpenNI2's dummy device gives colour and depth, once it has intrinsics") {
  const ScratchFolder folder;
  CHECK_THAT(input_error([] { return open_camera("openni2:Dummy"); }), ContainsSubstring("--camera"));
  const auto camera =
      open_camera("openni2:Dummy", {.camera = folder.write("k.txt", "300 0 160 0 300 120 0 0 1")});
  CHECK(cv::countNonZero(check_camera(*camera, {320, 240}).depth) > 0);
}

TEST_CASE("OpenNI2 plays a file as limber reads it, and then ends") {
  const auto camera = open_camera(std::string("openni2:") + LIMBER_DATA_DIR "/devices/openni.oni");
  Frame last;
  while (const auto frame = camera->next()) {
    last = *frame;
  }
  // Its player may pass over frames, and so leaves open which one is the last.
  const int frame = (last.depth.at<ushort>(5, 0) - 500) / 100;
  CHECK(cv::norm(last.depth, Sample(frame).depth) == 0);
  CHECK(last.color.at<cv::Vec3b>(5, 1)[0] == 8);
  CHECK_THAT(last.camera.fx, WithinAbs(20, 1e-4));
}
#endif

#if LIMBER_WITH_WEBCAM
TEST_CASE("OpenCV's capture ends with a film, and fails when its pipe is closed") {
  const ScratchFolder folder;
  cv::VideoWriter film(folder / "a.avi", cv::CAP_FFMPEG, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 200,
                       {64, 48});
  for (int frame = 0; frame < 20; ++frame) {
    film.write(cv::Mat3b(48, 64, cv::Vec3b(0, 0, 10 * frame)));
  }
  film.release();
  const auto played = open_camera("camera:" + (folder / "a.avi").string());
  CHECK_THAT(cv::mean(check_camera(*played, {64, 48}, 20).color)[2], WithinAbs(190, 4));
  CHECK_FALSE(played->next());

  REQUIRE(mkfifo((folder / "pipe").c_str(), S_IRUSR | S_IWUSR) == 0);
  const std::jthread cable([&] { folder.write("pipe", folder.read("a.avi")); });
  const auto plugged = open_camera("camera:" + (folder / "pipe").string());
  check_camera(*plugged, {64, 48}, 5);
  CHECK_THROWS_WITH(plugged->next(), ContainsSubstring("has stopped giving frames"));
}
#endif

}  // namespace
}  // namespace limber::test
