#include "trackers/segment/channels.hpp"

#include <opencv2/imgproc.hpp>

#include "core/numbers.hpp"
#include "shapes/level_set/runs.hpp"
#include "vision/image/normaliser.hpp"

namespace limber::tracking::segmentation {
namespace {

cv::Mat gaussian_kernel(double sigma) {
  return cv::getGaussianKernel(2 * static_cast<int>(std::ceil(3 * sigma)) + 1, sigma, CV_32F);
}

void blur_across_slices(shapes::Field& field, double sigma) {
  constexpr int strip_width = 4096;  // Keeps the filter's rows in the cache.
  const cv::Mat1f slices_as_rows(field.grid.size.z(), field.grid.strides().z(), field.values.data());
  for (int left = 0; left < slices_as_rows.cols; left += strip_width) {
    const cv::Mat strip = slices_as_rows.colRange(left, std::min(left + strip_width, slices_as_rows.cols));
    cv::sepFilter2D(strip.clone(), strip, CV_32F, cv::Mat1f::ones(1, 1), gaussian_kernel(sigma), {-1, -1}, 0,
                    cv::BORDER_REPLICATE);
  }
}

/// Dims what is rare, lies outside the start, and is far brighter or darker than all else.
void clip_outliers(shapes::Field& channel, const std::vector<shapes::CellRun>& start) {
  constexpr int sample_size = 4000;
  constexpr double rare = 0.02;
  Eigen::Map<Eigen::ArrayXf> values(channel.values.data(), channel.grid.count());
  std::vector<float> sample = sample_of(channel, sample_size);
  std::pair<double, double> core(quantile(sample, rare), quantile(sample, 1 - rare));
  for (const auto& [begin, end] : start) {
    core = {std::min<double>(core.first, values.segment(begin, end - begin).minCoeff()),
            std::max<double>(core.second, values.segment(begin, end - begin).maxCoeff())};
  }
  const auto [least, most] = vision::without_outliers({values.minCoeff(), values.maxCoeff()}, core);
  values = values.max(static_cast<float>(least)).min(static_cast<float>(most));
}

}  // namespace

Channels blurred_channels(const std::vector<cv::Mat>& slices, const shapes::Field& start, double blur_px) {
  const shapes::Grid& grid = start.grid;
  const cv::Mat kernel = gaussian_kernel(blur_px);
  const std::vector<shapes::CellRun> marked = shapes::runs_inside(start);
  Channels channels;
  cv::Mat plane;
  for (int channel = 0; channel < std::min(slices.front().channels(), 3); ++channel) {
    shapes::Field& field = channels.emplace_back(grid);
    for (int z = 0; z < grid.size.z(); ++z) {
      cv::extractChannel(slices[z], plane, channel);
      plane.convertTo(slice_of(field, z), CV_32F);
    }
    clip_outliers(field, marked);
    for (int z = 0; z < grid.size.z(); ++z) {
      const cv::Mat1f slice = slice_of(field, z);
      cv::sepFilter2D(slice.clone(), slice, CV_32F, kernel, kernel, {-1, -1}, 0, cv::BORDER_REPLICATE);
    }
    if (grid.axes() == 3) {
      blur_across_slices(field, blur_px / grid.spacing.z());
    }
  }
  return channels;
}

std::vector<float> sample_of(const shapes::Field& field, int count) {
  constexpr std::int64_t prime = 2147483647;  // Scatters the sample over rows and columns alike.
  std::vector<float> sample(count);
  for (int i = 0; i < count; ++i) {
    sample[i] = field.values[i * prime % field.grid.count()];
  }
  return sample;
}

shapes::Field edge_strength(const Channels& channels) {
  using Row = Eigen::Map<const Eigen::ArrayXf>;
  const shapes::Grid& grid = channels.front().grid;
  const int width = grid.size.x();
  shapes::Field edges(grid);
  for (int start = 0; start < grid.count(); start += width) {
    const auto [back, ahead] = grid.steps_from(grid.cell(start));
    Eigen::Map<Eigen::ArrayXf> sum(&edges.values[start], width);
    for (const shapes::Field& channel : channels) {
      const float* row = &channel.values[start];
      sum.segment(1, width - 2) += (Row(row + 2, width - 2) - Row(row, width - 2)).square();
      for (int axis = 1; axis < grid.axes(); ++axis) {
        sum += (Row(row + ahead[axis], width) - Row(row + back[axis], width)).square() /
               square(grid.spacing[axis]);
      }
    }
    sum = sum.sqrt() / 2;
  }
  return edges;
}

}  // namespace limber::tracking::segmentation
