#pragma once

#include <span>

#include "trackers/cells/candidates.hpp"

namespace limber {
class Archive;
}  // namespace limber

namespace limber::cells {

/// What is known of a cell from earlier frames.
struct History {
  static constexpr double most_support = 20;

  void move_on(const Candidate& seen);

  Appearance last;
  Eigen::Vector3d step_px = Eigen::Vector3d::Zero();  ///< Its latest move, without the stage's.
  double peak_size = 0;                               ///< The greatest that it has been,
  double peak_contrast = 0;                           ///< and its contrast then.
  double ripe_size = 0;  ///< At which it is likely to divide: that of its mother, or a grown cell's.
  /// The images' evidence, summed over frames, that it is a cell and no part of another; and that it is two.
  /// One frame's would never outweigh an end or an arrival.
  double support = 0;
  double doubling = 0;
  int missed = 0;  ///< Frames since it was seen.
};

/// The negative log odds of what a cell may do between two frames. How much cells move and change is learned
/// from the recording, so they suit its rate and its scale.
class EventCosts {
 public:
  using Move = std::pair<const History*, const Appearance*>;

  EventCosts(const Grid& grid, std::span<const Candidate> cells);

  /// Where a cell is expected, if the stage has not moved.
  [[nodiscard]] Eigen::Vector3d expected(const History& cell) const;
  /// How far from there it, or a daughter, can be.
  [[nodiscard]] double reach_px(const History& cell) const;

  [[nodiscard]] double of_move(const History& cell, const Appearance& next) const;
  [[nodiscard]] double of_division(const History& mother, const Appearance& one,
                                   const Appearance& other) const;
  /// That a bud has grown on it, or that it has been taken for one with a neighbour that it touches.
  [[nodiscard]] double of_budding(const History& cell, const Appearance& rest, const Appearance& bud) const;
  [[nodiscard]] double of_end(const History& cell) const;
  [[nodiscard]] double of_arrival(const Appearance& cell) const;
  /// Of a candidate's being a whole cell, whatever its past.
  [[nodiscard]] static double of_shape(const Appearance& cell);
  /// Of a fragment's being no part of any cell.
  [[nodiscard]] double of_debris(const Appearance& fragment) const;

  /// Of a cell that has just come, with or without a mother.
  [[nodiscard]] History history_of(const Appearance& cell, const History* mother = nullptr) const;

  /// Takes in the moves of one frame.
  void learn(std::span<const Move> moves);
  void learn_division(const History& mother);

  void serialise(const Archive& archive);

  [[nodiscard]] double radius_px() const { return radius_px_; }

 private:
  /// In place, shape, size and contrast.
  using Changes = Eigen::Array4d;

  [[nodiscard]] Changes changes(const History& cell, const Appearance& next) const;
  [[nodiscard]] double of_place(double away_px, double sigma_px) const;

  Grid grid_;
  double radius_px_ = 0;           ///< Of a typical cell,
  double size_ = 0;                ///< and its size.
  Changes usual_;                  ///< Standard deviations.
  double usual_condensation_ = 0;  ///< Of the mothers so far.
  double persistence_ = 0;         ///< The share of its last step that a cell repeats.
  double moves_ = 0;               ///< From which those were learned.
};

}  // namespace limber::cells
