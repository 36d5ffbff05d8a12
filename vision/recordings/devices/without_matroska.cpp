#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"

namespace limber::recordings {

/// Where there is no libmatroska, as on conda-forge. FFmpeg would play a Kinect's colour and drop its depth.
RawStream open_matroska(const std::filesystem::path& file, const RecordingOptions& options) {
  constexpr std::uint64_t header_bytes = 1U << 16U;
  if (InputFile(file).read_some(0, header_bytes).find("calibration.json") != std::string::npos) {
    reject(file,
           "is an Azure Kinect's recording, and this limber was built without libmatroska. Install that, "
           "and build limber again.");
  }
  return open_video(file, options);
}

}  // namespace limber::recordings
