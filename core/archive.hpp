#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limber/error.hpp>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace limber {

/// A block of numbers of one type.
struct NumberBlock {
  char kind = 'u';         ///< 'f', 'i' or 'u': floating, signed or unsigned.
  std::uint8_t width = 1;  ///< Of a number, in bytes.
  std::array<int, 3> shape{0, 0, 1};
  std::string bytes{};

  template <typename Number>
  [[nodiscard]] static NumberBlock of(const void* numbers, std::array<int, 3> shape) {
    NumberBlock block{kind_of<Number>, sizeof(Number), shape};
    const auto* const first = static_cast<const char*>(numbers);
    block.bytes.assign(first, first + sizeof(Number) * shape[0] * shape[1] * shape[2]);
    return block;
  }

  /// Whether it is a table of such numbers.
  template <typename Number>
  [[nodiscard]] bool holds() const {
    return kind == kind_of<Number> && width == sizeof(Number) && shape[2] == 1;
  }

  [[nodiscard]] bool is_like(const NumberBlock& other) const {
    return kind == other.kind && width == other.width && shape == other.shape;
  }

  [[nodiscard]] bool is_finite() const {
    return kind != 'f' || (width == sizeof(float) ? all_finite<float>() : all_finite<double>());
  }

  void copy_to(void* numbers) const { std::copy(bytes.begin(), bytes.end(), static_cast<char*>(numbers)); }

 private:
  template <typename Number>
  static constexpr char kind_of = std::is_floating_point_v<Number> ? 'f'
                                  : std::is_signed_v<Number>       ? 'i'
                                                                   : 'u';

  template <typename Number>
  [[nodiscard]] bool all_finite() const {
    Number number = 0;
    for (std::size_t at = 0; at + sizeof(Number) <= bytes.size() && std::isfinite(number);
         at += sizeof(Number)) {
      std::memcpy(&number, &bytes[at], sizeof(Number));
    }
    return std::isfinite(number);
  }
};

/// The type of the numbers in a value, or in a fixed vector of Eigen's, OpenCV's or the standard library's.
template <typename Value>
auto number_in() {
  if constexpr (std::is_arithmetic_v<Value>) {
    return Value();
  } else if constexpr (requires { typename Value::Scalar; }) {
    return typename Value::Scalar();
  } else {
    return number_in<typename Value::value_type>();
  }
}

template <typename Value>
using NumberIn = decltype(number_in<Value>());

template <typename Value>
constexpr int numbers_in = sizeof(Value) / sizeof(NumberIn<Value>);

/// Turns a value into a block and back. `unpack` returns false if the block can be no such value. This one
/// serves values that are a fixed count of numbers.
template <typename Value>
struct Packing {
  static_assert(std::is_trivially_destructible_v<Value>);

  static NumberBlock pack(const Value& value) {
    return NumberBlock::of<NumberIn<Value>>(&value, {1, numbers_in<Value>, 1});
  }
  static bool unpack(const NumberBlock& block, Value& value) {
    const bool fits =
        block.holds<NumberIn<Value>>() && block.shape[0] == 1 && block.shape[1] == numbers_in<Value>;
    if (fits) {
      block.copy_to(&value);
    }
    return fits;
  }
};

template <>
struct Packing<bool> {
  static NumberBlock pack(bool value) { return NumberBlock::of<bool>(&value, {1, 1, 1}); }
  static bool unpack(const NumberBlock& block, bool& value) {
    value = block.bytes == pack(true).bytes;
    return block.is_like(pack(true));
  }
};

template <typename Item>
struct Packing<std::vector<Item>> {
  static NumberBlock pack(const std::vector<Item>& items) {
    return NumberBlock::of<NumberIn<Item>>(items.data(),
                                           {static_cast<int>(items.size()), numbers_in<Item>, 1});
  }
  static bool unpack(const NumberBlock& block, std::vector<Item>& items) {
    const bool fits = block.holds<NumberIn<Item>>() && block.shape[1] == numbers_in<Item>;
    if (fits) {
      items.resize(block.shape[0]);
      block.copy_to(items.data());
    }
    return fits;
  }
};

/// Text and flags are bytes.
template <typename List>
struct BytePacking {
  using Bytes = std::vector<std::uint8_t>;

  static NumberBlock pack(const List& list) { return Packing<Bytes>::pack(Bytes(list.begin(), list.end())); }
  static bool unpack(const NumberBlock& block, List& list) {
    Bytes bytes;
    const bool fits = Packing<Bytes>::unpack(block, bytes);
    list.assign(bytes.begin(), bytes.end());
    return fits;
  }
};

template <>
struct Packing<std::string> : BytePacking<std::string> {};

template <>
struct Packing<std::vector<bool>> : BytePacking<std::vector<bool>> {};

/// Each column becomes a row.
template <typename Matrix>
requires(Matrix::SizeAtCompileTime == Eigen::Dynamic) struct Packing<Matrix> {
  static NumberBlock pack(const Matrix& matrix) {
    return NumberBlock::of<NumberIn<Matrix>>(
        matrix.data(), {static_cast<int>(matrix.cols()), static_cast<int>(matrix.rows()), 1});
  }
  static bool unpack(const NumberBlock& block, Matrix& matrix) {
    const auto allows = [](int fixed, int count) { return fixed == Eigen::Dynamic || fixed == count; };
    const bool fits = block.holds<NumberIn<Matrix>>() && allows(Matrix::ColsAtCompileTime, block.shape[0]) &&
                      allows(Matrix::RowsAtCompileTime, block.shape[1]);
    if (fits) {
      matrix.resize(block.shape[1], block.shape[0]);
      block.copy_to(matrix.data());
    }
    return fits;
  }
};

using NamedBlocks = std::map<std::string, NumberBlock>;

/// A place in a saved state, which is being either written or read. One function thus does both for a class,
/// and changes it only if the archive `is_read`. Reading throws InputError.
///
/// States outlive releases. So a name, once released, keeps its meaning, and what is added later is a `hint`.
class Archive {
 public:
  [[nodiscard]] static Archive writing(NamedBlocks& blocks) { return {blocks, false}; }
  [[nodiscard]] static Archive reading(NamedBlocks& blocks) { return {blocks, true}; }

  [[nodiscard]] bool is_read() const { return is_read_; }

  [[nodiscard]] Archive operator/(std::string_view part) const {
    Archive inner = *this;
    inner.path_.append(part) += '/';
    return inner;
  }
  [[nodiscard]] Archive operator/(std::size_t place) const { return *this / std::to_string(place); }

  /// The same place, for what a user gave: its numbers need not be finite, and are checked where they are
  /// used.
  [[nodiscard]] Archive as_given() const {
    Archive lenient = *this;
    lenient.wants_finite_ = false;
    return lenient;
  }

  /// Something that every state has.
  template <typename Value>
  void serialise(std::string_view name, Value& value) const {
    if (is_read_) {
      const NumberBlock* const block = find(name);
      require(block != nullptr && Packing<Value>::unpack(*block, value), name);
    } else if (!blocks_->emplace(path_of(name), Packing<Value>::pack(value)).second) {
      throw std::logic_error("two values are saved as \"" + path_of(name) + '"');
    }
  }

  template <typename Value>
  void serialise(std::string_view name, std::optional<Value>& value) const {
    if (is_read_) {
      blocks_->contains(path_of(name)) ? static_cast<void>(value.emplace()) : value.reset();
    }
    if (value) {
      serialise(name, *value);
    }
  }

  /// Something that can be learned again. It is read only if it is there, with the size that `value` has.
  template <typename Value>
  void hint(std::string_view name, Value& value) const {
    if (!is_read_ || (find(name) != nullptr && find(name)->is_like(Packing<Value>::pack(value)))) {
      serialise(name, value);
    }
  }

  /// Keeps the matrix, or when reading leaves it alone and tells whether the saved one is the same.
  template <typename Matrix>
  [[nodiscard]] bool agrees(std::string_view name, const Matrix& matrix) const {
    constexpr double rounding = 1e-9;
    Matrix saved = matrix;
    serialise(name, saved);
    return saved.size() == matrix.size() && saved.isApprox(matrix, rounding);
  }

  /// Keeps a fact about the state's own layout, and returns it as saved.
  template <typename Value>
  [[nodiscard]] Value kept(std::string_view name, Value value) const {
    serialise(name, value);
    return value;
  }

  /// An enumerator or the like, as one of `count`.
  template <typename Choice>
  void choice(std::string_view name, Choice& value, int count) const {
    const int number = kept(name, static_cast<int>(value));
    require(number >= 0 && number < count, name);
    if (is_read_) {
      value = static_cast<Choice>(number);
    }
  }

  /// The length of a list whose items each keep something.
  [[nodiscard]] std::size_t count(std::size_t length) const {
    const auto saved = static_cast<std::size_t>(kept("count", static_cast<int>(length)));
    require(!is_read_ || saved <= blocks_->size(), "count");
    return saved;
  }

  /// Calls `keep_item(archive, item)` for each.
  template <typename Item, typename Keep>
  void list(std::string_view name, std::vector<Item>& items, Keep keep_item) const {
    const Archive all = *this / name;
    items.resize(all.count(items.size()));
    for (std::size_t place = 0; place < items.size(); ++place) {
      keep_item(all / place, items[place]);
    }
  }

  /// One member of each item of a long list, as one block.
  template <typename Item, typename Value>
  void column(std::string_view name, std::vector<Item>& items, Value Item::*member) const {
    std::vector<Value> values(items.size());
    for (std::size_t place = 0; place < items.size(); ++place) {
      values[place] = items[place].*member;
    }
    serialise(name, values);
    items.resize(values.size());
    for (std::size_t place = 0; is_read_ && place < items.size(); ++place) {
      items[place].*member = values[place];
    }
  }

  void require(bool is_sound, std::string_view name) const {
    if (is_read_ && !is_sound) {
      throw InputError("the saved state has no usable \"" + path_of(name) +
                       "\": resume from another copy, or start a new tracker");
    }
  }

 private:
  Archive(NamedBlocks& blocks, bool is_read) : blocks_(&blocks), is_read_(is_read) {}

  [[nodiscard]] std::string path_of(std::string_view name) const { return std::string(path_).append(name); }

  [[nodiscard]] const NumberBlock* find(std::string_view name) const {
    const auto found = blocks_->find(path_of(name));
    return found != blocks_->end() && (!wants_finite_ || found->second.is_finite()) ? &found->second
                                                                                    : nullptr;
  }

  NamedBlocks* blocks_;
  bool is_read_;
  bool wants_finite_ = true;
  std::string path_;
};

}  // namespace limber
