#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

namespace limber::apps {

/// A file written piece by piece. Throws std::system_error as soon as a piece cannot be written.
class TextOutput {
 public:
  explicit TextOutput(std::filesystem::path file);

  void write(std::string_view text);

  /// Only this tells whether the last pieces reached the disk.
  void close();

 private:
  void check() const;

  std::filesystem::path file_;
  std::ofstream stream_;
};

}  // namespace limber::apps
