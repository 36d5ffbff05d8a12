// What every container must achieve, on files that other programs wrote.

#include "tests/catch.hpp"
#include "tests/recordings/playback.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

const fs::path bags = fs::path(LIMBER_DATA_DIR) / "bags";
const fs::path devices = fs::path(LIMBER_DATA_DIR) / "devices";

fs::path each_container() {
  std::vector<fs::path> all{fs::directory_iterator(bags / "same"), fs::directory_iterator()};
  all.push_back(devices / "openni.oni");
  std::ranges::sort(all);
  REQUIRE(all.size() == 12);
  return GENERATE_COPY(from_range(all));
}

void check_is_sample(const std::vector<Frame>& frames) {
  for (const Frame& frame : frames) {
    CHECK(Sample(static_cast<int>(frame.index)).is_in(frame));
    CHECK_THAT(frame.time_s, WithinAbs(Sample::times_s.at(frame.index), 1e-5));
    CHECK((frame.camera.project({1, 1, 1}) - Sample::camera.project({1, 1, 1})).norm() < 1e-4);
  }
}

template <typename Number>
std::string bytes_of(Number value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

TEST_CASE("each container gives the pictures, times and intrinsics that went in") {
  const fs::path path = each_container();
  INFO(path);
  const Playback played(path);
  CHECK(played.error.empty());
  CHECK_THAT(played.warnings, !ContainsSubstring("cut off") && !ContainsSubstring("partner"));
  CHECK(played.frames.size() == 4);
  check_is_sample(played.frames);
}

TEST_CASE("each container gives a stretch, by frames or by time, and colour alone") {
  const fs::path path = each_container();
  INFO(path);
  using Seconds = std::chrono::duration<double>;
  for (const Playback& played : {Playback(path, {.start = 1U, .end = 2U}),
                                 Playback(path, {.start = Seconds(0.01), .end = Seconds(0.1)})}) {
    REQUIRE(played.frames.size() == 2);
    CHECK(played.frames.front().index == 1);
    check_is_sample(played.frames);
  }
  CHECK_THAT(Playback(path, {.start = 4U}).error, ContainsSubstring("no frame from --start"));
  CHECK(Playback(path, {.with_depth = false}).frames.at(3).depth.empty());
}

TEST_CASE("a container that is cut off anywhere gives whole frames and says so, or is refused by name") {
  const fs::path path = each_container();
  const ScratchFolder folder;
  const fs::path copy = folder / path.filename();
  fs::copy(path, copy);
  fs::path last = copy;
  if (fs::is_directory(copy)) {
    fs::remove(copy / "metadata.yaml");  // A recorder writes it last.
    last = fs::exists(copy / "walk_11.mcap.zstd") ? copy / "walk_11.mcap.zstd"
                                                  : fs::directory_iterator(copy)->path();
  }
  const std::size_t size = fs::file_size(last);
  for (std::size_t part = 40; part-- > 0;) {
    INFO(path << " cut to " << size * part / 40);
    fs::resize_file(last, size * part / 40);
    Playback played(copy);
    // If the cut comes before one stream's first image, the other is all there is.
    for (Frame& frame : played.frames) {
      const Sample whole(static_cast<int>(frame.index));
      frame.camera = frame.camera.fx == 0 ? Sample::camera : frame.camera;
      frame.color = frame.color.empty() ? cv::Mat(whole.color) : frame.color;
      frame.depth = frame.depth.empty() ? cv::Mat(whole.depth) : frame.depth;
    }
    check_is_sample(played.frames);
    if (played.frames.empty()) {
      CHECK_THAT(played.error, ContainsSubstring(copy.string()));
    } else if (played.frames.size() < 4) {
      CHECK_THAT(played.warnings, ContainsSubstring("is cut off"));
    }
  }
}

TEST_CASE("a bag that loses its end keeps most of its frames") {
  const auto [name, share] = GENERATE(table<std::string, double>({{"bags/same/plain.bag", 0.75},
                                                                  {"bags/same/lz4.bag", 0.75},
                                                                  {"bags/same/mcap/mcap.mcap", 0.75},
                                                                  {"devices/openni.oni", 0.45}}));
  const ScratchFolder folder;
  const std::string bytes = folder.read(fs::path(LIMBER_DATA_DIR) / name);
  const Playback played(folder.write(
      "cut", bytes.substr(0, static_cast<std::size_t>(share * static_cast<double>(bytes.size())))));
  INFO(name << played.error);
  CHECK(played.frames.size() >= 2);
  CHECK_THAT(played.warnings, ContainsSubstring("is cut off"));
}

TEST_CASE("a killed ROS 1 recorder leaves no index, and a last chunk without lengths") {
  const ScratchFolder folder;
  std::string bytes = folder.read(bags / "same/plain.bag");
  bytes.replace(bytes.find("index_pos=") + 10, 8, 8, '\0');
  const std::size_t size_field = bytes.rfind("size=");
  std::uint32_t length = 0;
  bytes.copy(reinterpret_cast<char*>(&length), 4, size_field + 5);
  const std::size_t data = bytes.find(bytes_of(length), size_field + 9) + 4;
  bytes.replace(size_field + 5, 4, 4, '\0').replace(data - 4, 4, 4, '\0').resize(data + length);
  const Playback played(folder.write("walk.bag.active", bytes + std::string(100, '\0')));
  CHECK(played.frames.size() == 4);
  check_is_sample(played.frames);
  CHECK_THAT(played.warnings, ContainsSubstring("is cut off"));
}

TEST_CASE("an MCAP file may have no chunks, ROS 1 messages, and its topics one after another") {
  const ScratchFolder folder;
  const auto text = [](const std::string& letters) {
    return bytes_of<std::uint32_t>(letters.size()) + letters;
  };
  const auto record = [](char op, const std::string& body) {
    return op + bytes_of<std::uint64_t>(body.size()) + body;
  };
  std::string bytes = "\x89MCAP0\r\n";
  std::uint16_t id = 0;
  for (const auto& [topic, type] : {std::pair("_camera_color_image_raw_compressed", "CompressedImage"),
                                    std::pair("_camera_depth_image_raw_compressedDepth", "CompressedImage"),
                                    std::pair("_camera_color_camera_info", "CameraInfo")}) {
    const std::string number = bytes_of(++id);
    bytes += record(3, number + text(std::string("sensor_msgs/") + type) + text("ros1msg") + text(""));
    bytes += record(4, std::string(number).append(number) + text(topic) + text("ros1") + text(""));
    bytes +=
        record(5, number + std::string(20, '\0') +
                      folder.read(fs::path(LIMBER_DATA_DIR) / "messages" / (std::string("bz2") + topic)));
  }
  const Playback played(folder.write("loose.mcap", bytes + record(15, text(""))));
  CHECK((played.error + played.warnings).empty());
  CHECK(Sample(0).is_in(played.frames.at(0)));
}

TEST_CASE("a length over the limit is refused before it is read") {
  const ScratchFolder folder;
  const fs::path file = folder.write("huge.bag", "#ROSBAG V2.0\n" + bytes_of<std::uint32_t>(300U << 20U));
  fs::resize_file(file, 400U << 20U);
  CHECK_THAT(Playback(file).error, ContainsSubstring("huge.bag") && ContainsSubstring("limit of 256 MiB"));
}

TEST_CASE("topics are listed if there is a choice, and one that is named brings its partner") {
  const fs::path bag = bags / "two_cameras.bag";
  CHECK_THAT(Playback(bag).error,
             ContainsSubstring("--color-topic /left/color/image_raw") &&
                 ContainsSubstring("--depth-topic /right/depth/image_raw/compressedDepth"));
  for (const Playback& played : {Playback(bag, {.color_topic = "/left/color/image_raw"}),
                                 Playback(bag, {.depth_topic = "right/depth/image_raw/compressedDepth"})}) {
    CHECK(played.frames.size() == 4);
    check_is_sample(played.frames);
  }
  CHECK_THAT(Playback(bag, {.depth_topic = "/left/color/image_raw"}).error,
             ContainsSubstring("has no depth on") && ContainsSubstring("/left/depth/image_raw"));
}

TEST_CASE("tf places the depth camera beside the colour camera, and both in the world") {
  const Playback played(bags / "wrist.bag", {.world = "base"});
  REQUIRE(played.frames.size() == 4);
  // 5 cm at about 0.55 m is 2 pixels.
  CHECK_THAT(depth_mm(played.frames[0])(5, 9), WithinAbs(Sample(0).depth(5, 7), 0.1));
  for (const Frame& frame : played.frames) {
    CHECK((frame.pose * Eigen::Vector3d(1, 0, 0) - Eigen::Vector3d(frame.time_s, 1.1, 0)).norm() < 1e-5);
  }
  CHECK_THAT(Playback(bags / "wrist.bag", {.world = "map"}).error, ContainsSubstring("one of: base"));
}

#ifdef LIMBER_WITHOUT_MATROSKA
TEST_CASE("an Azure Kinect's recording is not mistaken for a film") {
  CHECK_THAT(Playback(devices / "kinect.mkv").error, ContainsSubstring("without libmatroska"));
}
#else
TEST_CASE("an Azure Kinect's depth lands where its calibration puts it") {
  const Playback played(devices / "kinect.mkv");
  INFO(played.error);
  const Frame& frame = played.frames.at(0);
  CHECK(frame.size() == cv::Size(320, 180));
  CHECK_THAT(frame.camera.fy, WithinAbs(128, 1e-6));
  CHECK_THAT(frame.camera.cy, WithinAbs(89.5, 1e-6));
  CHECK(frame.color.at<cv::Vec3b>(90, 160)[2] > 240);
  // The board is 50 pixels wide in colour, and 3 cm at 0.5 m moves it 7.7 to the left of the middle.
  const cv::Mat1b board = cv::abs(depth_mm(frame) - 500) < 1;
  CHECK(cv::countNonZero(board(cv::Rect(128, 66, 48, 48))) == 48 * 48);
  CHECK(cv::countNonZero(board) <= 51 * 51);
  CHECK(depth_mm(frame)(90, 110) == Approx(1000));
}
#endif

TEST_CASE("OpenNI's JPEG colour is not reversed") {
  CHECK(cv::norm(Playback(devices / "openni_jpeg.oni").frames.at(3).color, Sample(3).color, cv::NORM_INF) <
        25);
}

}  // namespace
}  // namespace limber::test
