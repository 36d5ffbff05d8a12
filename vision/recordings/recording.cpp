#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "vision/recordings/devices/matroska_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/layout.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/recording_source.hpp"
#include "vision/recordings/ros/bag.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Opener = RawStream (*)(const fs::path&, const RecordingOptions&);

/// FFmpeg prints what it finds wrong with a video, and OpenCV offers only this way to stop it. It is done
/// when the program starts, since no other thread may read the environment meanwhile. A user's own value
/// stays.
[[maybe_unused]] const int ffmpeg_is_quiet = setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);

/// Bytes that every file of a format has at a fixed place.
struct Signature {
  std::size_t place;
  std::string_view bytes;
  Opener open;
};

/// Videos are listed too, since FFmpeg would also play a text file, and fetch whatever a playlist names.
constexpr std::array<Signature, 16> signatures{{{0, "II*\0"sv, open_stack},
                                                {0, "MM\0*"sv, open_stack},
                                                {0, "II+\0"sv, open_stack},
                                                {0, "MM\0+"sv, open_stack},
                                                {0, "NI10", open_oni},
                                                {0, matroska_signature, open_matroska},
                                                {4, "ftyp", open_video},
                                                {4, "moov", open_video},
                                                {4, "mdat", open_video},
                                                {4, "wide", open_video},
                                                {8, "AVI ", open_video},
                                                {0, "\0\0\1\xBA"sv, open_video},  // MPEG
                                                {0, "\x47\x40"sv, open_video},    // MPEG transport stream
                                                {4, "\x47\x40"sv, open_video},    // the same from camcorders
                                                {0, "\x30\x26\xB2\x75", open_video},  // WMV
                                                {0, "GIF8", open_video}}};

[[noreturn]] void reject_recording(const fs::path& path, std::string_view cause) {
  reject(path,
         fmt::format("cannot be opened as a recording ({}). Name a film, a TIFF stack, a ROS bag, a file "
                     "of a RealSense, Kinect or OpenNI camera, or a folder of pictures or clouds.",
                     cause));
}

Opener opener_of(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    return ros::parts_in(path).empty() ? open_folder : open_ros;
  }
  if (error && path.filename().string().find_first_of("*?%[") != std::string::npos) {
    return open_pattern;
  }
  if (error || !fs::is_regular_file(path)) {
    reject_recording(path, error ? error.message() : "it is neither a file nor a folder");
  }
  std::string head(16, ' ');
  std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    reject_recording(path, "it may not be read");
  }
  stream.read(head.data(), static_cast<std::streamsize>(head.size()));
  if (ros::starts_like_bag(head)) {
    return open_ros;
  }
  for (const Signature& signature : signatures) {
    if (std::string_view(head).substr(signature.place).starts_with(signature.bytes)) {
      return signature.open;
    }
  }
  if (is_image_name(path.filename()) || is_cloud_name(path.filename())) {
    return open_pattern;
  }
  constexpr std::array vendors{".czi", ".dv", ".ims", ".lif", ".nd2", ".oib", ".oif", ".oir", ".vsi", ".zvi"};
  if (std::ranges::count(vendors, lower_case(path.extension().string())) > 0) {
    reject(path, fmt::format("is in a microscope maker's own format. Open it in Fiji and save it as TIFF, or "
                             "run Bio-Formats' `bfconvert {} {}.ome.tif`.",
                             path.filename().string(), path.stem().string()));
  }
  reject_recording(path, "it is a file of another kind");
}

}  // namespace

RawStream open_stream(const fs::path& path, const RecordingOptions& options) try {
  if (path.filename() == "metadata.yaml") {  // It stands for the ROS 2 bag that it lies in.
    return open_stream(fs::absolute(path).parent_path(), options);
  }
  const Opener open = opener_of(path);
  if (open != open_ros && !((options.color_topic + options.depth_topic + options.world).empty() &&
                            options.gripper_frames.empty())) {
    reject(path,
           "is not a bag, so it has no topics and no tf frames. Leave out --color-topic, --depth-topic, "
           "--gripper-frame and --world.");
  }
  return open(path, options);
} catch (const fs::filesystem_error& error) {
  reject_recording(path, error.code().message());
} catch (const Malformed& error) {
  reject(path, fmt::format("cannot be read: {}. Check that the program that made it can play it, and use a "
                           "sound copy.",
                           error.what()));
}

}  // namespace limber::recordings

namespace limber {

std::unique_ptr<FrameSource> open_recording(const std::filesystem::path& path,
                                            const RecordingOptions& options) {
  return std::make_unique<recordings::RecordingSource>(recordings::open_stream(path, options), options);
}

}  // namespace limber
