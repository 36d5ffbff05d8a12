#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace limber {

/// Between frames whose times do not tell.
inline constexpr double usual_step_s = 1.0 / 30;

template <typename T>
constexpr T square(T value) {
  return value * value;
}

inline int nearest_int(double value) {
  constexpr double far = 1e8;  // Keeps the conversion defined for a point projected far off the image.
  return static_cast<int>(std::floor(std::clamp(value, -far, far) + 0.5));
}

/// The value with `share` of the others below it, or 0 if there are none. Reorders `values`.
template <typename T>
T quantile(std::vector<T>& values, double share) {
  if (values.empty()) {
    return 0;
  }
  const auto chosen = values.begin() + nearest_int(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

/// Of the terms added so far; 0 if there are none.
class Mean {
 public:
  void add(double term) {
    sum_ += term;
    ++count_;
  }
  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] double value() const { return empty() ? 0 : sum_ / count_; }

 private:
  double sum_ = 0;
  int count_ = 0;
};

/// What a running mean keeps over a step, if it keeps `share` over a usual one. A longer step brings no more
/// evidence, and so forgets no more.
inline double remembered(double share, double step_s) {
  return std::pow(share, std::min(step_s / usual_step_s, 1.0));
}

/// The Cauchy weight: 1 for a residual much smaller than `scale`, and next to nothing for an outlier.
inline double robust_weight(double residual, double scale) {
  return 1 / (1 + square(residual / scale));
}

}  // namespace limber
