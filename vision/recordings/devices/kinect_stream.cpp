#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/devices/matroska_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

using Json = nlohmann::json;
using Track = MatroskaFile::Track;

/// A mode scales the whole sensor, and then cuts a window out of it.
struct KinectMode {
  cv::Size sensor;
  cv::Rect window;
};

KinectMode depth_mode(cv::Size size) {
  const bool is_binned = size.width <= 512;
  const bool is_narrow = size.width != size.height;
  const int side = is_binned ? 512 : 1024;
  return {{side, side}, {is_narrow ? cv::Point(192, 180) / (is_binned ? 2 : 1) : cv::Point(), size}};
}

KinectMode color_mode(cv::Size size) {
  const int height = size.width * 3 / 4;
  return {{size.width, height}, {{0, (height - size.height) / 2}, size}};
}

const Json& kinect_camera(const Json& calibration, std::string_view purpose) {
  for (const Json& camera : calibration.at("CalibrationInformation").at("Cameras")) {
    if (camera.at("Purpose").get<std::string>().ends_with(purpose)) {
      return camera;
    }
  }
  throw Malformed(fmt::format("its calibration has no {} camera", purpose));
}

/// The factory's parameters are shares of the sensor, counted from its corner.
Calibration kinect_calibration(const Json& camera, const KinectMode& mode) {
  const auto [cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, unused_x, unused_y, p2, p1] =
      camera.at("Intrinsics").at("ModelParameters").get<std::array<double, 14>>();
  const auto& [sensor, window] = mode;
  Calibration calibration{{fx * sensor.width, fy * sensor.height, cx * sensor.width - window.x - 0.5,
                           cy * sensor.height - window.y - 0.5},
                          window.size(),
                          Lens("", std::array{k1, k2, p1, p2, k3, k4, k5, k6})};
  if (!calibration.is_usable()) {
    throw Malformed("its calibration has no focal length");
  }
  return calibration;
}

Rig kinect_rig(const std::string& text, const Track* color, const Track* depth) try {
  const Json calibration = Json::parse(text.substr(0, text.find('\0')));
  Rig rig;
  if (depth != nullptr) {
    (color != nullptr ? rig.depth : rig.color) = kinect_calibration(
        kinect_camera(calibration, "Depth"), depth_mode(checked_size(depth->width, depth->height)));
  }
  if (color != nullptr) {
    const Json& camera = kinect_camera(calibration, "PhotoVideo");
    rig.color = kinect_calibration(camera, color_mode(checked_size(color->width, color->height)));
    rig.depth_to_color = column_major_transform(camera.at("Rt").at("Rotation").get<std::vector<double>>(),
                                                camera.at("Rt").at("Translation").get<std::vector<double>>());
    rig.depth_to_color.linear().transposeInPlace();  // It is written row by row.
  }
  return rig;
} catch (const Json::exception& error) {
  throw Malformed(fmt::format("its calibration is not an Azure Kinect's ({})", error.id));
}

Frame decode_kinect(const Track& track, bool is_depth, std::string_view bytes,
                    const std::filesystem::path& file) {
  Frame frame;
  if (is_depth) {
    if (bytes.size() != 2 * track.width * track.height) {
      throw Malformed(
          fmt::format("its depth has the codec {}, and not the recorder's own raw one", track.codec));
    }
    // The first recorder stored depth as it was in memory, under a colour codec's name.
    frame.depth = pixels_of({"mono16", track.width, track.height, bytes, 0,
                             track.codec == "YUY2" ? std::endian::little : std::endian::big});
  } else if (track.codec == "MJPG" || track.codec == "V_MJPEG") {
    frame.color = decode_image(file, bytes).colors();
  } else {
    frame.color = pixels_of(
        {track.codec == "BGRA" ? std::string_view("bgra8") : track.codec, track.width, track.height, bytes});
  }
  return frame;
}

LazyFrames kinect_lazy_frames(const RawStream& stream, const Track* found, bool is_depth) {
  if (found == nullptr) {
    return nullptr;
  }
  return [is_depth, track = *found, file = stream.path, warnings = stream.warnings,
          blocks = std::make_shared<MatroskaFile>(stream.path),
          input = std::make_shared<InputFile>(stream.path)]() -> std::optional<LazyFrame> {
    const auto block = blocks->next_block(track.number);
    if (blocks->is_damaged()) {
      throw Malformed("the file is damaged there");
    }
    if (block) {
      return LazyFrame{block->time_s, [=] {
                         return decode_kinect(track, is_depth, input->read(block->place, block->bytes), file);
                       }};
    }
    if (blocks->is_cut_off()) {
      warn_of_cut(*warnings, file);
    }
    return std::nullopt;
  };
}

}  // namespace

RawStream open_matroska(const std::filesystem::path& file, const RecordingOptions& options) {
  const MatroskaFile content(file);
  const auto calibration = content.attachments().find("calibration.json");
  const auto track_named = [&](const std::string& name) {
    return content.tracks().contains(name) ? &content.tracks().at(name) : nullptr;
  };
  const Track* const color = track_named("COLOR");
  const Track* const depth = options.with_depth || color == nullptr ? track_named("DEPTH") : nullptr;
  if (calibration == content.attachments().end() || (color == nullptr && depth == nullptr)) {
    return open_video(file, options);
  }
  RawStream stream{
      .path = file, .format = "Azure Kinect recording", .rig = kinect_rig(calibration->second, color, depth)};
  stream.lazy_frames =
      paired(kinect_lazy_frames(stream, color, false), kinect_lazy_frames(stream, depth, true), stream);

  LazyFrameQueue opening(kinect_lazy_frames(stream, depth != nullptr ? depth : color, depth != nullptr));
  if (const auto interval_s = opening.interval_s(); interval_s && content.duration_s() > 0) {
    const double frames = (content.duration_s() - opening.peek()->time_s) / *interval_s + 1;
    stream.count = static_cast<std::size_t>(std::clamp(std::round(frames), 1.0, 1e9));
  }
  return stream;
}

}  // namespace limber::recordings
