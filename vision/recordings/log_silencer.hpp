#pragma once

#include <mutex>

namespace limber::recordings {

/// While one exists, a library's log is at its `silent` level. A library has one level for the whole process,
/// so the first thread to come lowers it, and the last to leave puts it back.
template <auto get_level, auto set_level, auto silent>
class LogSilencer {
 public:
  LogSilencer() {
    const std::scoped_lock lock(turn);
    if (holders++ == 0) {
      earlier = get_level();
      set_level(silent);
    }
  }
  LogSilencer(const LogSilencer&) = delete;
  LogSilencer& operator=(const LogSilencer&) = delete;
  ~LogSilencer() {
    const std::scoped_lock lock(turn);
    if (--holders == 0) {
      set_level(earlier);
    }
  }

 private:
  static inline std::mutex turn;
  static inline int holders = 0;
  static inline auto earlier = silent;
};

}  // namespace limber::recordings
