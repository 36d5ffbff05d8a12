// What the user says of a population: joined tracks, and painted frames.

#include <fmt/core.h>

#include <limber/error.hpp>

#include "trackers/cells/population.hpp"

namespace limber::cells {

void Population::apply_joins() {
  for (const auto& [later, earlier] : edits_.joins) {
    if (std::ranges::count(cells_, later, &Cell::label) == 0) {
      continue;
    }
    int label = earlier;
    while (edits_.joins.contains(label)) {
      label = edits_.joins.at(label);
    }
    std::erase_if(cells_, [&](const Cell& cell) {
      return cell.label == label && (cell.region.empty() || cell.is_erased);
    });
    if (std::ranges::count(cells_, label, &Cell::label) > 0) {
      throw InputError(
          fmt::format("the edits make {} the same as {}, but both are in view: erase one in a correction, or "
                      "leave that edit out",
                      later, earlier));
    }
    std::ranges::find(cells_, later, &Cell::label)->label = label;
    for (const Cell& cell : cells_) {  // So it has not divided.
      parents_[cell.label] = cell.is_new && parents_[cell.label] == label ? 0 : parents_[cell.label];
    }
  }
  std::ranges::sort(cells_, {}, &Cell::label);
}

void Population::advance_to(const cv::Mat1w& painted, const cv::Mat1f& light, const Population& uncorrected) {
  shift(uncorrected.jump_px_);
  contrast_ = uncorrected.contrast_;
  costs_ = uncorrected.costs_;
  const Detections drawn = as_detections(light, painted);
  const std::vector<Candidate> candidates = detector_->candidates_in(drawn);
  std::vector<int> wishes;
  std::vector<Event> events;
  std::vector<int> new_ones;
  std::vector<int>
      strays;  // Their labels are those of cells elsewhere, as in a result from before an earlier correction.
  for (const Region& region : drawn.fragments) {
    const int number = static_cast<int>(wishes.size());
    const int label = painted(region.front());
    wishes.push_back(label >= std::ssize(parents_) ? label : 0);
    const auto cell = std::ranges::find(cells_, label, &Cell::label);
    if (cell != cells_.end() && (candidates[number].appearance.centre - cell->history.last.centre).norm() <
                                    2 * costs_->reach_px(cell->history)) {
      events.push_back({static_cast<int>(cell - cells_.begin()), {number}});
    } else {
      (wishes.back() > 0 ? new_ones : strays).push_back(number);
    }
  }
  const auto link_rest = [&](const std::vector<int>& numbers, auto linker) {
    std::vector<int> indices;
    std::vector<History> cells;
    for (int index = 0; index < std::ssize(cells_); ++index) {
      if (std::ranges::count(events, index, &Event::cell) == 0) {
        indices.push_back(index);
        cells.push_back(cells_[index].history);
      }
    }
    std::vector<Candidate> some;
    some.reserve(numbers.size());
    for (const int number : numbers) {
      some.push_back({{static_cast<int>(some.size())}, 0, candidates[number].appearance});
    }
    for (Event event : linker(cells, some)) {
      event.cell = event.cell < 0 ? -1 : indices[event.cell];
      std::ranges::for_each(event.candidates, [&](int& number) { number = numbers[number]; });
      event.probability = 1;
      events.push_back(event);
    }
  };
  link_rest(strays,
            [&](const auto& cells, const auto& some) { return associate(cells, some, *costs_, true); });
  link_rest(new_ones,
            [&](const auto& cells, const auto& some) { return pair_daughters(cells, some, *costs_); });
  parents_.resize(std::max(uncorrected.parents_.size(), regions_of(painted).size()));
  std::ranges::for_each(cells_, [](Cell& cell) { cell.is_erased = false; });
  adopt(events, candidates, drawn.fragments, wishes);
  std::erase_if(cells_, [](const Cell& cell) { return cell.region.empty(); });
  std::ranges::for_each(cells_, [](Cell& cell) { cell.history.support = History::most_support; });
  for (Cell cell : uncorrected.cells_) {
    const std::size_t size = cell.region.size();
    const std::size_t covered = std::erase_if(cell.region, [&](int voxel) { return painted(voxel) != 0; });
    if (3 * covered < size) {
      cell.is_erased = true;
      cell.label = std::ranges::count(cells_, cell.label, &Cell::label) > 0 ? new_label(0, 0) : cell.label;
      cells_.push_back(std::move(cell));
    }
  }
  std::ranges::sort(cells_, {}, &Cell::label);
}

}  // namespace limber::cells
