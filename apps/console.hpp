#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "io/stopwatch.hpp"

namespace limber::apps {

// All of these go to stderr, and end the line.
void print_note(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

/// Such as "[######--------] 45/150 frames, 88.2 frames/s, 0:01 left".
[[nodiscard]] std::string describe_progress(std::size_t done, std::optional<std::size_t> total,
                                            double elapsed_s);

/// A bar on a terminal, which it clears when it ends; elsewhere a plain line every ten seconds.
class ProgressBar {
 public:
  explicit ProgressBar(std::optional<std::size_t> total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void advance();

 private:
  std::optional<std::size_t> total_;
  std::size_t done_ = 0;
  bool on_terminal_;
  io::Stopwatch since_start_;
  io::Stopwatch since_shown_;
};

}  // namespace limber::apps
