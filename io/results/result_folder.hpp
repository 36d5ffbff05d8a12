#pragma once

#include "io/folders/output_folder.hpp"

namespace limber::io {

/// The folder of a result. Whenever a run ends, the summary there does not call a part of a result complete.
class ResultFolder {
 public:
  /// `parts` are those beside the summary. Throws InputError as OutputFolder does.
  ResultFolder(std::filesystem::path folder, Parts parts, bool overwrite,
               std::vector<std::filesystem::path> inputs);

  [[nodiscard]] std::filesystem::path draft() const { return folder_.draft(); }
  [[nodiscard]] bool has_earlier_result() const { return folder_.has_earlier_output(); }
  void reserve(const Parts& parts) const { folder_.reserve(parts); }

  /// Marks the folder as an incomplete result, and returns it to be written in, so that what is finished
  /// outlives a run that is killed. If it holds an earlier result, the draft stands in for it.
  [[nodiscard]] std::filesystem::path open();
  /// Comes before each file that is written where `open` said.
  void announce(const std::vector<std::string>& names);
  /// Puts the draft, with this summary, in the place of the earlier result, or beside what was written in the
  /// open.
  void publish(std::string_view summary);
  /// Drops the draft, and leaves what was written in the open under this summary.
  void abandon(std::string_view summary);

 private:
  OutputFolder folder_;
  bool is_open_ = false;
};

/// The files that the summary of a result implies, if it is of limber 0.1.0, which kept no list of them. Not
/// all of them need be there.
[[nodiscard]] FileNames files_of_unlisted_result(const std::filesystem::path& folder);

}  // namespace limber::io
