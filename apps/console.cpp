#include "apps/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <iostream>

namespace limber::apps {
namespace {

constexpr std::string_view clear_line = "\r\x1B[K";

}  // namespace

void print_note(std::string_view text) {
  std::cerr << text << '\n';
}

void print_warning(std::string_view text) {
  print_note(fmt::format("limber: warning: {}", text));
}

void print_error(std::string_view text) {
  print_note(fmt::format("limber: {}", text));
}

std::string describe_progress(std::size_t done, std::optional<std::size_t> total, double elapsed_s) {
  const double rate = static_cast<double>(done) / elapsed_s;
  if (!total || done > *total || done == 0) {
    return fmt::format("{} frames, {:.1f} frames/s", done, rate);
  }
  constexpr std::size_t bar_width = 24;
  const long left_s = std::lround(std::ceil(static_cast<double>(*total - done) / rate));
  return fmt::format("[{:-<{}}] {}/{} frames, {:.1f} frames/s, {}:{:02} left",
                     std::string(bar_width * done / *total, '#'), bar_width, done, *total, rate, left_s / 60,
                     left_s % 60);
}

ProgressBar::ProgressBar(std::optional<std::size_t> total)
    : total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) {
    std::cerr << clear_line;
  }
}

void ProgressBar::advance() {
  ++done_;
  if (since_shown_.seconds() < (on_terminal_ ? 0.1 : 10)) {
    return;
  }
  since_shown_ = {};
  const std::string line = describe_progress(done_, total_, since_start_.seconds());
  if (on_terminal_) {
    std::cerr << clear_line << line;
  } else {
    print_note(line);
  }
}

}  // namespace limber::apps
