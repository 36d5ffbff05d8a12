#include <OpenNI.h>
#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <thread>

#include "core/entry.hpp"
#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

using openni::OpenNI;
using openni::STATUS_OK;
using openni::VideoFrameRef;
using openni::VideoStream;

/// OpenNI counts how often it has been started.
struct OpenNiUse {
  OpenNiUse() { OpenNI::initialize(); }
  OpenNiUse(const OpenNiUse&) = delete;
  OpenNiUse& operator=(const OpenNiUse&) = delete;
  ~OpenNiUse() { OpenNI::shutdown(); }
};

/// A file, or a driver that ignores the request, stays mirrored.
cv::Mat copy_of(const VideoFrameRef& frame, const VideoStream& stream) {
  const openni::PixelFormat format = frame.getVideoMode().getPixelFormat();
  const std::string_view encoding = format == openni::PIXEL_FORMAT_RGB888   ? "rgb8"
                                    : format == openni::PIXEL_FORMAT_YUV422 ? "yuv422"
                                    : format == openni::PIXEL_FORMAT_YUYV   ? "yuyv"
                                    : format == openni::PIXEL_FORMAT_GRAY8  ? "mono8"
                                                                            : "mono16";
  const auto count = [](int value) { return static_cast<std::uint64_t>(value); };
  cv::Mat pixels = pixels_of({encoding,
                              count(frame.getWidth()),
                              count(frame.getHeight()),
                              {static_cast<const char*>(frame.getData()), count(frame.getDataSize())},
                              count(frame.getStrideInBytes())});
  if (stream.getMirroringEnabled()) {
    cv::flip(pixels, pixels, 1);
  }
  return pixels;
}

class OpenNiCamera {
 public:
  OpenNiCamera(CameraRequest request, RawStream& stream) : request_(std::move(request)) {
    if (device_.open(request_.address.empty() ? openni::ANY_DEVICE : request_.address.c_str()) != STATUS_OK) {
      reject(request_.name,
             fmt::format("OpenNI2 cannot open it ({}). Check the cable, and see `limber devices`.",
                         trimmed(replaced(OpenNI::getExtendedError(), "\n", " "))));
    }
    if (openni::PlaybackControl* const playback = device_.getPlaybackControl()) {
      playback->setRepeatEnabled(false);
    }
    create(color_, openni::SENSOR_COLOR, openni::PIXEL_FORMAT_RGB888);
    if (request_.options.with_depth) {
      create(depth_, openni::SENSOR_DEPTH, openni::PIXEL_FORMAT_DEPTH_1_MM);
    }
    if (color_.isValid() && depth_.isValid()) {
      device_.setDepthColorSyncEnabled(true);
      device_.setImageRegistrationMode(openni::IMAGE_REGISTRATION_DEPTH_TO_COLOR);
      if (device_.getImageRegistrationMode() != openni::IMAGE_REGISTRATION_DEPTH_TO_COLOR) {
        stream.warn("alignment", "does not register depth to colour, so the two may not line up.");
      }
    }
    for (VideoStream* const sensor : {&depth_, &color_}) {
      if (sensor->isValid()) {
        describe(*sensor, stream);
        if (sensor->start() != STATUS_OK) {
          reject(request_.name, "does not start. Check that no other program has it open.");
        }
      }
    }
    if (!stream.fps) {
      reject(request_.name, "has no pictures of the kind that is needed. Choose another kind of object.");
    }
  }
  OpenNiCamera(const OpenNiCamera&) = delete;
  OpenNiCamera& operator=(const OpenNiCamera&) = delete;

  ~OpenNiCamera() {
    color_.stop();
    depth_.stop();
    // Some drivers do not wait for their threads, which crash once the driver is unloaded.
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }

  std::optional<LazyFrame> next() {
    VideoFrameRef color;
    VideoFrameRef depth;
    if (!read(depth_, depth) || !read(color_, color)) {
      return std::nullopt;
    }
    // Each stream keeps only its newest frame, so one of the two may have slipped by one.
    if (color.isValid() && depth.isValid()) {
      const double lead = (time_of(color) - time_of(depth)) * depth.getVideoMode().getFps();
      if (std::abs(lead) > 0.6 && std::abs(lead) < 3 &&
          !(lead > 0 ? read(depth_, depth) : read(color_, color))) {
        return std::nullopt;
      }
    }
    patience_ms_ = camera_patience_ms;
    Frame frame;
    frame.color = color.isValid() ? copy_of(color, color_) : cv::Mat();
    if (depth.isValid()) {
      frame.depth = copy_of(depth, depth_);
      frame.depth_counts_per_m =
          depth.getVideoMode().getPixelFormat() == openni::PIXEL_FORMAT_DEPTH_100_UM ? 10000 : 1000;
    }
    return LazyFrame{time_of(depth.isValid() ? depth : color), [frame] { return frame; }};
  }

 private:
  static double time_of(const VideoFrameRef& frame) {
    return 1e-6 * static_cast<double>(frame.getTimestamp());
  }

  void create(VideoStream& stream, openni::SensorType sensor, openni::PixelFormat format) {
    if (!device_.hasSensor(sensor) || stream.create(device_, sensor) != STATUS_OK || device_.isFile()) {
      return;
    }
    stream.setMirroringEnabled(false);  // It is on by default.
    const cv::Size size = request_.size.empty() ? cv::Size(640, 480) : request_.size;
    const auto& modes = stream.getSensorInfo().getSupportedVideoModes();
    for (int index = 0; index < modes.getSize(); ++index) {
      const openni::VideoMode& mode = modes[index];
      if (cv::Size(mode.getResolutionX(), mode.getResolutionY()) == size && mode.getPixelFormat() == format &&
          mode.getFps() == cvRound(request_.options.fps.value_or(usual_fps)) &&
          stream.setVideoMode(mode) == STATUS_OK) {
        return;
      }
    }
    if (!request_.size.empty() || request_.options.fps) {
      reject(request_.name, "does not have that size and rate. Leave out --size and --fps.");
    }
  }

  /// Colour comes second, since registered depth is in its view.
  static void describe(const VideoStream& sensor, RawStream& stream) {
    const openni::VideoMode mode = sensor.getVideoMode();
    const cv::Size size(mode.getResolutionX(), mode.getResolutionY());
    stream.fps = mode.getFps() > 0 ? mode.getFps() : usual_fps;
    if (auto own =
            calibration_by_angles(size, sensor.getHorizontalFieldOfView(), sensor.getVerticalFieldOfView())) {
      stream.rig.color = own;
    } else if (stream.rig.color) {
      stream.rig.color = stream.rig.color->scaled_to(size);
    }
  }

  /// False at the end of a file. Reading alone would wait for ever.
  bool read(VideoStream& stream, VideoFrameRef& frame) {
    VideoStream* waited_for = &stream;
    int ready = 0;
    if (!stream.isValid() || (OpenNI::waitForAnyStream(&waited_for, 1, &ready, patience_ms_) == STATUS_OK &&
                              stream.readFrame(&frame) == STATUS_OK)) {
      return true;
    }
    if (!device_.isFile()) {
      request_.throw_gone();
    }
    return false;
  }

  CameraRequest request_;
  OpenNiUse use_;
  openni::Device device_;
  VideoStream color_;
  VideoStream depth_;
  int patience_ms_ = first_frame_patience_ms;
};

}  // namespace

RawStream open_openni(const CameraRequest& request) {
  if (request.is_playback() && open_stream(request.address, {}).warnings->contains("cut off")) {
    reject(request.name,
           "is cut off, which would crash OpenNI2. Leave out the prefix, and limber reads it itself.");
  }
  RawStream stream{.path = request.name, .format = "OpenNI2 camera"};
  stream.lazy_frames = [camera = std::make_shared<OpenNiCamera>(request, stream)] { return camera->next(); };
  return stream;
}

std::vector<CameraKind::Device> list_openni() {
  const OpenNiUse use;
  openni::Array<openni::DeviceInfo> devices;
  OpenNI::enumerateDevices(&devices);
  std::vector<CameraKind::Device> found(devices.getSize());
  for (int index = 0; index < devices.getSize(); ++index) {
    found[index] = {std::string("openni2:") + devices[index].getUri(),
                    fmt::format("{} {}", devices[index].getVendor(), devices[index].getName())};
  }
  return found;
}

LIMBER_ENTRY(open_openni);
LIMBER_ENTRY(list_openni);

}  // namespace limber::recordings
