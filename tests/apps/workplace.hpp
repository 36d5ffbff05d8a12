#pragma once

#include <map>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "tests/scratch_folder.hpp"

namespace limber::test {

struct Run {
  int status = 0;
  std::string messages;
  std::string output;
};

/// A scratch folder in which to run the program.
class Workplace : public ScratchFolder {
 public:
  using Row = std::map<std::string, std::string>;

  void write_picture(const std::string& name, const cv::Mat& picture) const;

  Run run(const std::vector<std::string>& arguments) const;

  /// The rows of a CSV file that has no quotes.
  std::vector<Row> table(const std::string& name) const;

  /// Every file below `folder`, with its content.
  std::map<std::string, std::string> snapshot(const std::string& folder) const;
};

}  // namespace limber::test
