#include "trackers/level_set/window.hpp"

#include <opencv2/imgproc.hpp>
#include "vision/image/archived_images.hpp"

namespace limber::tracking {
namespace {

constexpr int fewest_cells_across = 16;

cv::Rect pushed_into(cv::Rect box, cv::Size frame) {
  box.x = std::clamp(box.x, 0, frame.width - box.width);
  box.y = std::clamp(box.y, 0, frame.height - box.height);
  return box;
}

cv::Vec2f pixels_per_cell(cv::Size pixels, cv::Size cells) {
  return {static_cast<float>(pixels.width) / cells.width, static_cast<float>(pixels.height) / cells.height};
}

/// `map` at first + step * (x, y) for each (x, y) of `size`, one axis after the other.
cv::Mat1f resampled_map(const cv::Mat1f& map, const cv::Vec2f& first, const cv::Vec2f& step, cv::Size size) {
  const auto locate = [](float at, int count) {
    const float inside = std::clamp(at, 0.F, static_cast<float>(count - 1));
    const int index = std::min(static_cast<int>(inside), count - 2);
    return std::pair(index, inside - static_cast<float>(index));
  };
  std::vector<std::pair<int, float>> columns(size.width);
  for (int x = 0; x < size.width; ++x) {
    columns[x] = locate(first[0] + step[0] * x, map.cols);
  }
  cv::Mat1f result(size);
  std::vector<float> line(map.cols);
  for (int y = 0; y < size.height; ++y) {
    const auto [row, down] = locate(first[1] + step[1] * y, map.rows);
    std::transform(map[row], map[row] + map.cols, map[row + 1], line.begin(),
                   [share = down](float top, float bottom) { return top + share * (bottom - top); });
    std::transform(columns.begin(), columns.end(), result[y], [&](const std::pair<int, float>& column) {
      return line[column.first] + column.second * (line[column.first + 1] - line[column.first]);
    });
  }
  return result;
}

}  // namespace

Window::Window(const cv::Rect& wanted, cv::Size frame, double most_cells)
    : frame_(frame), box_(wanted & cv::Rect({}, frame)) {
  if (box_.empty()) {
    box_ = {wanted.tl(), cv::Size()};
  }
  box_.width = std::min(std::max(box_.width, fewest_cells_across), frame.width);
  box_.height = std::min(std::max(box_.height, fewest_cells_across), frame.height);
  box_ = pushed_into(box_, frame);
  const double scale = std::min(1.0, std::sqrt(most_cells / box_.area()));
  cells_ = {std::max(cvRound(box_.width * scale), fewest_cells_across),
            std::max(cvRound(box_.height * scale), fewest_cells_across)};
  cell_px_ = pixels_per_cell(box_.size(), cells_);
}

Window Window::moved(const cv::Vec2f& step_px) const {
  Window result = *this;
  result.box_ = pushed_into(box_ + cv::Point(cvRound(step_px[0]), cvRound(step_px[1])), frame_);
  return result;
}

cv::Vec2f Window::to_cell(const cv::Vec2f& pixel) const {
  return {(pixel[0] - box_.x + 0.5F) / cell_px_[0] - 0.5F, (pixel[1] - box_.y + 0.5F) / cell_px_[1] - 0.5F};
}

cv::Vec2f Window::to_pixel(const cv::Vec2f& cell) const {
  return {(cell[0] + 0.5F) * cell_px_[0] - 0.5F + box_.x, (cell[1] + 0.5F) * cell_px_[1] - 0.5F + box_.y};
}

cv::Rect Window::to_pixels(const cv::Rect& cells) const {
  const cv::Vec2f first = to_pixel(cv::Vec2f(cells.x - 1, cells.y - 1));
  const cv::Vec2f last = to_pixel(cv::Vec2f(cells.br().x, cells.br().y));
  return cv::Rect(cv::Point(cvCeil(first[0]), cvCeil(first[1])),
                  cv::Point(cvFloor(last[0]) + 1, cvFloor(last[1]) + 1)) &
         box_;
}

vision::FlowFeatures Window::read(const vision::Normaliser& normaliser, const cv::Mat& image) const {
  cv::Mat pixels =
      normaliser.has_color() ? cv::Mat(normaliser.color(image, box_)) : cv::Mat(normaliser.grey(image, box_));
  // Twice the cells, then their means: nearly the mean over each cell, in a fraction of the time.
  while (pixels.size() != cells_) {
    cv::Size size = cells_;
    while (size.width * 2 < pixels.cols && size.height * 2 < pixels.rows) {
      size *= 2;
    }
    cv::resize(pixels, pixels, size);
  }
  return vision::features_of(pixels);
}

cv::Mat1f Window::coverage(const cv::Mat1b& mask) const {
  cv::Mat1f shares;
  mask.convertTo(shares, CV_32F, 1.0 / 255);
  cv::resize(shares, shares, cells_, 0, 0, cv::INTER_AREA);
  return shares;
}

cv::Mat1f Window::take(const cv::Mat1f& map, const Window& other, float beyond) const {
  const cv::Vec2f step(cell_px_[0] / other.cell_px_[0], cell_px_[1] / other.cell_px_[1]);
  const cv::Mat1f everywhere = resampled_map(map, other.to_cell(to_pixel({0, 0})), step, cells_);
  const cv::Vec2f first = to_cell(cv::Vec2f(other.box_.x - 0.5F, other.box_.y - 0.5F));
  const cv::Vec2f last = to_cell(cv::Vec2f(other.box_.br().x - 0.5F, other.box_.br().y - 0.5F));
  const cv::Rect shared =
      cv::Rect(cv::Point(cvCeil(first[0]), cvCeil(first[1])), cv::Point(cvCeil(last[0]), cvCeil(last[1]))) &
      cv::Rect({}, cells_);
  cv::Mat1f result(cells_, beyond);
  if (!shared.empty()) {
    everywhere(shared).copyTo(result(shared));
  }
  return result;
}

cv::Mat1f Window::enlarge(const cv::Mat1f& map, const cv::Rect& pixels) const {
  return resampled_map(map, to_cell(cv::Vec2f(pixels.x, pixels.y)), {1 / cell_px_[0], 1 / cell_px_[1]},
                       pixels.size());
}

Mask Window::mask_of(const cv::Mat1f& level) const {
  const cv::Rect cells = cv::boundingRect(level > 0);
  if (cells.empty()) {
    return {frame_, {}, {}};
  }
  const cv::Rect box = to_pixels(cells);
  return {frame_, box, enlarge(level, box) > 0};
}

void Window::serialise(const Archive& archive) {
  archive.serialise("box", box_);
  archive.serialise("cells", cells_);
  archive.require(box_.x >= 0 && box_.y >= 0 &&
                      std::min(cells_.width, cells_.height) >= fewest_cells_across &&
                      cells_.width <= box_.width && cells_.height <= box_.height &&
                      box_.width <= frame_.width - box_.x && box_.height <= frame_.height - box_.y,
                  "box");
  if (archive.is_read()) {
    cell_px_ = pixels_per_cell(box_.size(), cells_);
  }
}

void Window::serialise_map(const Archive& archive, std::string_view name, cv::Mat1f& map) const {
  archive.serialise(name, map);
  archive.require(map.size() == cells_, name);
}

void Window::serialise_appearance(const Archive& archive, vision::FlowPyramid& pyramid) const {
  vision::FlowFeatures features = pyramid.front();
  archive.serialise("looks", features);
  archive.require(features.size() == cells_, "looks");
  if (archive.is_read()) {
    pyramid = vision::pyramid_of(features);
  }
}

}  // namespace limber::tracking
