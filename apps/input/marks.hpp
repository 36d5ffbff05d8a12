#pragma once

#include <limber/vision/frame.hpp>

#include "apps/track/settings.hpp"
#include "trackers/initialisation/marker.hpp"

namespace limber::apps {

/// The part of "u,v,w,h" that is in a frame. Throws InputError if next to none is.
[[nodiscard]] cv::Rect parse_box(const std::string& text, cv::Size size);

/// Warnings of marks that can be tracked, but are probably not what was meant.
[[nodiscard]] std::vector<std::string> doubts_about_marks(const TrackSettings& settings, const Frame& first);

/// That of the image on which users mark a frame.
[[nodiscard]] cv::Size drawn_size(const Frame& frame);

[[nodiscard]] tracking::Marker marker_for(const TrackSettings& settings, const Frame& frame);

/// As a first mask has them: one object alone is white.
[[nodiscard]] cv::Mat as_first_mask(const cv::Mat& labels);

/// The first mask from `--box` and `--click`, or from neither. Throws InputError for a mark that finds
/// nothing.
[[nodiscard]] cv::Mat marked_labels(const TrackSettings& settings, const Frame& first);

}  // namespace limber::apps
