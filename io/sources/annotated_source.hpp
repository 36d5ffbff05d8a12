#pragma once

#include <deque>

#include "io/sources/camera_input.hpp"
#include "io/tables/handling_log.hpp"

namespace limber::io {

/// What goes with the frames of a run. A path may be empty.
struct Annotations {
  std::filesystem::path grippers;
  std::filesystem::path masks;
  std::filesystem::path corrections{};
  bool is_population = false;  ///< Then the masks are detections, with numbers of their own.
  bool may_masks_be_sparse = false;
  bool is_camera = false;
  bool has_end = false;  ///< Whether the run was told to end before the recording does.
};

/// The frames of a run, with the further cameras, the grippers and the masks put into them. Those masks carry
/// the first mask's labels.
class AnnotatedSource : public FrameSource {
 public:
  /// Throws InputError, with its name, for a further camera that has no pose.
  AnnotatedSource(std::deque<CameraInput> cameras, const std::vector<std::filesystem::path>& names);

  /// The next frame of all cameras, with nothing else put into it.
  std::optional<Frame> next_images();

  /// Comes once, before `next`. `first` is the latest frame so far, and `mask` marks the objects in it.
  void start(Frame first, cv::Mat mask, Annotations annotations);

  /// The frames after the first.
  std::optional<Frame> next() override;
  [[nodiscard]] std::optional<std::size_t> frame_count() const override { return source().frame_count(); }
  [[nodiscard]] double fps() const override { return source().fps(); }
  [[nodiscard]] std::string_view time_source() const override { return source().time_source(); }
  [[nodiscard]] std::vector<std::string> warnings() const override;
  [[nodiscard]] std::optional<std::chrono::steady_clock::time_point> arrival() const override {
    return source().arrival();
  }

  void interrupt() const override {
    std::ranges::for_each(cameras_, [](const CameraInput& camera) { camera.source().interrupt(); });
  }

  [[nodiscard]] const recordings::RecordingSource& source() const { return cameras_.front().source(); }
  [[nodiscard]] const Frame& first() const { return first_; }

  /// When the frames' time is 0, in seconds since 1970. It is 0 unless the source's stamps are dates.
  [[nodiscard]] double date_s() const {
    return source().has_dates() ? source().period().start_s + time_zero_s_ : 0;
  }

  /// It has a label, and the size of the frames. For cells it may be empty.
  [[nodiscard]] const cv::Mat& first_mask() const { return first_mask_; }

  /// When the frames still to come were taken, in place of reading them.
  [[nodiscard]] std::vector<recordings::Instant> skim() { return cameras_.front().skim(); }
  /// A warning for each gripper that has not held anything.
  [[nodiscard]] std::vector<std::string> idle_grippers(const std::map<int, bool>& has_held) const;

  /// Those of the masks that are links, perhaps to an earlier result.
  [[nodiscard]] std::vector<std::filesystem::path> linked_masks() const;

 private:
  void annotate(Frame& frame);

  Annotations annotations_;
  std::deque<CameraInput> cameras_;
  Frame first_;
  cv::Mat first_mask_;
  int only_label_ = 0;  ///< If there is one object, which any value in a mask then means.
  std::optional<HandlingLog> grippers_;
  std::optional<MaskFolder> masks_;
  std::optional<MaskFolder> corrections_;
  cv::Mat last_mask_;           ///< Of the frame before, in video with several objects.
  std::size_t index_zero_ = 0;  // A camera's frames count from the one that was marked.
  double time_zero_s_ = 0;
  std::size_t last_frame_ = 0;
  bool has_ended_ = false;
};

}  // namespace limber::io
