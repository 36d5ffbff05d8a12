#include "fuzz/fuzzing.hpp"
#include "vision/recordings/calibration/camera_file.hpp"
#include "vision/recordings/calibration/pose_file.hpp"
#include "vision/recordings/folders/layout.hpp"

/// Intrinsics, poses and with them all tables, and TUM's lists.
void limber::fuzz::feed(std::string_view bytes) {
  const std::filesystem::path file = as_file(bytes, "rgb.txt");
  allowing_refusal([&] { return recordings::read_camera(file); });
  recordings::Warnings warnings;
  allowing_refusal([&] { return recordings::read_poses(file, {1e9, 1}, warnings)({1, 0, 1e9}); });
  allowing_refusal([&] { return recordings::layout_of_folder(file.parent_path(), {}); });
}
