#pragma once

#include <limber/shapes/mesh.hpp>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace limber {

// Both keep the size and type of the image, and leave black what the deformed mesh does not cover. They throw
// InputError unless `after` has one finite place for each vertex of `before`.

/// Carries an image along with the triangles of a mesh. x and y are pixels. Where the mesh overlaps itself,
/// the part with the lower z is in front.
[[nodiscard]] cv::Mat warp_picture(const cv::Mat& picture, const Mesh& before, const Points& after);

/// Carries a stack of slices along with a solid. x and y are pixels, and z counts slices. If the solid has no
/// tetrahedra, its inside follows its surface smoothly.
[[nodiscard]] std::vector<cv::Mat> warp_volume(const std::vector<cv::Mat>& slices, const Mesh& before,
                                               const Points& after);

}  // namespace limber
