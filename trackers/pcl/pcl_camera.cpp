#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/pcl.hpp>
#include <opencv2/core.hpp>

#include "trackers/pcl/packed.hpp"
#include "vision/recordings/clouds/cloud_camera.hpp"
#include "vision/recordings/files.hpp"

namespace limber {
namespace {

[[noreturn]] void reject_pcl_cloud(const recordings::Malformed& error) {
  throw InputError(
      fmt::format("the cloud cannot be used: {}. Give a sensor's points, in metres.", error.what()));
}

recordings::Cloud unpacked(const pcl::PCLPointCloud2& cloud) try {
  return recordings::unpack_cloud(recordings::packed_of(cloud), 1);
} catch (const recordings::Malformed& error) {
  reject_pcl_cloud(error);
}

}  // namespace

struct PclCamera::Drawing {
  recordings::CloudCamera camera;
  Camera intrinsics;
  Eigen::Isometry3d pose;
};

PclCamera::PclCamera(const pcl::PCLPointCloud2& first, const std::optional<Camera>& intrinsics,
                     const Eigen::Vector4f& sensor_origin, const Eigen::Quaternionf& sensor_orientation) try {
  std::optional<recordings::Calibration> calibration;
  if (intrinsics && !calibration.emplace(recordings::Calibration{*intrinsics}).is_usable()) {
    throw InputError(
        "the intrinsics cannot be used: give positive focal lengths in pixels, or no intrinsics");
  }
  recordings::Cloud cloud = unpacked(first);
  cloud.viewpoint =
      recordings::sensor_pose(sensor_origin.head<3>().cast<double>(), sensor_orientation.cast<double>());
  const recordings::CloudCamera camera(cloud, calibration);
  recordings::RawStream stream;
  camera.describe_in(stream);
  drawing_ = std::make_shared<const Drawing>(Drawing{camera, stream.rig.color->camera, stream.mount});
} catch (const recordings::Malformed& error) {
  reject_pcl_cloud(error);
}

Frame PclCamera::frame_of(const pcl::PCLPointCloud2& cloud) const {
  Frame frame = drawing_->camera.frame_of(unpacked(cloud));
  frame.camera = drawing_->intrinsics;
  frame.pose = drawing_->pose;
  frame.time_s = static_cast<double>(cloud.header.stamp) / 1e6;
  frame.index = cloud.header.seq;
  return frame;
}

cv::Mat1b PclCamera::mask_of(const pcl::PCLPointCloud2& cloud, const pcl::Indices& object) const {
  const recordings::Cloud whole = unpacked(cloud);
  recordings::Cloud part;
  for (const auto index : object) {
    if (index < 0 || std::cmp_greater_equal(index, whole.points.size())) {
      throw InputError(
          fmt::format("the object has point {}, but the cloud has {}: give indices into this cloud", index,
                      whole.points.size()));
    }
    part.points.push_back(whole.points[index]);
  }
  return drawing_->camera.frame_of(part).depth > 0;
}

}  // namespace limber
