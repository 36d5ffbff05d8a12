#include "tests/apps/rope_scene.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limber/vision/recording.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/commands/commands.hpp"

namespace limber::test {
namespace {

namespace fs = std::filesystem;

const cv::Size size(240, 180);

std::vector<std::string> split(const std::string& text, char delimiter) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, delimiter);) {
    parts.push_back(part);
  }
  return parts;
}

}  // namespace

RopeScene::RopeScene() {
  RecordingWriter writer(path() / "recording");
  for (int index = 0; index < frames; ++index) {
    Frame frame;
    frame.camera = {.fx = 300, .fy = 300, .cx = 119.5, .cy = 89.5};
    frame.color = cv::Mat(size, CV_8UC3, cv::Scalar(150, 160, 170));
    frame.color.setTo(cv::Scalar(30, 40, 200), mask(index, 1, 0));
    frame.color.setTo(cv::Scalar(200, 60, 20), mask(index, 0, 1));
    frame.depth = cv::Mat(size, CV_16U, cv::Scalar(600));
    frame.depth.setTo(588, mask(index, 1, 1));
    writer.write(frame);
  }
  write_picture("mask.png", mask(0, 255, 0));
}

Eigen::Vector2d RopeScene::pixel(int rope, double along, int frame) {
  return {30 + 180 * along, 45 + 75 * rope + 12 * std::sin(6 * along) + 2 * frame};
}

cv::Mat RopeScene::mask(int frame, int upper, int lower) {
  cv::Mat labels = cv::Mat::zeros(size, CV_8U);
  for (int rope = 0; rope < 2; ++rope) {
    for (int step = 0; step <= 180; ++step) {
      const Eigen::Vector2d at = pixel(rope, step / 180.0, frame);
      cv::circle(labels, {cvRound(at.x()), cvRound(at.y())}, 3, rope == 0 ? upper : lower, cv::FILLED);
    }
  }
  return labels;
}

void RopeScene::write_picture(const std::string& name, const cv::Mat& picture) const {
  cv::imwrite(write(name, ""), picture);
}

Run RopeScene::track(std::vector<std::string> flags) const {
  for (const auto& [flag, value] : Row{{"--object", "rope"}, {"--mask", "mask.png"}, {"--out", "out"}}) {
    if (std::ranges::count(flags, flag) == 0) {
      flags.insert(flags.end(), {flag, value});
    }
  }
  flags.insert(flags.begin(), {"track", "recording"});

  const fs::path earlier_folder = fs::current_path();
  fs::current_path(path());
  std::ostringstream messages;
  std::streambuf* const terminal = std::cerr.rdbuf(messages.rdbuf());
  const int status = apps::run_command_line(flags);
  std::cerr.rdbuf(terminal);
  fs::current_path(earlier_folder);
  return {status, messages.str()};
}

std::vector<RopeScene::Row> RopeScene::table(const std::string& name) const {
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

std::map<std::string, std::string> RopeScene::snapshot(const std::string& folder) const {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path() / folder)) {
    files[entry.path().lexically_relative(path() / folder)] =
        entry.is_regular_file() ? read(entry.path()) : "";
  }
  return files;
}

}  // namespace limber::test
