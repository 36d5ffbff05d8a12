#include <fmt/core.h>

#include <fstream>
#include <opencv2/videoio.hpp>
#include <thread>

#include "core/entry.hpp"
#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;

/// A Video4Linux device, or a video or a pipe that stands in for one.
class Webcam {
 public:
  explicit Webcam(CameraRequest request) : request_(std::move(request)) {
    const bool is_number = request_.address.find_first_not_of("0123456789") == std::string::npos;
    const fs::path device =
        is_number ? "/dev/video" + (request_.address.empty() ? "0" : request_.address) : request_.address;
    if (!fs::exists(device)) {
      reject(request_.name,
             fmt::format("there is no {}. Plug the camera in, and see `limber devices`.", device.string()));
    }
    if (!capture_.open(fs::absolute(device), fs::is_character_file(device) ? cv::CAP_V4L2 : cv::CAP_FFMPEG)) {
      reject(request_.name,
             "cannot be opened. Check that no other program has it open, and that you are in the group "
             "\"video\".");
    }
    if (!request_.size.empty()) {
      // Most cameras reach their full rate at large sizes only with compression.
      capture_.set(cv::CAP_PROP_FOURCC, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'));
      capture_.set(cv::CAP_PROP_FRAME_WIDTH, request_.size.width);
      capture_.set(cv::CAP_PROP_FRAME_HEIGHT, request_.size.height);
      const cv::Size size(cvRound(capture_.get(cv::CAP_PROP_FRAME_WIDTH)),
                          cvRound(capture_.get(cv::CAP_PROP_FRAME_HEIGHT)));
      if (size != request_.size) {
        reject(request_.name,
               fmt::format("does not have that size. The nearest is --size {}.", size_text(size)));
      }
    }
    if (request_.options.fps) {
      capture_.set(cv::CAP_PROP_FPS, *request_.options.fps);
    }
  }

  [[nodiscard]] double fps() const {
    const double own = capture_.get(cv::CAP_PROP_FPS);
    return std::isnormal(own) && own > 0 ? own : usual_fps;
  }

  std::optional<LazyFrame> next() {
    if (request_.is_playback()) {
      std::this_thread::sleep_until(last_ + std::chrono::duration<double>(1 / fps()));
    }
    Frame frame;
    const bool has_frame = capture_.grab();
    last_ = std::chrono::steady_clock::now();
    if (has_frame && capture_.retrieve(frame.color)) {
      return LazyFrame{std::chrono::duration<double>(last_.time_since_epoch()).count(),
                       [frame] { return frame; }};
    }
    if (!request_.is_playback()) {
      request_.throw_gone();
    }
    return std::nullopt;
  }

 private:
  CameraRequest request_;
  cv::VideoCapture capture_;
  std::chrono::steady_clock::time_point last_;
};

std::string first_line_of(const fs::path& file) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  return line;
}

}  // namespace

RawStream open_webcam(const CameraRequest& request) {
  const auto camera = std::make_shared<Webcam>(request);
  return {.path = request.name,
          .format = "webcam",
          .lazy_frames = [camera] { return camera->next(); },
          .fps = camera->fps()};
}

/// Opening each device would light its lamp, so the kernel's own list is read.
std::vector<CameraKind::Device> list_webcams() {
  constexpr std::string_view stem = "video";
  const fs::path folder = "/sys/class/video4linux";
  std::vector<CameraKind::Device> found;
  for (const std::string& name : fs::exists(folder) ? list_folder(folder) : std::vector<std::string>()) {
    // A camera's further devices carry only its metadata.
    if (name.starts_with(stem) && first_line_of(folder / name / "index") == "0") {
      found.push_back({"camera:" + name.substr(stem.size()), first_line_of(folder / name / "name")});
    }
  }
  return found;
}

LIMBER_ENTRY(open_webcam);
LIMBER_ENTRY(list_webcams);

}  // namespace limber::recordings
