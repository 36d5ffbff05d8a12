#pragma once

#include <pcl/PCLPointCloud2.h>

#include "vision/recordings/clouds/cloud.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings {

/// It refers to the cloud's bytes.
[[nodiscard]] inline PackedCloud packed_of(const pcl::PCLPointCloud2& cloud) {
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

}  // namespace limber::recordings
