#pragma once

#include <limber/trackers/tracker.hpp>

#include "trackers/cells/association.hpp"
#include "trackers/cells/detector.hpp"

namespace limber::cells {

struct Cell {
  int label = 0;
  Region region{};  ///< Empty if it was missed in the latest frame. It is then looked for a little longer.
  History history{};
  double probability = 1;  ///< That it is what its label says, given the frame before.
  bool is_new = true;
  bool is_erased = false;  ///< By the user. It is followed still, or it would come back as a new cell.
};

/// The cells of a recording, and who is whose daughter. What changes it throws InputError if the labels run
/// out, or if an edit cannot be.
class Population {
 public:
  Population(const Grid& grid, std::shared_ptr<const Detector> detector, const cv::Mat1f& image,
             const cv::Mat1w& labels, LineageEdits edits);

  /// Replaces the first labels, which were only a guess, by the cells that the detector finds.
  void start_anew(const cv::Mat1f& image);

  /// Finds the cells in the next frame, unless they are `given` with any numbers.
  [[nodiscard]] Detections detect(const cv::Mat1f& image, const cv::Mat1w& given) const;
  /// Links them to those of the frame before.
  void advance(Detections detections);
  /// In place of `advance`: takes the cells as the user has painted them. Those that the `uncorrected`
  /// population has found besides are erased.
  void advance_to(const cv::Mat1w& painted, const cv::Mat1f& light, const Population& uncorrected);

  /// By rising label.
  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
  [[nodiscard]] cv::Mat1w label_image() const;
  [[nodiscard]] int parent_of(int label) const;

  void serialise(const Archive& archive);

 private:
  [[nodiscard]] std::vector<History> histories() const;
  void follow_stage(const Detections& detections);
  void shift(const Eigen::Vector3d& jump_px);
  [[nodiscard]] std::vector<Event> link(std::span<const Candidate> candidates, bool are_sure);
  /// `wishes` has the label that each candidate should get if it is new, or is empty.
  void adopt(std::span<const Event> events, std::span<const Candidate> candidates,
             const std::vector<Region>& fragments, std::span<const int> wishes = {});
  int new_label(int parent, int wish);
  void apply_joins();

  Grid grid_;
  std::shared_ptr<const Detector> detector_;
  LineageEdits edits_;
  double contrast_;  ///< Of a typical cell of late, in the image's units.
  std::optional<EventCosts> costs_;
  std::vector<Cell> cells_;
  std::vector<int> parents_;                           ///< By label, of all so far.
  Eigen::Vector3d jump_px_ = Eigen::Vector3d::Zero();  ///< Of the stage, into the latest frame.
};

}  // namespace limber::cells
