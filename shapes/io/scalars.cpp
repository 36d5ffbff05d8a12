#include "shapes/io/scalars.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include "shapes/io/checks.hpp"
#include "shapes/io/text.hpp"

namespace limber::mesh_io {
namespace {

using enum ScalarType::Kind;

struct NamedType {
  ScalarType type;
  std::array<std::string_view, 5> names;
};

constexpr auto named_types = std::to_array<NamedType>({
    {{signed_integer, 1}, {"int8", "char", "signed_char", "vtktypeint8"}},
    {{signed_integer, 2}, {"int16", "short", "vtktypeint16"}},
    {{signed_integer, 4}, {"int32", "int", "vtkidtype", "vtktypeint32"}},
    {{signed_integer, 8}, {"int64", "long", "vtktypeint64"}},
    {{unsigned_integer, 1}, {"uint8", "uchar", "unsigned_char", "vtktypeuint8"}},
    {{unsigned_integer, 2}, {"uint16", "ushort", "unsigned_short", "vtktypeuint16"}},
    {{unsigned_integer, 4}, {"uint32", "uint", "unsigned_int", "vtktypeuint32"}},
    {{unsigned_integer, 8}, {"uint64", "unsigned_long", "vtktypeuint64"}},
    {{real, 4}, {"float32", "float", "vtktypefloat32"}},
    {{real, 8}, {"float64", "double", "vtktypefloat64"}},
});

}  // namespace

ScalarType scalar_type(std::string_view name) {
  for (const NamedType& named : named_types) {
    for (const std::string_view known : named.names) {
      if (!known.empty() && same_word(name, known)) {
        return named.type;
      }
    }
  }
  reject(quote(name) + " is not a type of number");
}

double decode_scalar(std::string_view bytes, ScalarType type, Encoding byte_order) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < type.size; ++i) {
    const std::size_t place = byte_order == Encoding::big_endian ? type.size - 1 - i : i;
    bits |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << (8 * place);
  }
  if (type.kind == real) {
    return type.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                          : std::bit_cast<double>(bits);
  }
  if (type.kind == signed_integer) {
    const std::size_t spare_bits = 64 - 8 * type.size;
    return static_cast<double>(static_cast<std::int64_t>(bits << spare_bits) >> spare_bits);
  }
  return static_cast<double>(bits);
}

}  // namespace limber::mesh_io
