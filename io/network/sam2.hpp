#pragma once

#include <span>

#include "io/network/onnx_graph.hpp"
#include "vision/segmentation/prompts.hpp"

namespace limber::io {

/// SAM 2 (Ravi et al. 2024), in the four graphs that python/limber/_sam2.py writes.
class Sam2 {
 public:
  /// What the network has made of a window of a picture.
  struct Encoding {
    cv::Size picture;
    cv::Rect window;
    Tensor features;
    Tensor unprompted;
    Tensor fine;
    Tensor medium;
  };

  struct Proposal {
    cv::Mat1b mask;
    double score = 0;  ///< The overlap with the true object that the network expects.
  };

  Sam2(const std::filesystem::path& folder, int threads);

  /// Round a box with a margin, or all of the picture if that is empty.
  [[nodiscard]] static cv::Rect window_round(const cv::Rect& box, cv::Size picture);

  /// Whether a mask is thick enough for the network to draw it in that window.
  [[nodiscard]] static bool resolves(const cv::Mat1b& mask, const cv::Rect& window);

  [[nodiscard]] Encoding encode(const cv::Mat3b& picture, const cv::Rect& window) const;

  /// The first is for a prompt that is plain, and the other three are the readings of an ambiguous one.
  [[nodiscard]] std::vector<Proposal> prompted(const Encoding& encoding, const vision::Prompt& prompt) const;

  /// What to know the object by in later pictures.
  [[nodiscard]] Tensor remember(const Encoding& encoding, const cv::Mat1b& mask) const;

  /// From the memory of the first picture, and perhaps of a recent one. Its score is 0 if it does not show.
  [[nodiscard]] Proposal recalled(const Encoding& encoding, std::span<const Tensor> memories) const;

 private:
  [[nodiscard]] std::vector<Proposal> decode(const Encoding& encoding, const Tensor& features,
                                             const vision::Prompt& prompt) const;

  OnnxGraph encoder_;
  OnnxGraph decoder_;
  OnnxGraph memory_encoder_;
  OnnxGraph memory_attention_;
};

/// Improves a guess that was made without the network. That guess knows depth and motion, and so tells
/// whether a click means the part or the whole.
[[nodiscard]] vision::Guess improved_by(const Sam2& network, const cv::Mat3b& picture,
                                        const vision::Prompt& prompt, const vision::Guess& guess);

}  // namespace limber::io
