#pragma once

#include <opencv2/core/mat.hpp>
#include <string_view>

// Both throw Malformed unless the data fills the image.
namespace limber::recordings {

/// Run lengths and variable-length differences (Wilson, 2017), after the width and the height.
[[nodiscard]] cv::Mat1w decode_rvl(std::string_view bytes);

/// OpenNI's "16zP", or with a table of the values that occur, "16zT".
[[nodiscard]] cv::Mat1w decode_16z(std::string_view bytes, cv::Size size, bool has_table);

}  // namespace limber::recordings
