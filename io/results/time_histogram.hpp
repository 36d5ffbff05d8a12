#pragma once

#include <cstddef>
#include <map>

namespace limber::io {

/// Quantiles of durations to within 0.1%, in memory that does not grow with their number.
class TimeHistogram {
 public:
  void add(double milliseconds);

  /// The least duration that `share` of all do not exceed, or 0 if there are none.
  [[nodiscard]] double quantile_ms(double share) const;

 private:
  std::map<long, std::size_t> bins_;
  std::size_t count_ = 0;
};

}  // namespace limber::io
