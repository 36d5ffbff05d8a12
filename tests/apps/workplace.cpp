#include "tests/apps/workplace.hpp"

#include <iostream>
#include <opencv2/imgcodecs.hpp>

#include "apps/commands/commands.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(const std::string& text, char delimiter) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, delimiter);) {
    parts.push_back(part);
  }
  return parts;
}

}  // namespace

void Workplace::write_picture(const std::string& name, const cv::Mat& picture) const {
  cv::imwrite(write(name, ""), picture);
}

Run Workplace::run(const std::vector<std::string>& arguments) const {
  const fs::path earlier_folder = fs::current_path();
  fs::current_path(path());
  std::ostringstream messages;
  std::streambuf* const terminal = std::cerr.rdbuf(messages.rdbuf());
  std::ostringstream output;
  std::streambuf* const pipe = std::cout.rdbuf(output.rdbuf());
  const int status = apps::run_command_line(arguments);
  std::cerr.rdbuf(terminal);
  std::cout.rdbuf(pipe);
  fs::current_path(earlier_folder);
  return {status, messages.str(), output.str()};
}

std::vector<Workplace::Row> Workplace::table(const std::string& name) const {
  const std::vector<std::string> lines = split(read(name), '\n');
  const std::vector<std::string> header = split(lines.at(0), ',');
  std::vector<Row> rows(lines.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> cells = split(lines[row + 1], ',');
    for (std::size_t column = 0; column < cells.size(); ++column) {
      rows[row][header.at(column)] = cells[column];
    }
  }
  return rows;
}

std::map<std::string, std::string> Workplace::snapshot(const std::string& folder) const {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path() / folder)) {
    files[entry.path().lexically_relative(path() / folder)] =
        entry.is_regular_file() ? read(entry.path()) : "";
  }
  return files;
}

}  // namespace limber::test
