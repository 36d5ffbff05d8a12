#pragma once

#include <dirent.h>

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace limber::apps {

/// Holds `--out` for one run, and gives it an empty hidden folder there to write in. That goes when this
/// does.
class DraftFolder {
 public:
  /// Throws InputError if the folder cannot be written to, or if another run is writing there.
  explicit DraftFolder(std::filesystem::path folder);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  [[nodiscard]] std::filesystem::path draft() const { return folder_ / ".limber-draft"; }

  /// Throws InputError if one of `inputs` lies in the draft or in one of the `parts` that will be written.
  /// Only then does it clear the draft that a killed run may have left.
  void protect(const std::vector<std::filesystem::path>& inputs, std::span<const std::string_view> parts);

 private:
  std::filesystem::path folder_;
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, closedir};
  bool created_ = false;
  bool has_draft_ = false;
};

}  // namespace limber::apps
