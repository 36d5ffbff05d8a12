#pragma once

#include <filesystem>
#include <functional>
#include <limber/trackers/segment.hpp>
#include <limber/vision/frame.hpp>
#include <map>

namespace limber::io {

/// One image, or those of a stack.
struct Slices {
  std::vector<cv::Mat> images;
  std::map<std::size_t, std::filesystem::path> files{};  ///< Of a stack that has one for each slice.
  std::optional<double> spacing_px{};                    ///< If the stack states it.
  std::optional<Undistortion> undistortion{};
  std::optional<double> pixel_size_m{};

  /// A start is given on the image as it is stored, whose pixels need not be square.
  [[nodiscard]] SegmentStart placed(SegmentStart start) const;
};

// Both throw InputError.
[[nodiscard]] Slices read_slices(const std::filesystem::path& path, const std::filesystem::path& not_a_slice,
                                 const std::function<void(std::string_view)>& warn,
                                 std::optional<int> channel = {});
[[nodiscard]] std::vector<cv::Mat> read_slice_masks(const std::filesystem::path& path,
                                                    const std::function<void(std::string_view)>& warn);

/// The paths that are not empty, and the images in those that are folders.
[[nodiscard]] std::vector<std::filesystem::path> with_images(const std::vector<std::filesystem::path>& given);

}  // namespace limber::io
