#pragma once

#include <opencv2/core/matx.hpp>
#include <string>
#include <vector>

#include "vision/recordings/raw_stream.hpp"

namespace limber::recordings {

/// What ImageJ, OME or tifffile says of a stack in the description of its first page.
struct StackDescription {
  double channels = 1;
  double slices = 1;
  double times = 1;
  double positions = 1;  ///< Of the stage, or other series in one file.
  double stated_pages = 1;
  std::string order = "CZT";  ///< Of the pages, with the axis that changes fastest first.
  std::map<std::array<int, 3>, std::size_t>
      listed_pages{};        ///< By channel, slice and time, if each is listed.
  bool is_in_parts = false;  ///< Whether other files hold some of its pages.
  bool states_spacing = false;
  std::optional<double> interval_s{};
  std::vector<double> times_s{};  ///< Of each page, if they are given and rise.
  std::string unknown_time_unit{};
  Sampling sampling{};
};

/// `resolution` is that of the page's tags.
[[nodiscard]] StackDescription describe_stack(const std::string& description, cv::Vec2d resolution);

}  // namespace limber::recordings
