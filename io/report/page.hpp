#pragma once

#include <string_view>

namespace limber::io {

/// The files under page/ as one HTML text, which embed_page.cmake puts together at build time.
[[nodiscard]] std::string_view report_page();

}  // namespace limber::io
