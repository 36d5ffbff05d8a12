#include "vision/recordings/clouds/cloud_file.hpp"

#include <fmt/core.h>
#include <pcl/console/print.h>
#include <pcl/filters/radius_outlier_removal.h>
#include <pcl/io/pcd_io.h>
#include <pcl/io/ply_io.h>

#include "core/entry.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/binary/temporary_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/log_silencer.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {
namespace {

using QuietPcl =
    LogSilencer<pcl::console::getVerbosityLevel, pcl::console::setVerbosityLevel, pcl::console::L_ALWAYS>;

[[noreturn]] void reject_damaged_cloud(const std::filesystem::path& file, std::string_view cause) {
  throw DamagedImage(
      fmt::format("{}: cannot be read as a cloud: {}. Replace it with a sound copy.", file.string(), cause));
}

/// PCL sets aside whatever memory a header asks for, and trusts a packed cloud's length.
void check_cloud_header(const std::filesystem::path& file) {
  constexpr std::size_t most_header_bytes = 1U << 16U;
  constexpr double most_bytes = 1U << 30U;
  InputFile input(file);
  const std::string head = input.read_some(0, most_header_bytes);
  std::map<std::string_view, double> sums;
  for (const std::string_view line : split(head, "\n")) {
    const std::vector<std::string_view> words = split(line, " \t\r");
    for (const std::string_view word : words) {
      sums[words.front()] += std::abs(parse_number(word).value_or(0));
    }
    if (!words.empty() && (words.front() == "DATA" || words.front() == "end_header")) {
      const double points = std::max({sums["POINTS"], sums["WIDTH"] * sums["HEIGHT"], sums["element"] / 3});
      if (points > max_cloud_points || 8 * points * sums["COUNT"] > 2 * most_bytes ||
          static_cast<double>(input.size()) > most_bytes) {
        reject(file,
               fmt::format("is over the limit of {} points or 1 GiB. Crop or thin it.", max_cloud_points));
      }
      return;
    }
  }
  reject_damaged_cloud(file, "it has no whole header");
}

/// PCL 1.13 packs a PLY file's red, green and blue into one field, and can do so only in that order. In any
/// other it is given a copy in which they have names of the same length that it leaves alone.
std::optional<TemporaryFile> with_plain_colors(const std::filesystem::path& file) {
  constexpr std::size_t most_header_bytes = 1U << 16U;
  std::string head = InputFile(file).read_some(0, most_header_bytes);
  head.resize(std::min(head.find("end_header"), head.size()));
  if (const std::size_t green = head.find(" green");
      green == std::string::npos || (head.find(" red") < green && green < head.find(" blue"))) {
    return std::nullopt;
  }
  for (const auto& [name, plain] :
       {std::pair(" red", " RED"), {" green", " GREEN"}, {" blue", " BLUE"}, {" alpha", " ALPHA"}}) {
    head = replaced(head, name, plain);
  }
  return std::make_optional<TemporaryFile>(file, [&](std::ostream& copy) {
    std::ifstream original(file, std::ios::binary);
    copy << head << original.seekg(std::ssize(head)).rdbuf();
  });
}

}  // namespace

PackedCloud packed_of(const pcl::PCLPointCloud2& cloud) {
  PackedCloud packed{.width = cloud.width,
                     .height = cloud.height,
                     .fields = {},
                     .order = std::endian::native,
                     .point_bytes = cloud.point_step,
                     .row_bytes = cloud.row_step,
                     .bytes = {reinterpret_cast<const char*>(cloud.data.data()), cloud.data.size()}};
  for (const pcl::PCLPointField& field : cloud.fields) {
    packed.fields[lower_case(field.name)] = {field.offset, field.datatype};
  }
  return packed;
}

Eigen::Isometry3d sensor_pose(const Eigen::Vector4f& origin, const Eigen::Quaternionf& orientation,
                              double units_per_m) {
  if (!origin.allFinite() || !(std::abs(orientation.norm() - 1) < 1e-2)) {
    return Eigen::Isometry3d::Identity();
  }
  return Eigen::Translation3d(origin.head<3>().cast<double>() / units_per_m) *
         orientation.cast<double>().normalized();
}

Cloud read_cloud(const std::filesystem::path& file, double units_per_m) try {
  check_cloud_header(file);
  const QuietPcl quiet;
  // Not a typed cloud, into which PCL 1.13 reads doubles as zeros.
  pcl::PCLPointCloud2 stored;
  Eigen::Vector4f origin = Eigen::Vector4f::Zero();
  Eigen::Quaternionf orientation = Eigen::Quaternionf::Identity();
  int version = 0;
  const bool is_ply = lower_case(file.extension().string()) == ".ply";
  const std::optional<TemporaryFile> copy = is_ply ? with_plain_colors(file) : std::nullopt;
  if ((is_ply ? pcl::PLYReader().read(copy ? copy->path() : file, stored, origin, orientation, version)
              : pcl::PCDReader().read(file, stored, origin, orientation, version)) < 0) {
    reject_damaged_cloud(file, "PCL finds it cut short or damaged");
  }
  stored.row_step = 0;  // A file has no gaps between its rows, whatever PCL says.
  Cloud cloud = unpack_cloud(packed_of(stored), units_per_m);
  cloud.viewpoint = sensor_pose(origin, orientation, units_per_m);
  return cloud;
} catch (const Malformed& error) {
  reject_damaged_cloud(file, error.what());
}

std::vector<int> without_strays(const std::vector<Eigen::Vector3f>& points, double radius) {
  const auto cloud = std::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  for (const Eigen::Vector3f& point : points) {
    cloud->emplace_back(point.x(), point.y(), point.z());
  }
  const QuietPcl quiet;
  pcl::RadiusOutlierRemoval<pcl::PointXYZ> filter;
  filter.setInputCloud(cloud);
  filter.setRadiusSearch(radius);
  filter.setMinNeighborsInRadius(2);
  pcl::Indices kept;
  if (!points.empty()) {
    filter.filter(kept);
  }
  return kept;
}

LIMBER_ENTRY(read_cloud);
LIMBER_ENTRY(without_strays);

}  // namespace limber::recordings
