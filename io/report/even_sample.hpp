#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace limber::io {

/// Keeps every n-th item of a stream, the first included, and doubles n whenever they grow too many or too
/// large.
class EvenSample {
 public:
  struct Limits {
    std::size_t items;
    std::size_t bytes;
  };

  EvenSample(std::optional<std::size_t> expected_items, Limits limits);

  [[nodiscard]] bool wants(std::size_t index) const { return index % stride_ == 0; }

  /// Takes the item that was last wanted.
  void add(std::string item);

  [[nodiscard]] const std::vector<std::string>& items() const { return items_; }

 private:
  void drop_every_other();

  Limits limits_;
  std::size_t stride_;
  std::size_t bytes_ = 0;
  std::vector<std::string> items_;
};

}  // namespace limber::io
