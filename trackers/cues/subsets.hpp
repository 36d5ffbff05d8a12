#pragma once

#include "trackers/cues/cue.hpp"
#include "vision/features/subsets.hpp"

namespace limber::tracking {

/// Finds the print of a flat mesh, as the first frame that it learns from showed it, subset by subset and
/// coarse to fine.
class SubsetCue final : public Cue {
 public:
  /// From this progress on, the finest subsets have been found and stay where they are.
  static constexpr double measured_by = 0.7;

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::optional<Recognition> recognise(const View& view) const override;
  void learn(const View& view) override;
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;

  /// Whether the print is still found, but has changed so much that it soon will not be.
  [[nodiscard]] bool needs_renewal(const View& view) const;

 private:
  struct Anchored {
    vision::Subset subset;
    shapes::Stencil at;
    Eigen::Vector2d offset;  ///< Of its centre from there, in the first frame.
    /// The local warp is the sum of these vertices' pixels, each times its slope.
    std::vector<std::pair<int, Eigen::RowVector2d>> slopes;
    cv::Vec3f colour;
    std::optional<vision::SubsetMatch> found{};  ///< Of the point `at`.
  };
  using Layer = std::vector<Anchored>;

  void take_texture(const View& view, const cv::Mat1b& mask);
  [[nodiscard]] double median_correlation() const;
  /// Of the finest subsets that could be found, the share that lie where the view has them.
  [[nodiscard]] std::optional<double> share_in_place(const View& view) const;
  [[nodiscard]] static Eigen::Matrix2d warp_at(const Anchored& anchored, const View& view);
  void find(Layer& layer, const View& view, int search) const;
  [[nodiscard]] static Eigen::Vector2d median_step(const Layer& layer, const View& view);

  std::vector<Layer> layers_;  ///< The finest first.
  vision::GreyLevels picture_;
  double best_correlation_ = 0;  ///< The highest median of any frame.
};

}  // namespace limber::tracking
