#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "shapes/io/scalars.hpp"

namespace limber::mesh_io {

/// How a VTU file stores its binary arrays. Each starts with a header of sizes.
struct VtuBinaryLayout {
  Encoding byte_order = Encoding::little_endian;
  ScalarType header_type = uint32;
  bool compressed = false;
};

/// The text or bytes from where an array starts. They may go on past its end.
struct StoredArray {
  std::string_view bytes;
  bool base64 = true;
};

/// The content of an array, which must be `size` bytes long.
std::string unpack_vtu_array(const StoredArray& stored, const VtuBinaryLayout& layout, std::size_t size);

}  // namespace limber::mesh_io
