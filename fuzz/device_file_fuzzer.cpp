#include "fuzz/fuzzing.hpp"
#include "vision/recordings/devices/matroska_file.hpp"
#include "vision/recordings/videos/video_index.hpp"

/// The recordings of OpenNI and of the Azure Kinect, and the times of videos. The rest of those is FFmpeg's.
void limber::fuzz::feed(std::string_view bytes) {
  const std::filesystem::path file = as_file(bytes, "input");
  (void)recordings::index_of_video(file);
  if (bytes.starts_with("NI10")) {
    play(file);
  } else if (bytes.starts_with(recordings::matroska_signature)) {
    const recordings::MatroskaFile content(file);
    if (content.attachments().contains("calibration.json") && content.tracks().contains("DEPTH")) {
      play(file);
    }
  }
}
