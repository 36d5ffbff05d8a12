#pragma once

#include "trackers/cells/event_costs.hpp"

namespace limber::cells {

/// A move, with a cell and a candidate; a division, with two candidates; or an arrival, with no cell.
struct Event {
  int cell = -1;
  std::vector<int> candidates;
  bool is_budding = false;  ///< Of two candidates the first is the cell, and the other has come off it.
  double probability = 1;
};

/// Chooses in one assignment which candidates are cells, and where each came from. A cell that has no event
/// has left, died or been missed. If the candidates `are_sure`, none is left out.
[[nodiscard]] std::vector<Event> associate(std::span<const History> cells,
                                           std::span<const Candidate> candidates, const EventCosts& costs,
                                           bool are_sure);

/// The divisions that best account for cells which are known to be gone and candidates which are known to be
/// new. The other candidates arrive.
[[nodiscard]] std::vector<Event> pair_daughters(std::span<const History> cells,
                                                std::span<const Candidate> candidates,
                                                const EventCosts& costs);

/// By how much the stage has jumped between the places at which cells are expected and those found, or 0.
[[nodiscard]] Eigen::Vector3d stage_jump(const Grid& grid, std::span<const Eigen::Vector3d> expected,
                                         std::span<const Eigen::Vector3d> found, double radius_px);

}  // namespace limber::cells
