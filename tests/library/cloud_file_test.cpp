#include "vision/recordings/clouds/cloud_file.hpp"

#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include <random>

#include "tests/catch.hpp"
#include "tests/input_error.hpp"
#include "tests/scratch_folder.hpp"

namespace limber::test {
namespace {

/// Organised, with holes, and with fields and padding that limber has no use for.
pcl::PointCloud<pcl::PointXYZRGBL> random_cloud() {
  std::mt19937 random(7);
  std::uniform_real_distribution<float> place(-2, 2);
  pcl::PointCloud<pcl::PointXYZRGBL> cloud(12, 9);
  for (pcl::PointXYZRGBL& point : cloud) {
    point.getVector3fMap() << place(random), place(random), place(random);
    point.rgba = random() | 0xFF000000;
    if (random() % 5 == 0) {
      point.getVector3fMap().setConstant(NAN);
    }
  }
  cloud.is_dense = false;
  cloud.sensor_origin_ << 0.1F, -0.2F, 0.3F, 0;
  cloud.sensor_orientation_ = Eigen::AngleAxisf(0.4F, Eigen::Vector3f(2, 1, 2) / 3);
  return cloud;
}

TEST_CASE("A cloud reads as PCL wrote it, in each of its forms") {
  const auto written = random_cloud();
  pcl::PCLPointCloud2 blob;
  pcl::toPCLPointCloud2(written, blob);
  const int form = GENERATE(range(0, 7));
  CAPTURE(form);
  const ScratchFolder folder;
  const std::string file = folder / (form < 3 ? "a.pcd" : "a.ply");
  const auto& origin = written.sensor_origin_;
  const auto& turn = written.sensor_orientation_;
  REQUIRE((form == 0   ? pcl::PCDWriter().writeASCII(file, blob, origin, turn)
           : form == 1 ? pcl::PCDWriter().writeBinary(file, blob, origin, turn)
           : form == 2 ? pcl::PCDWriter().writeBinaryCompressed(file, blob, origin, turn)
                       : pcl::PLYWriter().write(file, blob, origin, turn, form % 2 == 0, form < 5)) == 0);

  const recordings::Cloud read = recordings::read_cloud(file, 1);
  REQUIRE(read.points.size() == written.size());
  REQUIRE(read.colors.size() == written.size());
  CHECK(read.width == written.width);
  for (std::size_t index = 0; index < written.size(); ++index) {
    const pcl::PointXYZRGBL& point = written[index];
    REQUIRE(read.points[index].allFinite() == std::isfinite(point.x));
    if (std::isfinite(point.x)) {
      CHECK((read.points[index].cast<float>() - point.getVector3fMap()).norm() < 1e-5);
      CHECK(read.colors[index] == cv::Vec3b(point.b, point.g, point.r));
    }
  }
  Eigen::Vector4f pcl_origin = Eigen::Vector4f::Zero();
  Eigen::Quaternionf pcl_turn = Eigen::Quaternionf::Identity();
  int version = 0;
  REQUIRE((form < 3 ? pcl::PCDReader().read(file, blob, pcl_origin, pcl_turn, version)
                    : pcl::PLYReader().read(file, blob, pcl_origin, pcl_turn, version)) == 0);
  CHECK((read.viewpoint.translation().cast<float>() - pcl_origin.head<3>()).norm() < 1e-5);
  CHECK((read.viewpoint.linear().cast<float>() - pcl_turn.matrix()).norm() < 1e-5);
}

TEST_CASE("A row of a text cloud with a value too many or too few is refused, and shifts no other") {
  const std::string row = GENERATE("4 5 6 7\n", "4 5\n");
  const auto [name, header] =
      GENERATE(table<std::string, std::string>({{"a.pcd", "FIELDS x y z\nPOINTS 3\nDATA ascii\n"},
                                                {"a.ply",
                                                 "ply\nformat ascii 1.0\nelement vertex 3\nproperty float "
                                                 "x\nproperty float y\nproperty float z\nend_header\n"}}));
  const ScratchFolder folder;
  const auto file = folder.write(name, header + "1 2 3\n" + row + "7 8 9\n");
  CHECK_THAT(input_error([&] { return recordings::read_cloud(file, 1); }), ContainsSubstring("end of a row"));
}

TEST_CASE("A PLY cloud keeps colours whose bits are no number, and may have a stray line in its header") {
  const ScratchFolder folder;
  const auto file =
      folder.write("a.ply",
                   "ply\nformat binary_little_endian 1.0\nMade by a scanner\nelement vertex 1\nproperty "
                   "uchar x\nproperty uchar "
                   "y\nproperty uchar z\nproperty float rgb\nend_header\n\x01\x02\x03\x21\x42\x90\xFF");
  CHECK(recordings::read_cloud(file, 1).colors.at(0) == cv::Vec3b(0x21, 0x42, 0x90));
}

}  // namespace
}  // namespace limber::test
