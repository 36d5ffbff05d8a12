#include <Eigen/Geometry>
#include <limber/error.hpp>
#include <limber/trackers/warp.hpp>
#include <opencv2/imgproc.hpp>

#include "physics/solvers/skin_fit.hpp"
#include "shapes/mesh/geometry.hpp"
#include "shapes/query/closest.hpp"

namespace limber {
namespace {

constexpr double on_the_edge = -1e-9;
constexpr float nowhere = -10;

void check_warp(const Mesh& before, const Points& after, const cv::Mat& image) {
  if (image.empty() || before.triangles.empty() || !shapes::is_whole(before) ||
      after.cols() != before.vertices.cols() || !after.allFinite()) {
    throw InputError(
        "the image and the two shapes do not go together: give the same surface or solid in two poses");
  }
}

/// Calls `visit` with each point of a grid that is in the box around some corners.
template <typename Visit>
void for_each_cell_near(const Points& corners, const Eigen::Array3d& size, Visit visit) {
  const Eigen::Array3i first = corners.rowwise().minCoeff().array().ceil().max(0).min(size).cast<int>();
  const Eigen::Array3i last = corners.rowwise().maxCoeff().array().floor().max(-1).min(size - 1).cast<int>();
  for (int z = first.z(); z <= last.z(); ++z) {
    for (int y = first.y(); y <= last.y(); ++y) {
      for (int x = first.x(); x <= last.x(); ++x) {
        visit(x, y, z);
      }
    }
  }
}

/// Tetrahedra around a surface, and where their nodes go when it moves.
std::pair<Mesh, Points> filled(const Mesh& surface, const Points& after) {
  constexpr int nodes = 2000;
  const physics::Body body = physics::solid_body(shapes::enclose(surface, nodes), 1, {1, 0});
  return {body.rest, body.rest.vertices + physics::SkinFit(body).nodes_for(after - surface.vertices)};
}

/// Blends the eight voxels around a place.
void sample_volume(const std::vector<cv::Mat>& slices, const Eigen::Vector3d& place, float* channels) {
  const cv::Mat& first = slices.front();
  const Eigen::Array3d size(first.cols, first.rows, static_cast<double>(slices.size()));
  std::fill_n(channels, first.channels(), 0.0F);
  for (int bits = 0; bits < 8; ++bits) {
    const Eigen::Array3d voxel =
        place.array().floor() + Eigen::Array3i(bits & 1, bits >> 1 & 1, bits >> 2).cast<double>();
    if ((voxel >= 0 && voxel < size).all()) {
      const auto weight = static_cast<float>((1 - (voxel - place.array()).abs()).prod());
      const auto* const values = slices[static_cast<std::size_t>(voxel.z())].ptr<float>(
          static_cast<int>(voxel.y()), static_cast<int>(voxel.x()));
      std::transform(channels, channels + first.channels(), values, channels,
                     [&](float sum, float value) { return sum + weight * value; });
    }
  }
}

}  // namespace

cv::Mat warp_picture(const cv::Mat& picture, const Mesh& before, const Points& after) {
  check_warp(before, after, picture);
  Points flat = after;
  flat.row(2).setZero();
  cv::Mat2f sources(picture.size(), {nowhere, nowhere});
  cv::Mat1d depths(picture.size(), HUGE_VAL);
  for (const Triangle& triangle : before.triangles) {
    for_each_cell_near(flat(Eigen::indexing::all, triangle), Eigen::Array3d(picture.cols, picture.rows, 1),
                       [&](int u, int v, int /*z*/) {
                         const Eigen::Vector3d weights =
                             shapes::barycentric(Eigen::Vector3d(u, v, 0), triangle, flat);
                         if (const double depth = shapes::point_on(triangle, weights).of(after).z();
                             weights.minCoeff() >= on_the_edge && depth < depths(v, u)) {
                           depths(v, u) = depth;
                           const Eigen::Vector3f source =
                               shapes::point_on(triangle, weights).of(before.vertices).cast<float>();
                           sources(v, u) = {source.x(), source.y()};
                         }
                       });
  }
  cv::Mat warped;
  cv::remap(picture, warped, sources, cv::noArray(), cv::INTER_LINEAR);
  return warped;
}

std::vector<cv::Mat> warp_volume(const std::vector<cv::Mat>& slices, const Mesh& before,
                                 const Points& after) {
  check_warp(before, after, slices.empty() ? cv::Mat() : slices.front());
  const std::pair<Mesh, Points> solid =
      before.tetrahedra.empty() ? filled(before, after) : std::pair(before, after);
  std::vector<cv::Mat> values(slices.size());
  std::vector<cv::Mat> warped(slices.size());
  for (std::size_t z = 0; z < slices.size(); ++z) {
    if (slices[z].size() != slices.front().size() || slices[z].type() != slices.front().type()) {
      throw InputError("the slices differ in size or type: give them all alike");
    }
    slices[z].convertTo(values[z], CV_32F);
    warped[z] = cv::Mat::zeros(values[z].size(), values[z].type());
  }
  const Eigen::Array3d size(slices.front().cols, slices.front().rows, static_cast<double>(slices.size()));
  for (const Tetrahedron& corners : solid.first.tetrahedra) {
    const Points now = solid.second(Eigen::indexing::all, corners);
    const Points then = solid.first.vertices(Eigen::indexing::all, corners);
    const Eigen::Matrix3d to_weights = Eigen::Matrix3d(now.rightCols<3>().colwise() - now.col(0)).inverse();
    for_each_cell_near(now, size, [&](int x, int y, int z) {
      const Eigen::Vector3d weights = to_weights * (Eigen::Vector3d(x, y, z) - now.col(0));
      if (weights.minCoeff() >= on_the_edge && 1 - weights.sum() >= on_the_edge) {
        sample_volume(values, (1 - weights.sum()) * then.col(0) + then.rightCols<3>() * weights,
                      warped[z].ptr<float>(y, x));
      }
    });
  }
  for (cv::Mat& slice : warped) {
    slice.convertTo(slice, slices.front().depth());
  }
  return warped;
}

}  // namespace limber
