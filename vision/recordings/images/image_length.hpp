#pragma once

#include <string_view>

namespace limber {

/// Whether a BMP, PNM or WebP file ends before its header says. OpenCV would print that as well as fail.
[[nodiscard]] bool is_cut_short(std::string_view picture);

}  // namespace limber
