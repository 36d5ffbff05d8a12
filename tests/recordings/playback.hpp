#pragma once

#include <limber/error.hpp>
#include <limber/vision/recording.hpp>
#include <opencv2/core.hpp>

namespace limber::test {

/// All that a recording gives until it ends or is refused.
struct Playback {
  std::vector<Frame> frames;
  std::string warnings;
  std::string error;

  explicit Playback(const std::filesystem::path& path, const RecordingOptions& options = {}) {
    try {
      const auto source = open_recording(path, options);
      while (const auto frame = source->next()) {
        frames.push_back(*frame);
      }
      for (const std::string& warning : source->warnings()) {
        warnings += warning;
      }
    } catch (const InputError& refusal) {
      error = refusal.what();
    }
  }
};

inline cv::Mat1f depth_mm(const Frame& frame) {
  cv::Mat1f depth;
  frame.depth.convertTo(depth, CV_32F,
                        frame.depth.depth() == CV_16U ? 1000 / frame.depth_counts_per_m : 1000);
  cv::patchNaNs(depth);
  return depth;
}

/// What the samples in data/bags and data/devices were made from.
struct Sample {
  static constexpr std::array times_s{0.0, 0.033, 0.1, 0.133};
  static constexpr Camera camera{20, 20, 7.5, 5.5};

  cv::Mat3b color = cv::Mat3b(12, 16);
  cv::Mat1w depth = cv::Mat1w(12, 16);

  explicit Sample(int frame) {
    for (int v = 0; v < depth.rows; ++v) {
      for (int u = 0; u < depth.cols; ++u) {
        color(v, u) = cv::Vec3i(8 * u, 10 * v, 50 * frame);
        depth(v, u) = u == 3 && v < 2 ? 0 : 500 + 100 * frame + 10 * v + u;
      }
    }
  }

  [[nodiscard]] bool is_in(const Frame& frame) const {
    return frame.size() == depth.size() && cv::norm(frame.color, color, cv::NORM_L1, depth > 0) == 0 &&
           cv::norm(depth_mm(frame), cv::Mat1f(depth), cv::NORM_INF) < 0.1;
  }
};

}  // namespace limber::test
