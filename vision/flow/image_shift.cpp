#include "vision/flow/image_shift.hpp"

#include <utility>

#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::vision {
namespace {

constexpr int most_cells = 128;  // To a side.
constexpr int widest_cell_px =
    4;  // Of a larger image only the middle is read, in which small things still show.

}  // namespace

ImageShift::ImageShift(const cv::Mat& first)
    : cell_px_(std::clamp(std::min(first.rows, first.cols) / (most_cells / 2), 1, widest_cell_px)),
      last_(thumbnail_of(first)) {}

cv::Mat1f ImageShift::thumbnail_of(const cv::Mat& image) const {
  const cv::Size cells(std::min(image.cols / cell_px_, most_cells),
                       std::min(image.rows / cell_px_, most_cells));
  const cv::Size spare = image.size() - cells * cell_px_;
  cv::Mat small;
  cv::resize(image(cv::Rect(cv::Point(spare / 2), cells * cell_px_)), small, cells, 0, 0, cv::INTER_AREA);
  cv::Mat1f grey;
  cv::reduce(small.reshape(1, cells.area()), grey, 1, cv::REDUCE_AVG, CV_32F);
  return cv::Mat1f(grey - cv::mean(grey)).reshape(1, cells.height);
}

cv::Vec2f ImageShift::jolt_to(const cv::Mat& image) {
  constexpr double least_response = 0.2;  // Unrelated images give about a tenth.
  const cv::Mat1f now = thumbnail_of(image);
  double response = 0;
  const cv::Point2d shift = cv::phaseCorrelate(std::exchange(last_, now), now, cv::noArray(), &response);
  if (!(response > least_response)) {
    return {};
  }
  const cv::Vec2f before = std::exchange(step_px_, cv::Vec2d(shift * cell_px_));
  return step_px_ - before;
}

void ImageShift::serialise(const Archive& archive) {
  if (archive.is_read()) {
    last_ = 0;  // The first frame is no stand-in for the last.
  }
  archive.hint("last", last_);
  archive.hint("step_px", step_px_);
}

}  // namespace limber::vision
