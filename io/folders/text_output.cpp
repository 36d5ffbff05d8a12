#include "io/folders/text_output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace limber::io {

TextOutput::TextOutput(std::filesystem::path file, std::string ending)
    : file_(std::move(file)),
      ending_(std::move(ending)),
      descriptor_(open(file_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) {
    fail();
  }
}

TextOutput::~TextOutput() {
  if (descriptor_ < 0) {
    return;
  }
  // The ending has been there before, so it needs no new room.
  if (committed_ > 0) {
    static_cast<void>(put(ending_, committed_));
  }
  [[maybe_unused]] const int status =
      ftruncate(descriptor_, static_cast<off_t>(committed_ > 0 ? committed_ + ending_.size() : 0));
  ::close(descriptor_);
}

void TextOutput::write(std::string_view text) {
  constexpr std::size_t most_waiting = std::size_t{16} << 20U;
  if (waiting_.size() > most_waiting) {
    flush();
  }
  waiting_ += text;
}

void TextOutput::flush() {
  const std::size_t size = waiting_.size();
  if (!put(waiting_.append(ending_), flushed_)) {
    fail();
  }
  flushed_ += size;
  waiting_.clear();
}

void TextOutput::close() {
  flush();
  if (::close(std::exchange(descriptor_, -1)) != 0) {
    fail();
  }
}

bool TextOutput::put(std::string_view bytes, std::size_t place) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(place));
    if (count < 0 && errno != EINTR) {
      return false;
    }
    const auto written = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    bytes.remove_prefix(written);
    place += written;
  }
  return true;
}

void TextOutput::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + file_.string());
}

}  // namespace limber::io
