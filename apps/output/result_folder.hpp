#pragma once

#include <dirent.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace limber::apps {

/// Guards `--out`. A run writes into a hidden draft folder, and what was there stays as it was until
/// `publish`. Only files that limber wrote are ever removed.
class ResultFolder {
 public:
  /// Throws InputError if a result would replace one of `inputs`, a file that limber did not write, or,
  /// without `overwrite`, an earlier result; also if another run is writing there.
  ResultFolder(std::filesystem::path folder, bool overwrite,
               const std::vector<std::filesystem::path>& inputs);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder(ResultFolder&&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ResultFolder& operator=(ResultFolder&&) = delete;
  ~ResultFolder();

  [[nodiscard]] std::filesystem::path draft() const { return folder_ / ".limber-draft"; }
  [[nodiscard]] bool has_earlier_result() const { return has_earlier_result_; }

  /// Puts the draft in the place of the earlier result.
  void publish();

 private:
  void create_and_lock();
  void protect_inputs(const std::vector<std::filesystem::path>& inputs) const;
  void protect_other_files() const;

  std::filesystem::path folder_;
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, closedir};
  bool created_ = false;
  bool has_earlier_result_ = false;
};

}  // namespace limber::apps
