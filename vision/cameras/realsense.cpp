#include <fmt/core.h>

#include <librealsense2/rs.hpp>

#include "core/entry.hpp"
#include "vision/cameras/back_ends.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/files.hpp"

namespace limber::recordings {
namespace {

Calibration calibration_of(const rs2::video_stream_profile& stream) {
  const rs2_intrinsics own = stream.get_intrinsics();
  const std::vector<double> coefficients(std::begin(own.coeffs), std::end(own.coeffs));
  return {{own.fx, own.fy, own.ppx, own.ppy},
          {own.width, own.height},
          Lens(rs2_distortion_to_string(own.model), coefficients)};
}

cv::Mat copy_of(const rs2::video_frame& frame) {
  const std::string format = rs2_format_to_string(frame.get_profile().format());
  const auto count = [](int value) { return static_cast<std::uint64_t>(value); };
  return pixels_of({format == "Z16" ? std::string_view("mono16") : format,
                    count(frame.get_width()),
                    count(frame.get_height()),
                    {static_cast<const char*>(frame.get_data()), count(frame.get_data_size())},
                    count(frame.get_stride_in_bytes())});
}

/// The first of the user's mode, 640x480 at 30 Hz and the device's own that the device offers.
rs2::config config_for(const CameraRequest& request, const rs2::pipeline& pipeline) {
  const bool is_chosen = !request.size.empty() || request.options.fps;
  const cv::Size size = request.size.empty() ? cv::Size(640, 480) : request.size;
  const int fps = cvRound(request.options.fps.value_or(usual_fps));
  // Depth need not be of colour's size. A zero leaves the choice to the device.
  for (const auto& [color, depth, rate] : {std::tuple(size, size, fps), std::tuple(size, cv::Size(), fps),
                                           std::tuple(cv::Size(), cv::Size(), 0)}) {
    rs2::config config;
    if (request.is_playback()) {
      config.enable_device_from_file(request.address, false);
    } else if (!request.address.empty()) {
      config.enable_device(request.address);
    }
    config.enable_stream(RS2_STREAM_COLOR, color.width, color.height,
                         request.is_playback() ? RS2_FORMAT_ANY : RS2_FORMAT_RGB8, rate);
    if (request.options.with_depth) {
      config.enable_stream(RS2_STREAM_DEPTH, depth.width, depth.height, RS2_FORMAT_Z16, rate);
    }
    if ((rate > 0 || !is_chosen) && config.can_resolve(pipeline)) {
      return config;
    }
  }
  reject(request.name,
         is_chosen ? "no such RealSense has colour and depth in that mode. Leave out --size and --fps."
                   : "no such RealSense with colour and depth is plugged in. Use a USB 3 port, install "
                     "librealsense's udev rules, and see `limber devices`.");
}

class RealSense {
 public:
  explicit RealSense(CameraRequest request)
      : request_(std::move(request)),

        profile_(pipeline_.start(config_for(request_, pipeline_))) {}

  void describe_in(RawStream& stream) const {
    const auto color = profile_.get_stream(RS2_STREAM_COLOR).as<rs2::video_stream_profile>();
    stream.fps = color.fps();
    stream.rig.color = calibration_of(color);
    if (request_.options.with_depth) {
      const auto depth = profile_.get_stream(RS2_STREAM_DEPTH).as<rs2::video_stream_profile>();
      const rs2_extrinsics offset = depth.get_extrinsics_to(color);
      stream.rig.depth = calibration_of(depth);
      stream.rig.depth_to_color =
          column_major_transform(std::vector<double>(offset.rotation, offset.rotation + 9),
                                 std::vector<double>(offset.translation, offset.translation + 3));
    }
  }

  std::optional<LazyFrame> next() {
    constexpr int slice_ms = 100;
    for (int waited_ms = 0; waited_ms < patience_ms_; waited_ms += slice_ms) {
      rs2::frameset frames;
      // The pipeline fills in a missing image with the last one.
      if (wait_for(frames, slice_ms) && is_new(frames)) {
        patience_ms_ = camera_patience_ms;
        return LazyFrame{frames.get_color_frame().get_timestamp() / 1000,
                         [frames] { return frame_of(frames); }};
      }
      if (const auto playback = profile_.get_device().as<rs2::playback>();
          playback && !frames && playback.current_status() == RS2_PLAYBACK_STATUS_STOPPED) {
        return std::nullopt;
      }
    }
    request_.throw_gone();
  }

 private:
  bool wait_for(rs2::frameset& frames, int timeout_ms) const {
    try {
      return pipeline_.try_wait_for_frames(&frames, timeout_ms);
    } catch (const rs2::error&) {
      request_.throw_gone();
    }
  }

  bool is_new(const rs2::frameset& frames) {
    const rs2::frame color = frames.get_color_frame();
    const rs2::frame depth = request_.options.with_depth ? rs2::frame(frames.get_depth_frame()) : color;
    if (!color || !depth || color.get_frame_number() == last_color_ ||
        depth.get_frame_number() == last_depth_) {
      return false;
    }
    last_color_ = color.get_frame_number();
    last_depth_ = depth.get_frame_number();
    return true;
  }

  static Frame frame_of(const rs2::frameset& frames) {
    Frame frame;
    frame.color = copy_of(frames.get_color_frame());
    if (const rs2::depth_frame depth = frames.get_depth_frame()) {
      frame.depth = copy_of(depth);
      frame.depth_counts_per_m = counts_per_m_of(depth.get_units());
    }
    return frame;
  }

  CameraRequest request_;
  rs2::pipeline pipeline_;
  rs2::pipeline_profile profile_;
  int patience_ms_ = first_frame_patience_ms;
  std::optional<unsigned long long> last_color_;
  std::optional<unsigned long long> last_depth_;
};

}  // namespace

RawStream open_realsense(const CameraRequest& request) try {
  const auto camera = std::make_shared<RealSense>(request);
  RawStream stream{
      .path = request.name, .format = "RealSense camera", .lazy_frames = [camera] { return camera->next(); }};
  camera->describe_in(stream);
  return stream;
} catch (const rs2::error& error) {
  reject(request.name,
         fmt::format("librealsense cannot open it ({}). Check that no other program has it open.",
                     error.what()));
}

std::vector<CameraKind::Device> list_realsense() {
  std::vector<CameraKind::Device> found;
  try {
    for (const rs2::device& device : rs2::context().query_devices()) {
      found.push_back({std::string("realsense:") + device.get_info(RS2_CAMERA_INFO_SERIAL_NUMBER),
                       device.get_info(RS2_CAMERA_INFO_NAME)});
    }
  } catch (const rs2::error& error) {
    found.push_back({"realsense:", fmt::format("cannot be used: {}", error.what())});
  }
  return found;
}

LIMBER_ENTRY(open_realsense);
LIMBER_ENTRY(list_realsense);

}  // namespace limber::recordings
