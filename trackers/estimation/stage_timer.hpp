#pragma once

#include <chrono>
#include <limber/trackers/result.hpp>
#include <vector>

namespace limber::tracking {

/// Notes how long each stage of a frame takes.
class StageTimer {
 public:
  void end(std::string_view stage) {
    const auto now = std::chrono::steady_clock::now();
    timer_.push_back({stage, std::chrono::duration<double, std::milli>(now - last_).count()});
    last_ = now;
  }

  [[nodiscard]] const std::vector<Measure>& all() const { return timer_; }

 private:
  std::vector<Measure> timer_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace limber::tracking
