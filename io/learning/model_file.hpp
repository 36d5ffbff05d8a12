#pragma once

#include <filesystem>
#include <limber/trackers/learning.hpp>
#include <opencv2/core/mat.hpp>

namespace limber::io {

/// The share of the examples' variance that each mode holds.
[[nodiscard]] Eigen::VectorXd variance_shares(const LearnedShape& shape);

/// The shape at -2, 0 and +2 standard deviations of one mode, side by side; in 3D, from three sides.
[[nodiscard]] cv::Mat3b mode_image(const LearnedShape& shape, int mode);

/// Where the images of a model's modes lie.
[[nodiscard]] std::filesystem::path modes_folder(const std::filesystem::path& model);

/// Learns from the examples that `source` gave, and writes the model with an image of each mode. Throws
/// InputError, before the work if that would replace what it must not.
LearnedShape learn_to_file(const std::vector<ShapeExample>& examples, const std::filesystem::path& source,
                           const std::filesystem::path& out, bool overwrite);

}  // namespace limber::io
