#include "io/results/time_histogram.hpp"

#include <algorithm>
#include <cmath>

namespace limber::io {
namespace {

constexpr double relative_bin_width = 0.002;
constexpr double shortest_ms = 1e-6;

}  // namespace

void TimeHistogram::add(double milliseconds) {
  ++bins_[std::lround(std::log(std::max(shortest_ms, milliseconds)) / relative_bin_width)];
  ++count_;
}

double TimeHistogram::quantile_ms(double share) const {
  std::size_t so_far = 0;
  for (const auto& [bin, count] : bins_) {
    so_far += count;
    if (static_cast<double>(so_far) >= share * static_cast<double>(count_)) {
      return std::exp(static_cast<double>(bin) * relative_bin_width);
    }
  }
  return 0;
}

}  // namespace limber::io
