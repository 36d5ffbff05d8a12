#pragma once

#include <dirent.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "io/folders/file_list.hpp"

namespace limber::io {

/// What a command writes into a folder. Outputs of several kinds may share one.
struct OutputKind {
  std::string_view name;  ///< As in "an earlier result".
  /// Whether a file in one of its subfolders would pass for a frame of it.
  bool (*is_frame)(const std::filesystem::path&);
  /// The files of an output in format version 1, which came without a list.
  std::function<FileNames(const std::filesystem::path& folder)> unlisted_files{};
};

/// The names of the files and subfolders that a run writes. A subfolder's has no ending.
using Parts = std::vector<std::string_view>;

/// Holds a folder for one run. All that limber removes or replaces in a folder goes through it, and that is
/// only what an earlier run listed as its own. A run writes into a hidden draft, and what was there stays as
/// it was until `publish`.
class OutputFolder {
 public:
  /// Throws InputError as `reserve` does; also if the folder cannot be written to, if another run is writing
  /// there, or if it holds an earlier output and `overwrite` is not set.
  OutputFolder(std::filesystem::path folder, const OutputKind& kind, const Parts& parts, bool overwrite,
               std::vector<std::filesystem::path> inputs);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  /// It goes when this does. Hidden files in it are never published.
  [[nodiscard]] std::filesystem::path draft() const { return folder_ / ".limber-draft"; }
  [[nodiscard]] bool has_earlier_output() const { return has_earlier_output_; }

  /// Throws InputError if writing these would replace an input, or a file that is not limber's.
  void reserve(const Parts& parts) const;
  /// Lists files that are about to be written in the folder itself, so that they outlive a run that is
  /// killed.
  void announce(const std::vector<std::string>& names);
  /// Puts one whole file into the folder now.
  void put(std::string_view name, std::string_view content);
  /// Removes the earlier output and moves the draft's files into place, with `last` after all others.
  void publish(std::string_view last = {});

 private:
  void lock();
  void require_no_input(const std::filesystem::path& part) const;
  void require_replaceable(const std::string& name) const;

  std::filesystem::path folder_;
  OutputKind kind_;
  std::vector<std::filesystem::path> inputs_;
  FileList list_;
  FileList announced_;  ///< By this run. A live one would fill the memory with them.
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, closedir};
  FileNames earlier_;
  FileNames written_;  ///< By this run, outside the draft. Those announced join them at the end.
  bool has_earlier_output_ = false;
  bool created_ = false;
};

}  // namespace limber::io
