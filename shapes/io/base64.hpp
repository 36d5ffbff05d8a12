#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace limber::mesh_io {

std::string encode_base64(std::string_view bytes);

/// Decodes up to `count` bytes from the front of `text`, passing over white space. The text may be several
/// padded runs one after another, as it is where VTK encodes a header apart from its data.
std::string decode_base64(std::string_view text, std::size_t count);

}  // namespace limber::mesh_io
