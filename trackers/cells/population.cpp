#include "trackers/cells/population.hpp"

#include "core/numbers.hpp"
#include "trackers/cells/watershed.hpp"
#include "vision/image/archived_images.hpp"

namespace limber::cells {

Population::Population(const Grid& grid, std::shared_ptr<const Detector> detector, const cv::Mat1f& image,
                       const cv::Mat1w& labels, LineageEdits edits)
    : grid_(grid),
      detector_(std::move(detector)),
      edits_(std::move(edits)),
      contrast_(detector_->first_contrast()) {
  const Detections first = as_detections(detector_->light_of(image, labels, contrast_), labels);
  const std::vector<Candidate> candidates = detector_->candidates_in(first);
  costs_.emplace(grid, candidates);
  for (const Region& region : first.fragments) {
    cells_.push_back(
        {labels(region.front()), region, costs_->history_of(candidates[cells_.size()].appearance)});
    cells_.back().history.support = History::most_support;
  }
  parents_.resize(cells_.back().label + 1);
  apply_joins();
}

void Population::start_anew(const cv::Mat1f& image) {
  const Detections first = detect(image, {});
  cells_.clear();
  parents_.resize(1);
  advance(first);
}

int Population::parent_of(int label) const {
  const auto edit = edits_.parents.find(label);
  return edit != edits_.parents.end() ? edit->second : parents_[label];
}

cv::Mat1w Population::label_image() const {
  cv::Mat1w labels(grid_.stacked(), 0);
  for (const Cell& cell : cells_) {
    std::ranges::for_each(cell.region, [&](int voxel) { labels(voxel) = cell.label; });
  }
  return labels;
}

std::vector<History> Population::histories() const {
  std::vector<History> all;
  std::ranges::transform(cells_, std::back_inserter(all), &Cell::history);
  return all;
}

Detections Population::detect(const cv::Mat1f& image, const cv::Mat1w& given) const {
  const cv::Mat1f light = detector_->light_of(image, given.empty() ? label_image() : given, contrast_);
  return given.empty() ? detector_->detect(light) : as_detections(light, given);
}

void Population::advance(Detections detections) {
  constexpr double contrast_gain = 0.2;  // It follows bleaching, and not one frame's errors.
  constexpr double sure = 0.85;
  const bool are_sure = detections.maps.depth.empty();
  follow_stage(detections);
  if (!are_sure) {
    std::vector<Region> expected;
    expected.reserve(cells_.size());
    for (const Cell& cell : cells_) {
      expected.push_back(grid_.moved(cell.region, costs_->expected(cell.history) - cell.history.last.centre));
    }
    cut_between(grid_, expected, detections.fragments);
  }
  const std::vector<Candidate> candidates = detector_->candidates_in(detections);
  adopt(link(candidates, are_sure), candidates, detections.fragments);
  std::vector<double> contrasts;
  for (const Cell& cell : cells_) {
    // Faint false cells would raise the gain, and so bring more of their kind.
    if (!cell.region.empty() && cell.history.last.presence > sure &&
        cell.history.support >= sure * History::most_support) {
      contrasts.push_back(cell.history.last.contrast);
    }
  }
  contrast_ *= std::exp(contrast_gain * std::max(quantile(contrasts, 0.5), -1.0));
}

void Population::follow_stage(const Detections& detections) {
  std::vector<Eigen::Vector3d> expected;
  std::vector<Eigen::Vector3d> found;
  expected.reserve(cells_.size());
  found.reserve(detections.fragments.size());
  for (const Cell& cell : cells_) {
    expected.push_back(costs_->expected(cell.history));
  }
  for (const Region& region : detections.fragments) {
    cv::Point3d sum;
    std::ranges::for_each(region, [&](int voxel) { sum += cv::Point3d(grid_.place_of(voxel)); });
    found.emplace_back(Eigen::Vector3d(sum.x, sum.y, 0) / region.size());
  }
  shift(stage_jump(grid_, expected, found, costs_->radius_px()));
}

void Population::shift(const Eigen::Vector3d& jump_px) {
  jump_px_ = jump_px;
  for (Cell& cell : jump_px.isZero() ? std::span<Cell>() : cells_) {
    cell.history.last.centre += jump_px;
    cell.region = grid_.moved(cell.region, jump_px);
  }
}

/// Twice, since the first links tell how much cells change.
std::vector<Event> Population::link(std::span<const Candidate> candidates, bool are_sure) {
  const std::vector<History> cells = histories();
  std::vector<EventCosts::Move> moves;
  for (const Event& event : associate(cells, candidates, *costs_, are_sure)) {
    if (event.cell >= 0 && event.candidates.size() == 1) {
      moves.emplace_back(&cells[event.cell], &candidates[event.candidates[0]].appearance);
    }
  }
  costs_->learn(moves);
  return associate(cells, candidates, *costs_, are_sure);
}

int Population::new_label(int parent, int wish) {
  const int label = wish > 0 ? wish : static_cast<int>(parents_.size());
  if (label > UINT16_MAX) {
    throw InputError("all 65535 labels are used up: track the recording in parts");
  }
  parents_.resize(std::max<std::size_t>(parents_.size(), label + 1));
  parents_[label] = parent;
  return label;
}

void Population::adopt(std::span<const Event> events, std::span<const Candidate> candidates,
                       const std::vector<Region>& fragments, std::span<const int> wishes) {
  constexpr int longest_gap = 2;  // In frames, each of which is a chance to see it.
  std::vector<Cell> born;
  for (Cell& cell : cells_) {
    ++cell.history.missed;
    cell.region.clear();
    cell.is_new = false;
  }
  for (const auto& [index, found, is_budding, probability] : events) {
    const bool is_division = found.size() > 1 && !is_budding;
    for (const int number : found) {
      const Candidate& candidate = candidates[number];
      const bool goes_on = index >= 0 && !is_division && number == found[0];
      if (!goes_on) {
        const Cell* const mother = is_division ? &cells_[index] : nullptr;
        born.push_back(
            {.label = new_label(is_division ? mother->label : 0, wishes.empty() ? 0 : wishes[number]),
             .history = costs_->history_of(candidate.appearance, is_division ? &mother->history : nullptr),
             .is_erased = is_division && mother->is_erased});
      }
      Cell& cell = goes_on ? cells_[index] : born.back();
      cell.history.move_on(candidate);
      cell.region = candidate.region(fragments);
      cell.probability = probability;
    }
    if (is_division) {
      costs_->learn_division(cells_[index].history);
      cells_[index].history.missed = longest_gap + 1;
    }
  }
  std::erase_if(cells_, [&](const Cell& cell) { return cell.history.missed > longest_gap; });
  std::ranges::move(born, std::back_inserter(cells_));
  apply_joins();
}

void Population::serialise(const Archive& archive) {
  archive.serialise("contrast", contrast_);
  archive.require(contrast_ > 0, "contrast");
  archive.serialise("parents", parents_);
  costs_->serialise(archive / "costs");
  cv::Mat1w labels = label_image();
  archive.serialise("labels", labels);
  archive.require(labels.size() == grid_.stacked(), "labels");
  std::vector<Region> regions = regions_of(labels);
  regions.resize(parents_.size());
  archive.list("cells", cells_, [&](const Archive& part, Cell& cell) {
    auto& [last, step_px, peak_size, peak_contrast, ripe_size, support, doubling, missed] = cell.history;
    part.serialise("label", cell.label);
    part.require(cell.label > 0 && cell.label < std::ssize(parents_) && cell.label <= UINT16_MAX, "label");
    if (part.is_read()) {
      cell.region = regions[cell.label];
    }
    part.serialise("is_new", cell.is_new);
    part.serialise("is_erased", cell.is_erased);
    part.serialise("missed", missed);
    part.require(missed >= 0 && missed < INT16_MAX, "missed");
    part.serialise("centre", last.centre);
    part.serialise("axes", last.axes);
    part.serialise("step", step_px);
    for (const auto& [name, value] : {std::pair("probability", &cell.probability),
                                      {"size", &last.size},
                                      {"contrast", &last.contrast},
                                      {"cut_share", &last.cut_share},
                                      {"presence", &last.presence},
                                      {"summit", &last.summit},
                                      {"peak_size", &peak_size},
                                      {"peak_contrast", &peak_contrast},
                                      {"ripe_size", &ripe_size},
                                      {"support", &support},
                                      {"doubling", &doubling}}) {
      part.serialise(name, *value);
    }
  });
}

}  // namespace limber::cells
