#pragma once

#include "apps/track/settings.hpp"
#include "io/marking/marks.hpp"

namespace limber::apps {

/// From "u,v,w,h". Throws InputError for anything else.
[[nodiscard]] cv::Rect parse_box(const std::string& text);

/// Warnings of marks that can be tracked, but are probably not what was meant.
[[nodiscard]] std::vector<std::string> doubts_about_marks(const TrackSettings& settings, const Frame& first);

/// The first mask from `--box` and `--click`, or from neither. Throws InputError as `mark_objects` does.
[[nodiscard]] cv::Mat marked_labels(const TrackSettings& settings, const Frame& first,
                                    std::vector<std::string>& doubts);

/// The values of `flag`. Throws InputError if one is not four numbers.
[[nodiscard]] std::vector<io::MaterialLine> parse_lines(std::string_view flag,
                                                        const std::vector<std::string>& texts);

}  // namespace limber::apps
