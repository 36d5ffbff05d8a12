#pragma once

#include <array>
#include <map>
#include <optional>

#include "trackers/backend.hpp"
#include "trackers/level_set/course.hpp"
#include "trackers/level_set/division.hpp"
#include "trackers/level_set/region.hpp"
#include "trackers/results/outline_measures.hpp"

namespace limber::tracking {

/// One labelled object: its region, the points that ride on it, and what is reported of both.
class LevelSetObject {
 public:
  /// Without points in `options`, it gets some of its own along its outline. `modes` may be null.
  LevelSetObject(const VideoFrame& video_frame, const MarkedObject& object, const cv::Mat1w& labels,
                 const TrackerOptions& options, std::shared_ptr<const DistanceModes> modes);

  void propose(const VideoFrame& video_frame);
  void settle(const VideoFrame& video_frame, const cv::Mat1f& rivals);
  void correct(const VideoFrame& video_frame, const Mask& mask, const cv::Mat1w& labels);
  void hide() { region_.hide(); }

  /// If the two are passing over each other, shares out what they have proposed by where each was heading.
  void cross(LevelSetObject& other);

  /// Ends a frame, in which it `is_free` if it touches no other.
  void keep_course(bool is_free) { course_.learn(mask(), is_free); }

  /// Removes from its mask what `other` has.
  void yield_to(const LevelSetObject& other);

  /// The masks of its daughters if it has just divided. To be asked once a frame.
  [[nodiscard]] std::optional<std::array<Mask, 2>> division() {
    return modes_ || course_.is_crossing() ? std::nullopt : division_.next(result_.mask);
  }

  /// What becomes of it in `mask`, with the points that are nearer to that than to any other label.
  [[nodiscard]] LevelSetObject daughter(const VideoFrame& video_frame, int label,
                                        const std::map<int, Mask>& daughters, const cv::Mat1w& labels) const;

  /// To be asked once a frame.
  [[nodiscard]] const Result& report(double time_s);

  [[nodiscard]] const Result& result() const { return result_; }
  [[nodiscard]] int label() const { return result_.label; }
  [[nodiscard]] const Mask& mask() const { return result_.mask; }
  [[nodiscard]] const Region& region() const { return region_; }

  /// Any subject of the same tracker may be read into, and becomes the saved one.
  void serialise(const Archive& archive);

 private:
  struct AttachedPoint {
    int id;
    cv::Vec2f pixel;
    float offset_px;   // How far off the object it was given.
    cv::Vec2f seat{};  // From the centre, when the object was last whole.
  };

  void add_outline_points();
  void reattach_points();
  void place_prior();

  Region region_;
  std::shared_ptr<const DistanceModes> modes_;
  std::optional<ShapePrior> prior_;
  std::optional<Mesh> restored_;  // The outline with what the prior adds, in the latest frame.
  DivisionDetector division_;
  Course course_;
  std::optional<double> pixel_size_m_;
  OutlineMeasures measures_;
  std::vector<AttachedPoint> attached_;
  double slip_px_ = 0;  ///< The expected error of the points along the object.
  bool are_points_astray_ = false;
  bool was_found_afresh_ = false;  // In the frame proposed.
  Mesh whole_outline_;             // The last one that nothing covered.
  Result result_;
};

}  // namespace limber::tracking
