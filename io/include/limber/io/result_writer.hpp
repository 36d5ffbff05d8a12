#pragma once

#include <filesystem>
#include <limber/trackers/tracker.hpp>

namespace limber::io {

/// A line on a patch: u and v of one end and then of the other, in the first image.
using MaterialLine = Eigen::Vector4d;

struct ResultOptions {
  bool overwrite = false;  ///< Whether to replace an earlier result. No other file is ever replaced.
  bool video = false;      ///< Whether to write overlay.mp4,
  bool mcap = false;       ///< and result.mcap.
  std::vector<std::string>
      point_ids{};  ///< One for each of `TrackerOptions::points`. The default is their places.
  // Of the frames' source, as `FrameSource` gives the last two.
  std::string source = "frames";
  double fps = 30;
  std::string time_source = "stamps";
  bool covariance = false;                    ///< Whether points.csv gets the covariance of each point.
  std::vector<MaterialLine> extensometers{};  ///< For extensometers.csv,
  std::vector<MaterialLine> line_cuts{};      ///< and for line_cuts.csv.
};

/// Writes the folder that `limber track` writes, with its report.html: see docs/files.md. Until `finish` the
/// result is marked as incomplete, and an earlier one stays.
class ResultWriter {
 public:
  explicit ResultWriter(std::filesystem::path folder, ResultOptions options = {});
  ResultWriter(ResultWriter&&) noexcept;
  ResultWriter& operator=(ResultWriter&&) noexcept;
  ~ResultWriter();

  /// Adds the tracker's results for `frame`, the latest that it was given. Frames whose `index` does not rise
  /// are numbered in turn. Throws InputError if the folder cannot be used without loss.
  void add(const Frame& frame, const SceneTracker& tracker);
  void add(const Frame& frame, const Tracker& tracker);

  /// Writes the report and the summary, which list the `warnings`. Throws InputError if no frame was added.
  void finish(std::vector<std::string> warnings = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limber::io
