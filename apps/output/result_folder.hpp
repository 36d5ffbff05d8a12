#pragma once

#include "apps/output/draft_folder.hpp"

namespace limber::apps {

/// Guards `--out`. A run writes into a hidden draft folder, and what was there stays as it was until
/// `publish`. Only files that limber wrote are ever removed.
class ResultFolder {
 public:
  /// Throws InputError if a result would replace one of `inputs`, a file that limber did not write, or,
  /// without `overwrite`, an earlier result; also if another run is writing there.
  ResultFolder(std::filesystem::path folder, bool overwrite, const std::vector<std::filesystem::path>& inputs,
               bool is_plan = false);

  [[nodiscard]] std::filesystem::path draft() const { return folder_.draft(); }
  [[nodiscard]] bool has_earlier_result() const { return has_earlier_result_; }

  /// Marks the folder as an incomplete result, and returns it to be written in, so that what is finished
  /// outlives a run that is killed. If it holds an earlier result, the draft stands in for it.
  [[nodiscard]] std::filesystem::path open();

  /// Puts the draft in the place of the earlier result, or beside what was written in the open.
  void publish();

  /// Drops the draft, and leaves what was written in the open under this summary.
  void abandon(std::string_view summary);

 private:
  void protect_other_files() const;
  void put_summary(const std::filesystem::path& folder, std::string_view text) const;

  DraftFolder folder_;
  bool has_earlier_result_;
  bool is_open_ = false;
  std::vector<std::string_view> parts_;
};

}  // namespace limber::apps
