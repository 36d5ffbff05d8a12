#pragma once

#include "vision/recordings/raw_stream.hpp"
#include "vision/recordings/ros/topics.hpp"

namespace limber::recordings::ros {

using Decode = std::function<Frame(const Message&)>;

/// A camera among topics, and how to read its messages.
struct BagCamera {
  ImageTopics topics;
  RawStream stream;  ///< With its calibration, and no frames.
  Decode color{};
  Decode depth{};
};

[[nodiscard]] BagCamera camera_in(Bag& bag, const std::filesystem::path& path,
                                  const RecordingOptions& options);

/// The steps of the first few stamps, and of the times at which they were recorded.
[[nodiscard]] std::vector<std::pair<double, double>> first_steps_s(Bag& bag, const ImageTopic& topic);

}  // namespace limber::recordings::ros
