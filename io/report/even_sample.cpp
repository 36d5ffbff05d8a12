#include "io/report/even_sample.hpp"

#include <algorithm>
#include <utility>

namespace limber::io {

EvenSample::EvenSample(std::optional<std::size_t> expected_items, Limits limits)
    : limits_(limits),
      stride_(std::max<std::size_t>(1, (expected_items.value_or(0) + limits.items - 1) / limits.items)) {}

void EvenSample::add(std::string item) {
  bytes_ += item.size();
  items_.push_back(std::move(item));
  if (items_.size() > 1 && (items_.size() > limits_.items || bytes_ > limits_.bytes)) {
    drop_every_other();
  }
}

void EvenSample::drop_every_other() {
  std::vector<std::string> kept;
  bytes_ = 0;
  for (std::size_t i = 0; i < items_.size(); i += 2) {
    bytes_ += items_[i].size();
    kept.push_back(std::move(items_[i]));
  }
  items_ = std::move(kept);
  stride_ *= 2;
}

}  // namespace limber::io
