#pragma once

#include "apps/track/recorder.hpp"
#include "apps/track/settings.hpp"
#include "io/results/tracking_session.hpp"

namespace limber::apps {

class Viewer;

/// The sources that the command line names, with the object marked as it says.
class TrackInput final : public io::AnnotatedSource {
 public:
  explicit TrackInput(const TrackSettings& settings);

  /// Makes the first mask, with the window if it is to be selected. Until then a camera's image moves on.
  void mark(Viewer* viewer);

  /// From now on each frame is also kept for `--record`, the first included.
  void start_recording();
  void finish_recording();

  std::optional<Frame> next() override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

  /// The files and folders that the run reads, and so must not replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;

 private:
  TrackSettings settings_;
  std::vector<std::string> doubts_;
  std::optional<Recorder> recorder_;
};

/// Makes the tracker that the settings ask for, on an input that has been marked.
[[nodiscard]] io::TrackingSession start_session(const TrackInput& input, const TrackSettings& settings);

}  // namespace limber::apps
