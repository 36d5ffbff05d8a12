#include <limber/vision/recording.hpp>
#include <limits>
#include <opencv2/imgcodecs.hpp>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

const cv::Size size(32, 24);
const std::string matrix_line = "camera_matrix: {data: [500.5, 0, 15.5, 0, 510, 11.5, 0, 0, 1]}\n";

cv::Mat noise(int type) {
  cv::Mat image(size, type);
  cv::randu(image, cv::Scalar::all(0), cv::Scalar::all(image.depth() == CV_8U ? 256 : 65536));
  return image;
}

/// A recording whose images OpenCV writes.
struct Recording : ScratchFolder {
  Recording() { write("camera.yaml", matrix_line); }

  void add(const fs::path& name, const cv::Mat& image) const { cv::imwrite(write(name, ""), image); }

  std::vector<Frame> frames(const RecordingOptions& options = {}) const {
    std::vector<Frame> all;
    const auto source = open_recording(path(), options);
    while (const auto frame = source->next()) {
      all.push_back(*frame);
    }
    CHECK(source->frame_count() == all.size());
    return all;
  }

  std::string error() const {
    return input_error([&] { frames(); });
  }
};

TEST_CASE_METHOD(Recording, "pictures come back as they were saved") {
  const cv::Mat color = noise(CV_8UC3);
  const cv::Mat depth = noise(CV_16U);
  add("color/0.png", color);
  add("color/1.JPG", color);
  add("depth/0.png", depth);
  add("depth/1.tiff", depth);
  const std::vector<Frame> all = frames({.depth_counts_per_m = 5000, .fps = 8});
  REQUIRE(all.size() == 2);
  CHECK(cv::norm(all[0].color, color) == 0);
  CHECK(cv::norm(all[1].color, cv::imread(path() / "color/1.JPG")) == 0);
  CHECK(cv::norm(all[0].depth, depth) == 0);
  CHECK(cv::norm(all[1].depth, depth) == 0);
  CHECK(all[1].time_s == 0.125);
  CHECK(all[1].depth_counts_per_m == 5000);
}

TEST_CASE_METHOD(Recording, "frames come in natural order, and other files do not count") {
  using Names = std::vector<std::string>;
  const Names names =
      GENERATE(Names{"f2", "f9", "f010", "f11", "f100"}, Names{"9.9", "10.05", "10.25", "10.5"});
  for (std::size_t i = 0; i < names.size(); ++i) {
    add("depth/" + names[i] + ".png", cv::Mat(size, CV_16U, cv::Scalar(static_cast<double>(i))));
  }
  write("depth/._f2.png", "left by macOS");
  write("depth/Thumbs.db", "left by Windows");
  const std::vector<Frame> all = frames();
  REQUIRE(all.size() == names.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    CHECK(all[i].depth.at<ushort>(0, 0) == i);
    CHECK(all[i].color.empty());
  }
}

TEST_CASE_METHOD(Recording, "intrinsics read the same however they were saved") {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : matrix_line) {
    utf16 += {letter, '\0'};
  }
  add("depth/0.png", noise(CV_16U));
  write("camera.yaml",
        GENERATE_COPY(as<std::string>(), matrix_line, utf16, "\xEF\xBB\xBF" + matrix_line,
                      "# cam\xE9ra\n" + matrix_line,
                      "Camera_Matrix:\r\n  Data: ['500,5', 0, '15,5', 0, 510, '11,5', 0, 0, 1]\r\n",
                      "K: [[500.5, 0, 15.5], [0, 5.1e2, 11.5], [0, 0, 1]]\nwidth: 32\nheight: 24\n---\n",
                      "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  dt: d\n"
                      "  data: [500.5, 0., 15.5, 0., 510., 11.5, 0., 0., 1.]\n"));
  const Camera camera = frames().front().camera;
  CHECK(std::vector{camera.fx, camera.fy, camera.cx, camera.cy} == std::vector{500.5, 510.0, 15.5, 11.5});
}

TEST_CASE_METHOD(Recording, "unusable intrinsics are refused with the cause") {
  const auto [yaml, cause] = GENERATE(table<std::string, std::string>({
      {"", "9 numbers, and has 0"},
      {"camera_matrix: [1, 2", "not valid YAML"},
      {"K: [500,5, 0, 15, 0, 510, 11, 0, 0, 1]", "has 10"},
      {"K: [500, 0, 15, 0, 510, 11, 15, 11, 1]", "row by row"},
      {"K: [0, 0, 0, 0, 0, 0, 0, 0, 0]", "calibrated"},
      {"\nK: [.nan, 0, 15, 0, 510, 11, 0, 0, 1]", "line 2"},
      {matrix_line + "image_width: 640\nimage_height: 480", "is for 640x480"},
      {std::string(1100000, '#'), "limit of 1 MiB"},
  }));
  add("depth/0.png", noise(CV_16U));
  write("camera.yaml", yaml);
  CHECK_THAT(error(), ContainsSubstring("camera.yaml: ") && ContainsSubstring(cause));
}

TEST_CASE_METHOD(Recording, "only depth needs intrinsics, and they may lie elsewhere") {
  fs::rename(path() / "camera.yaml", path() / "other.yaml");
  add("color/0.png", noise(CV_8UC3));
  CHECK(frames().size() == 1);
  add("depth/0.png", noise(CV_16U));
  CHECK_THAT(error(), ContainsSubstring("--camera"));
  CHECK(frames({.camera = path() / "other.yaml"}).front().camera.fy == 510);
}

TEST_CASE_METHOD(Recording,
                 "a picture that is cut short ends a recording if it is the last, and is otherwise refused") {
  const std::string name = GENERATE("color/1.png", "color/1.jpg");
  add("color/0.png", noise(CV_8UC3));
  add(name, noise(CV_8UC3));
  fs::resize_file(path() / name, fs::file_size(path() / name) - 200);
  const Playback played(path());
  CHECK(played.frames.size() == 1);
  CHECK_THAT(played.warnings, ContainsSubstring("is cut off"));
  add("color/2.png", noise(CV_8UC3));
  CHECK_THAT(error(), ContainsSubstring(name + ": cannot be read"));
}

TEST_CASE_METHOD(Recording, "pictures that do not fit together are refused") {
  CHECK_THAT(error(), ContainsSubstring("no pictures"));
  add("color/0.png", noise(CV_8UC3));
  add("depth/0.png", noise(CV_8U));
  CHECK_THAT(error(), ContainsSubstring("16-bit"));
  add("depth/0.png", cv::Mat::zeros(10, 20, CV_16U));
  CHECK_THAT(error(), ContainsSubstring("depth/0.png: is 20x10") && ContainsSubstring("32x24"));
  add("color/last.png", noise(CV_8UC3));
  CHECK_THAT(error(), ContainsSubstring("2 pictures in color/ but 1 in depth/"));
}

TEST_CASE("the writer stores depth in millimetres, and replaces no recording") {
  const ScratchFolder folder;
  Frame frame;
  frame.camera = {.fx = 600.125, .fy = 601, .cx = 1.5, .cy = 0};
  frame.color = cv::Mat(1, 4, CV_8UC3, cv::Scalar(1, 2, 3));
  frame.depth = cv::Mat1f({1, 4}, {0.7504F, std::numeric_limits<float>::quiet_NaN(), 70, -1});
  RecordingWriter writer(folder.path());
  writer.write(frame);
  frame.depth = cv::Mat1w({1, 4}, {3750, 0, 0, 0});
  frame.depth_counts_per_m = 5000;
  writer.write(frame);

  for (const char* name : {"depth/000000.png", "depth/000001.png"}) {
    CHECK(cv::norm(cv::imread(folder / name, cv::IMREAD_UNCHANGED), cv::Mat1w({1, 4}, {750, 0, 0, 0})) == 0);
  }
  const Frame first = open_recording(folder.path())->next().value();
  CHECK(first.camera.fx == 600.125);
  CHECK(cv::norm(first.color, frame.color) == 0);
  CHECK_THAT(input_error([&] { RecordingWriter again(folder.path()); }), ContainsSubstring("exists already"));
}

}  // namespace
}  // namespace limber::test
