#pragma once

#include <optional>

#include "trackers/cues/cue.hpp"
#include "vision/features/patch_alignment.hpp"

namespace limber::tracking {

/// Spots of texture pin a surface where depth would let it slide. Each is first followed from the last frame,
/// which copes with large steps, and then compared with the first frame, which does not drift.
class TextureCue final : public Cue {
 public:
  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::unique_ptr<Cue> for_another_camera() const override {
    return std::make_unique<TextureCue>();
  }
  [[nodiscard]] std::optional<double> familiarity(const View& view) const override;
  void learn(const View& view) override;
  void take_over(Cue& counterpart) override { *this = std::move(dynamic_cast<TextureCue&>(counterpart)); }

 private:
  /// Where a triangle was in some frame.
  struct Footprint {
    Eigen::Vector2d centre;
    Eigen::Matrix2d edges;
  };

  struct Spot {
    int triangle = 0;
    std::shared_ptr<const vision::Pyramid> keyframe;  ///< The frame in which its triangle joined the model,
    std::optional<Footprint> first{};                 ///< and the triangle there.
    std::optional<Footprint> last{};
    std::optional<vision::PatchMatch> found{};
    bool is_recognised = false;  ///< It was found as it looked in the first frame.
  };

  static std::optional<Footprint> footprint_of(int triangle, const View& view);
  [[nodiscard]] std::optional<vision::PatchMatch> find_as_at_first(const Spot& spot, const Footprint& now,
                                                                   int level) const;
  void choose_spots(const View& view);
  void follow_from_last(const View& view);
  void compare_with_first(const View& view);

  std::vector<Spot> spots_;
  int known_triangles_ = 0;  ///< Spots have been chosen among so many,
  double spacing_m_ = 0;     ///< this far apart.
  vision::Pyramid last_;
  vision::Pyramid present_;
  bool was_calm_ = false;  ///< Most spots were where the last prediction put them.
  bool is_anchored_ = false;
  int spots_in_view_ = 0;     ///< Of those that the first frame showed,
  int spots_recognised_ = 0;  ///< and how many of them look as they did then.
};

}  // namespace limber::tracking
