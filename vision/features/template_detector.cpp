#include "vision/features/template_detector.hpp"

#include <Eigen/Core>

#include "core/numbers.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

constexpr int cells_across = 20;  // The root of the object's area.
constexpr int far_cells = 6 * cells_across;

using CellArray = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Brightness and two hues, which count for more since they vary less.
std::array<CellArray, 3> opponent_planes(const cv::Mat3b& colours) {
  std::array<CellArray, 3> planes;
  planes.fill(CellArray(colours.rows, colours.cols));
  for (int v = 0; v < colours.rows; ++v) {
    for (int u = 0; u < colours.cols; ++u) {
      const cv::Vec3f colour = colours(v, u);
      planes[0](v, u) = (colour[0] + colour[1] + colour[2]) / 3 - 128;
      planes[1](v, u) = colour[2] - colour[1];
      planes[2](v, u) = colour[0] - (colour[1] + colour[2]) / 2;
    }
  }
  return planes;
}

/// The roots of the shares of coarse colours, so that a dot product is Bhattacharyya's coefficient.
Eigen::VectorXf mix_of(const std::array<CellArray, 3>& planes, const std::vector<cv::Point>& cells,
                       cv::Point shift) {
  constexpr int side = 7;
  constexpr std::array<float, 3> steps{40, 20, 20};
  Eigen::VectorXf counts = Eigen::VectorXf::Zero(side * side * side);
  for (const cv::Point& cell : cells) {
    std::array<int, 3> low{};
    std::array<float, 3> share{};
    for (int axis = 0; axis < 3; ++axis) {
      const float place =
          std::clamp(planes[axis](cell.y + shift.y, cell.x + shift.x) / steps[axis] + (side - 1) / 2.F, 0.F,
                     side - 1.001F);
      low[axis] = static_cast<int>(place);
      share[axis] = place - static_cast<float>(low[axis]);
    }
    for (int corner = 0; corner < 8; ++corner) {
      int bin = 0;
      float weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const int high = corner >> axis & 1;
        bin = bin * side + low[axis] + high;
        weight *= high != 0 ? share[axis] : 1 - share[axis];
      }
      counts[bin] += weight;
    }
  }
  return (counts / counts.sum()).cwiseSqrt();
}

}  // namespace

void TemplateDetector::remember(const Normaliser& normaliser, const cv::Mat& image, const cv::Mat1b& mask,
                                const cv::Rect& box) {
  constexpr double most_cells = 100;  // Along a thin or scattered object.
  const cv::Moments moments = cv::moments(mask, true);
  centre_ = cv::Point2d(box.x + moments.m10 / moments.m00, box.y + moments.m01 / moments.m00);
  const double cell_px =
      std::max({std::sqrt(moments.m00) / cells_across, box.width / most_cells, box.height / most_cells, 1.0});
  const cv::Size cells(std::max(nearest_int(box.width / cell_px), 1),
                       std::max(nearest_int(box.height / cell_px), 1));
  object_ = {{}, box.tl(), static_cast<float>(cell_px)};
  cv::resize(normaliser.color(image, box), object_.colours, cells, 0, 0, cv::INTER_AREA);
  cv::Mat1b coverage;
  cv::resize(mask, coverage, cells, 0, 0, cv::INTER_AREA);
  mask_ = cv::Mat1b(coverage > 0.7 * cv::norm(coverage, cv::NORM_INF));
  scene_ = thumbnail_of(normaliser, image, centre_, far_cells, 1);
}

/// The object may stick out of the image by a third.
TemplateDetector::Thumbnail TemplateDetector::thumbnail_of(const Normaliser& normaliser, const cv::Mat& image,
                                                           cv::Point2f centre, int reach_cells,
                                                           float scale) const {
  const float cell_px = scale * object_.cell_px;
  const cv::Point2f size_px = cell_px * cv::Point2f(cv::Point(mask_.size()));
  const cv::Point2f reach_px = cell_px * cv::Point2f(cv::Point(reach_cells, reach_cells));
  const cv::Point2f corner = centre - scale * (centre_ - object_.corner);
  const cv::Rect2f wanted = cv::Rect2f(corner - reach_px, corner + size_px + reach_px) &
                            cv::Rect2f(-size_px / 3, cv::Point2f(cv::Point(image.size())) + size_px / 3);
  const cv::Size cells(cv::Size2f(wanted.width / cell_px, wanted.height / cell_px));
  const cv::Rect window(wanted.tl(), cv::Size(cv::Size2f(cells) * cell_px));
  Thumbnail thumbnail{{}, window.tl(), cell_px};
  if (cells.width < mask_.cols || cells.height < mask_.rows ||
      (window & cv::Rect({}, image.size())).empty()) {
    return thumbnail;
  }
  // Averaging every pixel would take longer than tracking does, so each cell has nine.
  constexpr int samples = 3;
  const double step_px = cell_px / samples;
  cv::Mat sampled;
  cv::warpAffine(
      image, sampled,
      cv::Matx23d(step_px, 0, window.x + (step_px - 1) / 2, 0, step_px, window.y + (step_px - 1) / 2),
      cells * samples, cv::INTER_NEAREST | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  cv::resize(normaliser.color(sampled, {{}, sampled.size()}), thumbnail.colours, cells, 0, 0, cv::INTER_AREA);
  return thumbnail;
}

/// By the structural similarity of Wang et al. (2004), and then by the mix of colours.
std::vector<TemplateDetector::Place> TemplateDetector::likest_places(const Thumbnail& thumbnail,
                                                                     int count) const {
  constexpr float noise = 60;       // In square grey levels.
  constexpr float tolerance = 500;  // Likewise, of the mean colour.
  const cv::Size places = thumbnail.colours.size() - mask_.size() + cv::Size(1, 1);
  if (places.width < 1 || places.height < 1) {
    return {};
  }
  std::vector<cv::Point> cells;
  cv::findNonZero(mask_, cells);
  // Of many places, every third cell tells enough.
  if (places.area() > square(cells_across) && std::ssize(cells) > square(cells_across) / 2) {
    std::erase_if(cells, [](const cv::Point& cell) { return (cell.x + cell.y) % 3 != 0; });
  }
  if (cells.empty()) {
    return {};
  }
  const auto own = opponent_planes(object_.colours);
  const auto seen = opponent_planes(thumbnail.colours);
  const auto weight = 1 / static_cast<float>(cells.size());
  const CellArray zero = CellArray::Zero(places.height, places.width);
  CellArray offset = zero;
  CellArray variance = zero;
  CellArray covariance = zero;
  float own_variance = 0;
  for (int channel = 0; channel < 3; ++channel) {
    float own_mean = 0;
    for (const cv::Point& cell : cells) {
      own_mean += weight * own[channel](cell.y, cell.x);
    }
    CellArray mean = zero;
    for (const cv::Point& cell : cells) {
      const auto values = seen[channel].block(cell.y, cell.x, places.height, places.width);
      const float deviation = own[channel](cell.y, cell.x) - own_mean;
      own_variance += weight * square(deviation);
      mean += weight * values;
      variance += weight * values.square();
      covariance += weight * deviation * values;
    }
    variance -= mean.square();
    offset += (mean - own_mean).square();
  }
  const CellArray spreads = (own_variance * variance.max(0)).sqrt();
  CellArray likeness = (0.6F * spreads + 1.4F * covariance + noise) /
                       (variance.max(0) + own_variance + noise) /
                       (1 + offset / (tolerance + own_variance / 2));

  const Eigen::VectorXf own_mix = mix_of(own, cells, {});
  const float scale = thumbnail.cell_px / object_.cell_px;
  std::vector<Place> found;
  for (cv::Point at; std::ssize(found) < count && likeness.maxCoeff(&at.y, &at.x) > 0;) {
    const float palette = square(own_mix.dot(mix_of(seen, cells, at)));
    found.push_back(
        {thumbnail.corner + thumbnail.cell_px * cv::Point2f(at) + scale * (centre_ - object_.corner), scale,
         likeness(at.y, at.x) * palette, palette});
    const cv::Rect taken =
        cv::Rect(at - cv::Point(cells_across, cells_across) / 2, cv::Size(cells_across, cells_across)) &
        cv::Rect({}, places);
    likeness.block(taken.y, taken.x, taken.height, taken.width) = 0;
  }
  return found;
}

TemplateDetector::Place TemplateDetector::best_near(const Normaliser& normaliser, const cv::Mat& image,
                                                    cv::Point2f centre) const {
  const std::vector<Place> places =
      likest_places(thumbnail_of(normaliser, image, centre, cells_across / 4, 1), 1);
  return places.empty() ? Place{centre} : places.front();
}

std::optional<TemplateDetector::Place> TemplateDetector::find(const Normaliser& normaliser,
                                                              const cv::Mat& image) const {
  constexpr int finalists = 4;
  constexpr float must_beat = 1.15F;
  float rival = 0;
  for (const Place& place : likest_places(scene_, finalists)) {
    if (cv::norm(place.centre - centre_) > 0.75 * cells_across * object_.cell_px) {
      rival = std::max(rival, place.likeness);
    }
  }
  // A faint likeness is there by chance in any image, and says nothing of twins.
  rival = rival > 0.4F ? rival : 0;
  std::optional<Place> best;
  for (const float scale : {1.F, 0.75F, 1.33F}) {
    for (const Place& place :
         likest_places(thumbnail_of(normaliser, image, centre_, far_cells, scale), finalists)) {
      best = place.likeness > (best ? best->likeness : must_beat * rival) ? place : best;
    }
  }
  return best;
}

cv::Mat1b TemplateDetector::mask_at(const Place& place, const cv::Rect& box) const {
  const float cell_px = place.scale * object_.cell_px;
  const cv::Point2f first = place.centre - place.scale * (centre_ - object_.corner) - cv::Point2f(box.tl()) +
                            cv::Point2f(cell_px - 1, cell_px - 1) / 2;
  cv::Mat1b mask;
  cv::warpAffine(mask_, mask, cv::Matx23d(cell_px, 0, first.x, 0, cell_px, first.y), box.size());
  return mask;
}

void TemplateDetector::serialise(const Archive& archive) {
  std::optional<cv::Mat1b> mask = knows_object() ? std::optional(mask_) : std::nullopt;
  archive.serialise("mask", mask);
  if (!mask) {
    return;
  }
  mask_ = *mask;
  archive.serialise("centre", centre_);
  for (const auto& [name, thumbnail] : {std::pair("object", &object_), std::pair("scene", &scene_)}) {
    (archive / name).serialise("colours", thumbnail->colours);
    (archive / name).serialise("corner", thumbnail->corner);
    (archive / name).serialise("cell_px", thumbnail->cell_px);
    archive.require(thumbnail->cell_px >= 1, name);
  }
  archive.require(!mask_.empty() && mask_.size() == object_.colours.size() && cv::countNonZero(mask_) > 0,
                  "mask");
}

}  // namespace limber::vision
