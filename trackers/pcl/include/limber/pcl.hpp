#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/conversions.h>
#include <pcl/point_cloud.h>
#include <pcl/point_types.h>

#include <limber/trackers/result.hpp>
#include <limber/vision/frame.hpp>
#include <memory>
#include <optional>

// PCL's clouds and meshes to limber's, and back. Lengths are in metres on both sides.
namespace limber {

/// Turns a sensor's clouds into frames, all through one camera. The pixels of an organised cloud stay as they
/// are, and any other cloud is drawn. Results are in the clouds' frame. A point needs x, y and z, and may
/// have a colour. All functions throw InputError for a cloud that they cannot use.
class PclCamera {
 public:
  /// Works out the camera from the first cloud, unless its intrinsics are given.
  template <typename Point>
  explicit PclCamera(const pcl::PointCloud<Point>& first, const std::optional<Camera>& intrinsics = {})
      : PclCamera(packed(first), intrinsics, first.sensor_origin_, first.sensor_orientation_) {}

  explicit PclCamera(const pcl::PCLPointCloud2& first, const std::optional<Camera>& intrinsics = {},
                     const Eigen::Vector4f& sensor_origin = Eigen::Vector4f::Zero(),
                     const Eigen::Quaternionf& sensor_orientation = Eigen::Quaternionf::Identity());

  /// Its time and index are the stamp and the sequence number of the cloud's header.
  template <typename Point>
  [[nodiscard]] Frame frame_of(const pcl::PointCloud<Point>& cloud) const {
    return frame_of(packed(cloud));
  }
  [[nodiscard]] Frame frame_of(const pcl::PCLPointCloud2& cloud) const;

  /// The mask with which to start a tracker on some points of a cloud, such as a cluster.
  template <typename Point>
  [[nodiscard]] cv::Mat1b mask_of(const pcl::PointCloud<Point>& cloud, const pcl::Indices& object) const {
    return mask_of(packed(cloud), object);
  }
  [[nodiscard]] cv::Mat1b mask_of(const pcl::PCLPointCloud2& cloud, const pcl::Indices& object) const;

 private:
  template <typename Point>
  static pcl::PCLPointCloud2 packed(const pcl::PointCloud<Point>& cloud) {
    pcl::PCLPointCloud2 message;
    pcl::toPCLPointCloud2(cloud, message);
    return message;
  }

  struct Drawing;
  std::shared_ptr<const Drawing> drawing_;
};

/// All points in order, also those that are not finite.
template <typename Point>
[[nodiscard]] Points from_pcl(const pcl::PointCloud<Point>& cloud) {
  Points points(3, cloud.size());
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    points.col(i) << cloud[i].x, cloud[i].y, cloud[i].z;
  }
  return points;
}

/// A surface, cleaned as by `read_mesh`; or a curve, if each polygon has two corners. Throws InputError if it
/// is neither.
[[nodiscard]] Mesh from_pcl(const pcl::PolygonMesh& mesh);

[[nodiscard]] pcl::PointCloud<pcl::PointXYZ> to_pcl(const Points& points);

/// The triangles, or else the segments as polygons with two corners.
[[nodiscard]] pcl::PolygonMesh to_pcl(const Mesh& mesh);

/// The result's points, labelled with their ids, and stamped with its time.
[[nodiscard]] pcl::PointCloud<pcl::PointXYZL> to_pcl(const Result& result);

}  // namespace limber
