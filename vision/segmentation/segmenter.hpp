#pragma once

#include <optional>

#include <limber/plane.hpp>
#include "vision/depth/depth_ranges.hpp"
#include "vision/segmentation/colour_histogram.hpp"

namespace limber::vision {

/// Where the tracker believes the object to be.
struct Expectation {
  cv::Mat1f depth;      ///< Of its surface; infinite elsewhere. One row may stand for all.
  cv::Rect box;         ///< Holds all of that.
  double error_m = 0;   ///< It is probably no farther off than this,
  double reach_m = 0;   ///< and is not looked for beyond this.
  double radius_m = 0;  ///< Positive if it is a tube.
  bool is_sheet = false;
};

/// Tells the object from the still background and from clutter, by colour, by depth and by where it is
/// expected.
class Segmenter {
 public:
  /// Learns all three from the first frame and the object's mask.
  Segmenter(const Observation& first, const cv::Mat1b& mask, const std::optional<Plane>& table);

  /// Fills in `frame.region`, `frame.object` and `frame.background`.
  void segment(Observation& frame, const Expectation& expected);

  /// The same for all of the frame, with no expectation. `radius_m` is positive for a tube.
  void survey(Observation& frame, double radius_m);

  /// Carries what is known of the scene into the view of `frame`, whose camera has moved. `motion` takes
  /// points from its last frame to the present one, in which the table is given.
  void follow_camera(const Observation& frame, const Eigen::Isometry3d& motion,
                     const std::optional<Plane>& table);

  /// Adapts to a segmented frame in which the object was found at `found`.
  void learn(const Observation& frame, const Expectation& found);

  /// The colours and the background that it has learned.
  void serialise(const Archive& archive);

 private:
  /// The likelihood of some evidence under each explanation.
  struct Likelihoods {
    float object = 1;
    float background = 1;
    float clutter = 1;
  };

  /// The object is expected at depths in `near`, and may be in `far`. The second does one cell, and returns
  /// whether any of it is object.
  void segment_within(Observation& frame, const Expectation& expected, const DepthRanges& near,
                      const DepthRanges& far);
  bool segment_cell(Observation& frame, const cv::Mat1f& expected, cv::Point corner, DepthRange near,
                    DepthRange far);
  void update_colours();
  void weigh_colours();

  ColourBins bins_;
  ColourHistogram object_colours_;
  ColourHistogram background_colours_;
  ColourHistogram clutter_colours_;
  std::vector<Likelihoods> by_colour_;

  cv::Mat1f background_depth_;  ///< The farthest surface seen at each pixel; 0 if none.
  Likelihoods by_missing_depth_;
  float flush_share_ = 0;  ///< Of the object, how much depth cannot tell from the background.
  int frames_learned_ = 0;
};

}  // namespace limber::vision
