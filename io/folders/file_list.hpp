#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace limber::io {

/// Paths of files, counted from a folder.
using FileNames = std::set<std::string>;

/// The record, in a folder, of the files that limber wrote there. Each has its length and checksum, so a file
/// that someone has since changed or put in its place is no longer limber's.
class FileList {
 public:
  explicit FileList(std::filesystem::path file) : file_(std::move(file)) {}

  /// Those that are still as limber left them. Nothing if there is no list.
  [[nodiscard]] std::optional<FileNames> read() const;

  /// All that it lists, unchecked.
  [[nodiscard]] FileNames names() const;

  /// The line for a finished file, which lies in `folder` for now.
  [[nodiscard]] static std::string finished(const std::filesystem::path& folder, const std::string& name);
  /// The line for one that is still to be written, and so may hold anything.
  [[nodiscard]] static std::string unfinished(const std::string& name);

  void append(const std::string& lines) const;
  /// In one step, by way of a file in `draft`.
  void replace(const std::string& lines, const std::filesystem::path& draft) const;

 private:
  std::filesystem::path file_;
};

/// Whether `name` is a regular file within `folder`, with no link on the way to it.
[[nodiscard]] bool is_plain_file(const std::filesystem::path& folder, const std::string& name);

}  // namespace limber::io
