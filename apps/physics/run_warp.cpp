#include <fmt/ranges.h>

#include <limber/shapes/mesh_io.hpp>
#include <limber/trackers/warp.hpp>
#include <limber/vision/recording.hpp>
#include <opencv2/core.hpp>

#include "apps/console.hpp"
#include "apps/physics/settings.hpp"
#include "io/folders/single_file.hpp"
#include "io/sources/slices.hpp"
#include "shapes/mesh/geometry.hpp"
#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

/// One number stands for three.
Eigen::Array3d three_of(std::string_view flag, const std::vector<double>& numbers, double fallback) {
  Eigen::Array3d values = numbers.size() == 3
                              ? Eigen::Array3d(numbers.data())
                              : Eigen::Array3d::Constant(numbers.empty() ? fallback : numbers.front());
  if (numbers.size() == 2 || numbers.size() > 3 || !values.allFinite() ||
      (fallback > 0 && !(values > 0).all())) {
    throw InputError(
        fmt::format("{} {} will not do. Give x,y,z in the meshes' unit.", flag, fmt::join(numbers, ",")));
  }
  return values;
}

/// As pixels, with z a slice or a depth.
Points in_image(Points vertices, const WarpSettings& settings, cv::Size size) {
  if (settings.camera.empty()) {
    return (vertices.array().colwise() - three_of("--origin", settings.origin, 0)).colwise() /
           three_of("--voxel-size", settings.voxel_size, 1);
  }
  const recordings::Calibration calibration = recordings::read_camera(settings.camera).calibration;
  const Camera camera = calibration.size.empty() ? calibration.camera : calibration.scaled_to(size).camera;
  for (auto vertex : vertices.colwise()) {
    vertex.head<2>() = camera.project(vertex);
  }
  return vertices;
}

}  // namespace

void run_warp(const WarpSettings& settings) {
  const std::vector<cv::Mat> slices = io::read_slices(settings.image, {}, print_warning).images;
  const bool is_volume = slices.size() > 1;
  if (!settings.camera.empty() && (is_volume || !settings.voxel_size.empty() || !settings.origin.empty())) {
    throw InputError("--camera is for one picture, without --voxel-size and --origin. Leave it out.");
  }
  if (is_volume ? !recordings::is_tiff_name(settings.out)
                : !recordings::is_image_name(settings.out.filename())) {
    recordings::reject(
        settings.out, fmt::format("is no name for {}. Let it end in {}.", is_volume ? "a stack" : "a picture",
                                  is_volume ? ".tif" : ".png"));
  }
  if (const std::string ending = recordings::lower_case(settings.out.extension().string());
      slices.front().depth() != CV_8U && ending != ".png" && !recordings::is_tiff_name(settings.out)) {
    recordings::reject(settings.out, "cannot hold 16 bits. Let it end in .png or .tif.");
  }
  io::check_out(settings.out, settings.overwrite, [&](const std::filesystem::path& file) {
    return !std::filesystem::equivalent(file, settings.image) &&
           !std::filesystem::equivalent(std::filesystem::absolute(file).parent_path(), settings.image);
  });
  Mesh before = read_mesh(settings.from);
  const Mesh after = read_mesh(settings.to);
  if (!shapes::has_grown_from(after, before)) {
    recordings::reject(
        settings.to,
        fmt::format(
            "is not the mesh of {}. Give two frames of one result; if it grew, the earlier as --from.",
            settings.from.string()));
  }
  before.vertices = in_image(before.vertices, settings, slices.front().size());
  const Points moved =
      in_image(after.vertices.leftCols(before.vertices.cols()), settings, slices.front().size());
  const std::vector<cv::Mat> warped = is_volume ? warp_volume(slices, before, moved)
                                                : std::vector{warp_picture(slices.front(), before, moved)};
  io::publish_file(settings.out, [&](const std::filesystem::path& draft) {
    if (!is_volume) {
      recordings::write_image(draft, warped.front());
    } else {
      recordings::write_pages(draft, warped);
    }
  });
  const Eigen::Vector3d sides = moved.rowwise().maxCoeff() - moved.rowwise().minCoeff();
  if (sides.head<2>().maxCoeff() < 3 ||
      std::ranges::all_of(warped, [](const cv::Mat& slice) { return cv::norm(slice) == 0; })) {
    print_warning(
        "the mesh covers next to nothing of the image. Give --camera, or --voxel-size and --origin.");
  }
}

}  // namespace limber::apps
