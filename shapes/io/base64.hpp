#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace limber::mesh_io {

std::string encode_base64(std::string_view bytes);

}  // namespace limber::mesh_io
