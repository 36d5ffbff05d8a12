#pragma once

#include <cstddef>
#include <string_view>

namespace limber::mesh_io {

enum class Encoding { text, little_endian, big_endian };

/// How one number is stored in a binary file.
struct ScalarType {
  enum class Kind { signed_integer, unsigned_integer, real };
  Kind kind;
  std::size_t size;
};

constexpr ScalarType int32{ScalarType::Kind::signed_integer, 4};
constexpr ScalarType uint32{ScalarType::Kind::unsigned_integer, 4};
constexpr ScalarType float32{ScalarType::Kind::real, 4};

/// The type that PLY, legacy VTK or VTU calls `name`.
ScalarType scalar_type(std::string_view name);

/// The number in `bytes`, which are as many as the type takes. A double holds every count and index that the
/// limits allow.
double decode_scalar(std::string_view bytes, ScalarType type, Encoding byte_order);

}  // namespace limber::mesh_io
