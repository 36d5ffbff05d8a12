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

  /// Puts the draft in the place of the earlier result.
  void publish();

 private:
  void protect_other_files() const;

  DraftFolder folder_;
  bool has_earlier_result_;
  std::vector<std::string_view> parts_;
};

}  // namespace limber::apps
