#pragma once

#include <limber/vision/frame.hpp>

#include "apps/track/settings.hpp"

namespace limber::apps {

/// A box around an object, or with no size a click on it.
using Mark = cv::Rect;

/// The part of "u,v,w,h" that is in a frame. Throws InputError if next to none is.
[[nodiscard]] cv::Rect parse_box(const std::string& text, cv::Size size);

/// The object that `mark` points at, as 255. There may be none.
[[nodiscard]] cv::Mat1b object_of(const Mark& mark, const cv::Mat3b& picture);

/// The first mask from `--box`, `--click` or `--select`. Throws InputError for a mark that finds nothing.
[[nodiscard]] cv::Mat marked_labels(const TrackSettings& settings, const Frame& first);

}  // namespace limber::apps
