#pragma once

#include <algorithm>
#include <fstream>
#include <limber/trackers/tracker.hpp>
#include <sstream>

#include "tests/rooms.hpp"
#include "trackers/state/state_bytes.hpp"
#include "vision/image/archived_images.hpp"
#include "vision/image/imgproc.hpp"

namespace limber::test {

/// What `resume` needs to be given again.
inline std::shared_ptr<const ParametricShape> own_shape(const TrackerOptions& options) {
  const auto* const own = std::get_if<std::shared_ptr<const ParametricShape>>(&options.shape);
  return own != nullptr ? *own : nullptr;
}

/// In all but the timings.
inline bool are_same(const Result& one, const Result& other) {
  const auto is_same_point = [](const TrackedPoint& a, const TrackedPoint& b) {
    return a.id == b.id && a.position == b.position && a.pixel == b.pixel && a.visible == b.visible &&
           a.strain.has_value() == b.strain.has_value() &&
           (!a.strain || *a.strain == *b.strain || (a.strain->hasNaN() && b.strain->hasNaN()));
  };
  const auto is_same_value = [](const auto& a, const auto& b) {
    return a.name == b.name && (a.value == b.value || (std::isnan(a.value) && std::isnan(b.value)));
  };
  return one.label == other.label && one.parent == other.parent && one.time_s == other.time_s &&
         one.status == other.status && one.confidence == other.confidence &&
         one.vertex_visible == other.vertex_visible && one.mesh.vertices == other.mesh.vertices &&
         one.mesh.segments == other.mesh.segments && one.mesh.triangles == other.mesh.triangles &&
         cv::norm(one.mask.whole(), other.mask.whole()) == 0 &&
         one.material.has_value() == other.material.has_value() && one.strain.stress == other.strain.stress &&
         std::ranges::equal(one.points, other.points, is_same_point) &&
         std::ranges::equal(one.measures, other.measures, is_same_value) &&
         std::ranges::equal(one.parameters, other.parameters, is_same_value);
}

/// The parts of a released state that a state of today lacks, or has in another type.
inline std::vector<std::string> parts_lost(const std::string& released, const std::string& today) {
  const NamedBlocks now = decode_state(today);
  std::vector<std::string> lost;
  for (const auto& [name, block] : decode_state(released)) {
    if (name.ends_with("renewal/frame/depth_m")) {
      continue;  // It holds one constant, the distance of the image plane.
    }
    if (!now.contains(name) || now.at(name).kind != block.kind || now.at(name).width != block.width) {
      lost.push_back(name);
    }
  }
  return lost;
}

/// The mean distance between their points. Infinite unless the label and the ids are the same.
inline double gap_between(const Result& one, const Result& other) {
  if (one.label != other.label ||
      !std::ranges::equal(one.points, other.points, {}, &TrackedPoint::id, &TrackedPoint::id)) {
    return std::numeric_limits<double>::infinity();
  }
  double sum = 0;
  for (std::size_t index = 0; index < one.points.size(); ++index) {
    sum += (one.points[index].position - other.points[index].position).norm();
  }
  return sum / static_cast<double>(one.points.size());
}

/// A state that has been changed and sealed again.
template <typename Change>
std::string altered(const std::string& state, Change change) {
  NamedBlocks blocks = decode_state(state);
  change(blocks);
  return encode_state(blocks);
}

/// As a later release might find it. The first mask lacks a sliver, so the model is built differently.
inline std::string with_other_mesh(const std::string& state) {
  return altered(state, [](NamedBlocks& blocks) {
    cv::Mat labels = image_of(blocks.at("labels")).value();
    const int left = cv::boundingRect(labels != 0).x;
    labels.colRange(left + 1, left + 3) = 0;  // Its box stays, since that sets the unit of a state in video.
    blocks.at("labels") = block_of(labels);
  });
}

/// A state of data/states/.
inline std::string released_state(const std::string& name) {
  std::ostringstream bytes;
  bytes << std::ifstream(LIMBER_DATA_DIR "/states/" + name, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace limber::test
