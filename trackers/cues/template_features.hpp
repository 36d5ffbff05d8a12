#pragma once

#include "shapes/parametric/template_shape.hpp"
#include "trackers/cues/cue.hpp"

namespace limber::tracking {

/// Draws each part of a template to the edges, valleys or peaks that it seeks.
class TemplateFeatureCue final : public Cue {
 public:
  explicit TemplateFeatureCue(std::vector<shapes::TemplateShape::Part> parts) : parts_(std::move(parts)) {}

  void match(const View& view, const Round& round, std::vector<Match>& matches) override;
  [[nodiscard]] std::optional<Recognition> recognise(const View& view) const override;

 private:
  void match_curve(const shapes::TemplateShape::Part& part, const View& view, const Round& round,
                   std::vector<Match>& matches);
  void match_disc(const shapes::TemplateShape::Part& part, const View& view, const Round& round,
                  std::vector<Match>& matches);

  std::vector<shapes::TemplateShape::Part> parts_;
  cv::Mat1f grey_;  ///< Divided by its contrast round the template, like the next two.
  cv::Mat1f blurred_;
  cv::Mat1d sums_;
  int blur_px_ = 1;
  cv::Mat1b within_;
  std::vector<bool> found_;
};

}  // namespace limber::tracking
