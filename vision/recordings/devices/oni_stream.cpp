#include <fmt/core.h>

#include <cmath>
#include <opencv2/core.hpp>

#include "vision/recordings/binary/byte_reader.hpp"
#include "vision/recordings/binary/depth_codecs.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/devices/primesense.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

// OpenNI's own player crashes on a file that is cut off, so the format is read here.
namespace limber::recordings {
namespace {

using std::uint32_t;
using std::uint64_t;

enum class OniRecord : uint32_t {
  oldest_node = 2,
  whole_number = 3,
  bytes = 6,
  data = 10,
  end = 11,
  older_node = 12,
  node = 13,
};

/// One stream of a file.
struct OniNode {
  static constexpr uint32_t depth_kind = 2;
  static constexpr uint32_t color_kind = 3;

  struct ImageRecord {
    double time_s;
    uint64_t place;
    uint64_t bytes;
  };

  uint32_t kind = 0;
  std::string codec;
  std::map<std::string, std::string> properties;  ///< As they were at the first image.
  std::vector<ImageRecord> images;

  template <typename Value>
  [[nodiscard]] Value property(const std::string& name) const {
    const auto found = properties.find(name);
    return found == properties.end() || found->second.size() < sizeof(Value)
               ? Value()
               : ByteReader(found->second).read<Value>();
  }

  [[nodiscard]] cv::Size full_size() const {
    const auto mode = property<std::array<uint32_t, 2>>("xnMapOutputMode");
    return checked_size(mode[0], mode[1]);
  }

  /// The part that was recorded, as it lies in the file's images.
  [[nodiscard]] cv::Rect window() const {
    const auto part = property<std::array<std::uint16_t, 6>>("xnCropping");
    const cv::Rect whole({}, full_size());
    return part[0] == 0 ? whole : cv::Rect({part[2], part[3]}, checked_size(part[4], part[5]));
  }

  [[nodiscard]] bool is_mirrored() const { return property<uint32_t>("xnMirror") != 0; }
};

/// Walks the records, and returns whether it reached the one that ends a file.
bool read_nodes(InputFile& file, std::map<uint32_t, OniNode>& nodes) {
  constexpr uint64_t first_record = 24;
  constexpr std::size_t most_nodes = 64;
  const std::string version = file.read(4, 4);
  const uint64_t head_bytes =
      version[1] == 0 && version[2] == 0 ? 24 : 28;  // Places have 64 bits from 1.0.1 on.
  for (uint64_t place = first_record; file.holds(place, head_bytes) && nodes.size() <= most_nodes;) {
    const std::string head = file.read(place, head_bytes);
    const auto [signature, type, id, field_bytes, payload_bytes] =
        ByteReader(head).read<std::array<uint32_t, 5>>();
    const auto record = static_cast<OniRecord>(type);
    if (!head.starts_with("NIR") || field_bytes < head_bytes ||
        !file.holds(place, uint64_t(field_bytes) + payload_bytes)) {
      break;
    }
    if (record == OniRecord::end) {
      return true;
    }
    const std::string bytes = file.read(place + head_bytes, field_bytes - head_bytes);
    ByteReader fields(bytes);
    OniNode& node = nodes[id];
    if (record == OniRecord::node || record == OniRecord::older_node || record == OniRecord::oldest_node) {
      fields.sized();  // Its name.
      node.kind = fields.read<uint32_t>();
      node.codec = printable(fields.take(4));
    } else if ((record == OniRecord::whole_number || record == OniRecord::bytes) && node.images.empty()) {
      const std::string_view name = fields.sized();
      node.properties[std::string(name.substr(0, name.find('\0')))] = fields.sized();
    } else if (record == OniRecord::data) {
      node.images.push_back(
          {1e-6 * static_cast<double>(fields.read<uint64_t>()), place + field_bytes, payload_bytes});
    }
    place += uint64_t(field_bytes) + payload_bytes;
  }
  return false;
}

std::string_view oni_encoding(const OniNode& node) {
  constexpr uint32_t yuyv = 205;
  constexpr std::array<std::string_view, 5> by_format{"rgb8", "rgb8", "yuv422", "mono8", "mono16"};
  return node.kind == OniNode::depth_kind ? "mono16"
         : node.property<uint32_t>("oniPixelFormat") == yuyv
             ? "yuyv"
             : by_format.at(node.property<uint32_t>("xnPixelFormat") % by_format.size());
}

Frame decode_oni(const OniNode& node, std::string_view bytes, const std::filesystem::path& file) {
  constexpr uint32_t tenth_mm_format = 101;
  const cv::Size size = node.window().size();
  const bool is_depth = node.kind == OniNode::depth_kind;
  cv::Mat image;
  if (node.codec == "16zT" || node.codec == "16zP") {
    image = decode_16z(bytes, size, node.codec == "16zT");
  } else if (!is_depth && (node.codec == "JPEG" ||
                           (bytes.starts_with("\xFF\xD8\xFF") && std::cmp_less(bytes.size(), size.area())))) {
    image = decode_image(file, bytes).colors();
  } else if (node.codec == "NONE") {
    image = pixels_of({oni_encoding(node), uint64_t(size.width), uint64_t(size.height), bytes});
  } else {
    throw Malformed(
        fmt::format("it has the codec {}, and limber reads NONE, JPEG, 16zP and 16zT", node.codec));
  }
  if (node.is_mirrored()) {
    cv::flip(image, image, 1);
  }
  Frame frame;
  (is_depth ? frame.depth : frame.color) = image;
  frame.depth_counts_per_m = node.property<uint32_t>("oniPixelFormat") == tenth_mm_format ? 10000 : 1000;
  return frame;
}

LazyFrames oni_lazy_frames(const std::shared_ptr<InputFile>& input, const OniNode* found,
                           const std::filesystem::path& file) {
  if (found == nullptr) {
    return nullptr;
  }
  return [=, node = std::make_shared<const OniNode>(*found),
          next = std::size_t(0)]() mutable -> std::optional<LazyFrame> {
    if (next == node->images.size()) {
      return std::nullopt;
    }
    const OniNode::ImageRecord image = node->images[next++];
    return LazyFrame{image.time_s,
                     [=] { return decode_oni(*node, input->read(image.place, image.bytes), file); }};
  };
}

/// For `viewed`, which is the colour stream if there is one. Older files give only depth a field of view.
std::optional<Calibration> oni_calibration(const OniNode& viewed, const OniNode* depth) {
  using Angles = std::array<double, 2>;
  const Angles own = viewed.property<Angles>("xnFOV");
  const Angles angles = own[0] > 0 || depth == nullptr ? own : depth->property<Angles>("xnFOV");
  std::optional<Calibration> calibration = calibration_by_angles(viewed.full_size(), angles[0], angles[1]);
  if (calibration) {
    const cv::Rect window = viewed.window();
    calibration->camera.cx -= viewed.is_mirrored() ? calibration->size.width - window.br().x : window.x;
    calibration->camera.cy -= window.y;
    calibration->size = window.size();
  }
  return calibration;
}

void align_oni(const OniNode& color, const OniNode& depth, const Frame& first, RawStream& stream) {
  if (!depth.properties.contains("ZPD") ||
      !stream.rig.color) {  // Only PrimeSense notes its zero plane's distance.
    stream.warn("alignment",
                "does not say whether depth was registered to colour. Check that the two line up.");
    return;
  }
  const bool has_depths_angle = color.property<double>("xnFOV") == 0 ||
                                color.property<double>("xnFOV") == depth.property<double>("xnFOV");
  stream.rig = primesense_rig(*stream.rig.color, has_depths_angle, oni_calibration(depth, nullptr), first);
  if (stream.rig.depth) {
    stream.warn("alignment",
                "was recorded without registration, so depth is aligned by the usual geometry of such "
                "cameras and by the first frame's edges, and may be a few pixels off.");
  }
}

}  // namespace

RawStream open_oni(const std::filesystem::path& file, const RecordingOptions& options) {
  RawStream stream{.path = file, .format = "OpenNI recording"};
  const auto input = std::make_shared<InputFile>(file);
  std::map<uint32_t, OniNode> nodes;
  if (!read_nodes(*input, nodes)) {
    warn_of_cut(*stream.warnings, file);
  }
  const auto node_of = [&](uint32_t kind) -> const OniNode* {
    const auto found = std::ranges::find_if(
        nodes, [&](const auto& entry) { return entry.second.kind == kind && !entry.second.images.empty(); });
    return found == nodes.end() ? nullptr : &found->second;
  };
  const OniNode* const color = node_of(OniNode::color_kind);
  const OniNode* const depth = node_of(OniNode::depth_kind);
  if (color == nullptr && depth == nullptr) {
    throw Malformed("it has no whole colour or depth picture");
  }
  stream.rig.color = oni_calibration(color != nullptr ? *color : *depth, depth);
  const OniNode* const used_depth = options.with_depth || color == nullptr ? depth : nullptr;
  if (color != nullptr && used_depth != nullptr) {
    align_oni(*color, *depth,
              joined(*oni_lazy_frames(input, color, file)(), *oni_lazy_frames(input, depth, file)()).decode(),
              stream);
  }
  stream.count = std::min((color != nullptr ? color : depth)->images.size(),
                          (used_depth != nullptr ? depth : color)->images.size());
  stream.lazy_frames =
      paired(oni_lazy_frames(input, color, file), oni_lazy_frames(input, used_depth, file), stream);
  return stream;
}

}  // namespace limber::recordings
