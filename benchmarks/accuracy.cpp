// Tracks recordings with known truth, and fails if one is less accurate than a table allows.

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <opencv2/core.hpp>
#include <span>
#include <sstream>

#include "benchmarks/sequence.hpp"
#include "core/numbers.hpp"

namespace limber::benchmarks {
namespace {

struct Score {
  Mean error;   ///< In mm, or in pixels where the truth has no depth. Without points, 1 - J.
  Mean within;  ///< The share of the errors that are at most twice their uncertainty.
};

Score score_of(const Sequence& sequence) {
  const auto& [first, first_mask, first_points] = sequence.labelled_frames.front();
  const bool is_in_space = !first_points.row(2).isZero();
  TrackerOptions options = sequence.options;
  for (const auto& point : first_points.colwise()) {
    options.points.push_back(is_in_space ? Query(Eigen::Vector3d(point))
                                         : Query(Eigen::Vector2d(point.head<2>())));
  }
  Tracker tracker(first, first_mask, options);
  Score score;
  for (const auto& [frame, mask, points] : std::span(sequence.labelled_frames).subspan(1)) {
    const Result& result = tracker.track(frame);
    for (int id = 0; id < points.cols(); ++id) {
      const TrackedPoint& point = result.points.at(id);
      const double error = is_in_space ? (point.position - points.col(id)).norm()
                                       : (point.pixel - points.col(id).head<2>()).norm();
      score.error.add(is_in_space ? 1000 * error : error);
      if (is_in_space) {
        score.within.add(static_cast<int>(error <= 2 * point.uncertainty));
      }
    }
    if (first_points.cols() == 0 && !mask.empty()) {
      const cv::Mat1b found = result.mask.whole();
      score.error.add(1 - 1.0 * cv::countNonZero(found & mask) / std::max(cv::countNonZero(found | mask), 1));
    }
  }
  return score;
}

std::map<std::string, double> limits_in(const std::filesystem::path& file) {
  std::map<std::string, double> limits;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    if (double limit = 0; words >> name >> limit && !name.starts_with('#')) {
      limits[name] = limit;
    }
  }
  return limits;
}

/// Passes over the recordings that the table does not name.
bool are_accurate(const std::map<std::string, double>& limits, std::span<char*> folders) {
  int checked = 0;
  int failed = 0;
  for (const std::filesystem::path folder : folders) {
    if (const auto limit = limits.find(folder.filename()); limit != limits.end()) {
      const auto [error, within] = score_of(read_sequence(folder));
      const bool is_good = !error.empty() && error.value() <= limit->second;
      fmt::print("{:18} {:8.3f}, at most {:6.3f}{}{}\n", limit->first, error.value(), limit->second,
                 !within.empty()
                     ? fmt::format("; {:.0f}% within twice their uncertainty", 100 * within.value())
                     : "",
                 is_good ? "" : "  TOO HIGH");
      std::fflush(stdout);
      ++checked;
      failed += static_cast<int>(!is_good);
    }
  }
  fmt::print("{} of the table's {} recordings were checked, and {} failed.\n", checked, limits.size(),
             failed);
  return checked > 0 && failed == 0;
}

}  // namespace
}  // namespace limber::benchmarks

int main(int count, char** arguments) try {
  if (count < 3) {
    std::fputs("Usage: measure-accuracy TABLE FOLDER...\n", stderr);
    return 2;
  }
  const std::span all(arguments, count);
  return limber::benchmarks::are_accurate(limber::benchmarks::limits_in(all[1]), all.subspan(2)) ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
