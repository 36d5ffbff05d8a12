#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace limber::io {

/// A file that grows by whole parts, such as frames, and is well formed after each. One that is not closed
/// goes back to the last `commit`. Throws std::system_error if it cannot be written.
class TextOutput {
 public:
  /// `ending` follows whatever has been written, as a closing bracket does.
  explicit TextOutput(std::filesystem::path file, std::string ending = {});
  TextOutput(const TextOutput&) = delete;
  TextOutput& operator=(const TextOutput&) = delete;
  ~TextOutput();

  void write(std::string_view text);

  /// Hands all to the system, after which a kill loses none of it.
  void flush();

  /// What has been flushed is here to stay.
  void commit() { committed_ = flushed_; }

  /// Only this tells whether the last pieces reached the disk.
  void close();

 private:
  [[nodiscard]] bool put(std::string_view bytes, std::size_t place) const;
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  std::string ending_;
  int descriptor_;
  std::string waiting_;
  std::size_t flushed_ = 0;  ///< In bytes, without the ending.
  std::size_t committed_ = 0;
};

}  // namespace limber::io
