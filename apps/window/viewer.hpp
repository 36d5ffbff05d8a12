#pragma once

#include "apps/track/worker.hpp"
#include "apps/window/mask_editor.hpp"
#include "io/overlay/background_image.hpp"
#include "io/results/scene.hpp"
#include "io/stopwatch.hpp"

namespace limber::apps {

/// The window of `--show` and `--select`. Closing it asks the run to stop, as Ctrl-C does.
class Viewer {
 public:
  /// Throws InputError if there is no display.
  explicit Viewer(TrackSettings settings);

  /// Lets the user mark the objects in `frame`, and returns their labels. Until they begin, `newer` replaces
  /// the frame, if it is given. Throws InputError if they give up.
  [[nodiscard]] cv::Mat select(Frame& frame, const std::function<std::optional<Frame>()>& newer);

  /// Draws the frame on another thread, unless that is still busy. If the user has paused, it waits for them,
  /// and returns their corrected labels if they made any.
  [[nodiscard]] cv::Mat show(const io::Scene& scene, const io::SceneFrame& frame);

 private:
  [[nodiscard]] cv::Mat3b image_of(const Frame& frame, const std::vector<Result>& objects = {});
  [[nodiscard]] UserAction draw(const io::Scene& scene, const io::SceneFrame& frame);
  [[nodiscard]] UserAction edit(MaskEditor& editor, std::string_view hint, int patience_ms);
  [[nodiscard]] cv::Mat correct(const io::SceneFrame& frame);

  TrackSettings settings_;
  std::unique_ptr<Screen> window_ = open_screen();
  io::BackgroundImage background_;
  io::Stopwatch since_rated_;
  std::size_t rated_at_ = 0;
  double rate_ = 0;  ///< Frames tracked per second.
  std::future<UserAction> drawing_;
  Worker worker_{Worker::Priority::low};
};

}  // namespace limber::apps
