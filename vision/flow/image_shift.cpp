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

cv::Vec2f ImageShift::camera_jump_to(const cv::Mat& image) {
  constexpr double least_response = 0.2;  // Unrelated images give about a tenth.
  const cv::Mat1f now = thumbnail_of(image);
  double response = 0;
  const cv::Mat1f last = std::exchange(last_, now);
  const cv::Vec2f shift = cv::Vec2d(cv::phaseCorrelate(last, now, cv::noArray(), &response) * cell_px_);
  // Among look-alikes, a peak may take one to another, and explain nothing else. What comes into view is
  // unexplained too.
  const auto mismatch = [&](const cv::Vec2f& by_px) {
    cv::Mat1f moved;
    cv::warpAffine(last, moved, cv::Matx23d(1, 0, by_px[0] / cell_px_, 0, 1, by_px[1] / cell_px_),
                   now.size());
    return cv::norm(moved, now, cv::NORM_L2SQR);
  };
  const double share = response > least_response ? mismatch(shift) / mismatch(step_px_) : 1;
  const cv::Vec2f jolt = share < 0.5 ? shift - step_px_ : cv::Vec2f();
  step_px_ = share < 1 ? shift : step_px_;
  return jolt;
}

void ImageShift::serialise(const Archive& archive) {
  if (archive.is_read()) {
    last_ = 0;  // The first frame is no stand-in for the last.
  }
  archive.hint("last", last_);
  archive.hint("step_px", step_px_);
}

}  // namespace limber::vision
