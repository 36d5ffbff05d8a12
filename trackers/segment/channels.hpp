#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "shapes/level_set/field.hpp"

namespace limber::tracking::segmentation {

/// The one or three colours of an image or a stack, in the file's own range.
using Channels = std::vector<shapes::Field>;

/// An image that shares the field's values.
[[nodiscard]] inline cv::Mat1f slice_of(shapes::Field& field, int z = 0) {
  return {field.grid.size.y(), field.grid.size.x(), &field.values[field.grid.index(0, 0, z)]};
}

[[nodiscard]] Channels blurred_channels(const std::vector<cv::Mat>& slices, const shapes::Field& start,
                                        double blur_px);

/// The length of the gradient, over all channels.
[[nodiscard]] shapes::Field edge_strength(const Channels& channels);

[[nodiscard]] std::vector<float> sample_of(const shapes::Field& field, int count);

}  // namespace limber::tracking::segmentation
