#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace limber {

/// Calls `work` with each number below `count`, on at most `threads` threads. The caller's own thread is one
/// of them, and calls `between`, if there is one, after each of its turns. Either may throw to stop the rest.
inline void for_each_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work,
                                 const std::function<void()>& between) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](bool is_callers_thread) {
    try {
      for (std::size_t place = next++; place < count; place = next++) {
        work(place);
        if (is_callers_thread && between) {
          between();
        }
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others(
      std::max(std::min<std::ptrdiff_t>(threads, count) - 1, std::ptrdiff_t{0}));
  std::ranges::generate(others, [&] { return std::async(std::launch::async, take_turns, false); });
  take_turns(true);
  std::ranges::for_each(others, &std::future<void>::get);
}

}  // namespace limber
