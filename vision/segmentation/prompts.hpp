#pragma once

#include <vector>

#include "vision/segmentation/appearance_maps.hpp"

namespace limber::vision {

/// How a person points at one object. All lies within the frame.
struct Prompt {
  cv::Rect box{};               ///< Round it, or empty.
  std::vector<cv::Point> on{};  ///< Without a box, there is at least one.
  std::vector<cv::Point> off{};
};

struct Guess {
  cv::Mat1b mask;  ///< 255 on the object. It is all 0 if nothing stands out.
  bool is_doubtful = false;
};

/// Of many regions that fit the prompt, the one with the strongest outline. Among them are `proposals`, of
/// which the first is preferred if there is depth or a box. It holds all that is clicked on and nothing that
/// is clicked off, or is empty.
[[nodiscard]] Guess object_of(const AppearanceMaps& maps, const Prompt& prompt,
                              const std::vector<cv::Mat1b>& proposals);

}  // namespace limber::vision
