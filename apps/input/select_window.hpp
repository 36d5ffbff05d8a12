#pragma once

#include <vector>

#include "apps/input/marks.hpp"

namespace limber::apps {

/// Shows `picture` in a window until the user has marked at least one object and pressed Enter. Throws
/// InputError if there is no screen, or if they close the window.
[[nodiscard]] std::vector<Mark> select_with_mouse(const cv::Mat3b& picture);

}  // namespace limber::apps
