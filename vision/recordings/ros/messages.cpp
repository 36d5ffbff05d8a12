#include "vision/recordings/ros/messages.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/binary/depth_codecs.hpp"
#include "vision/recordings/binary/pixels.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

using std::uint32_t;

std::endian order_of(std::uint8_t is_big) {
  return is_big != 0 ? std::endian::big : std::endian::little;
}

/// ROS 2 may compress each message by itself. No CDR data starts as zstd's does.
Message without_packing(Message message) {
  if (message.is_cdr && message.payload.starts_with(zstd_signature)) {
    message.owner = std::make_shared<const std::string>(unpacked("zstd", std::string(message.payload)));
    message.payload = *message.owner;
  }
  return message;
}

/// The format of compressed_depth_image_transport. Float depth is stored as its inverse.
cv::Mat read_compressed_depth(std::string_view format, std::string_view data,
                              const std::filesystem::path& bag) {
  ByteReader reader(data);
  reader.take(4);
  const auto scale = reader.read<float>();
  const auto shift = reader.read<float>();
  cv::Mat counts =
      format.ends_with("rvl") ? decode_rvl(reader.rest()) : decode_image(bag, reader.rest()).pixels;
  if (counts.type() != CV_16UC1) {
    throw Malformed("compressed depth is not a 16-bit picture");
  }
  if (!format.starts_with("32FC1")) {
    return counts;
  }
  cv::Mat1f depth_m(counts.size());
  std::transform(counts.begin<ushort>(), counts.end<ushort>(), depth_m.begin(),
                 [&](float count) { return count > 0 ? scale / (count - shift) : 0; });
  return depth_m;
}

cv::Mat read_compressed(MessageReader& reader, const std::filesystem::path& bag) {
  const std::string_view format = reader.text();
  const std::string_view data = reader.bytes();
  if (format.find("compressedDepth") != std::string_view::npos) {
    return read_compressed_depth(format, data, bag);
  }
  cv::Mat image = decode_image(bag, data).colors();
  if (format.starts_with("bayer_") &&
      image.channels() == 1) {  // The transport compresses the mosaic as it is.
    const std::string_view mosaic(image.ptr<char>(), image.total() * image.elemSize());
    return pixels_of({format.substr(0, format.find(';')), static_cast<std::uint64_t>(image.cols),
                      static_cast<std::uint64_t>(image.rows), mosaic, 0, std::endian::native});
  }
  const bool is_reversed = format.find("compressed rgb") != std::string_view::npos;
  if (image.channels() == 4) {
    cv::cvtColor(image, image, is_reversed ? cv::COLOR_RGBA2BGR : cv::COLOR_BGRA2BGR);
  } else if (image.channels() == 3 && is_reversed) {
    cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
  }
  return image;
}

}  // namespace

MessageReader::MessageReader(Message message)
    : message_(without_packing(std::move(message))), bytes_(message_.payload) {
  if (message_.is_cdr) {
    const bool is_big = (bytes_.take(4)[1] & 1) == 0;
    bytes_ = ByteReader(bytes_.rest(), is_big ? std::endian::big : std::endian::little);
  }
  size_ = bytes_.rest().size();
}

std::string_view MessageReader::text() {
  const std::string_view letters = bytes();
  return letters.substr(0, letters.find('\0'));
}

std::vector<double> MessageReader::numbers(std::size_t count) {
  constexpr std::size_t most_numbers = 64;
  if (count > most_numbers) {
    throw Malformed(fmt::format("a list of {} numbers is over the limit of {}", count, most_numbers));
  }
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return read<double>(); });
  return values;
}

Header MessageReader::header() {
  if (!message_.is_cdr) {
    read<uint32_t>();  // The sequence number.
  }
  const double seconds = read<uint32_t>();
  const double nanoseconds = read<uint32_t>();
  const std::string_view frame = text();
  return {seconds + 1e-9 * nanoseconds, printable(without_slash(frame))};
}

std::optional<Eigen::Isometry3d> MessageReader::transform() {
  const std::vector<double> values = numbers(7);
  const Eigen::Vector3d position(values.data());
  const Eigen::Quaterniond orientation(&values[3]);
  if (!position.allFinite() || !std::isnormal(orientation.norm())) {
    return std::nullopt;
  }
  return Eigen::Translation3d(position) * orientation.normalized();
}

cv::Mat read_image_message(MessageReader& reader, std::string_view type, const std::filesystem::path& bag) {
  reader.header();
  if (type.ends_with("/CompressedImage")) {
    return read_compressed(reader, bag);
  }
  RawImage image;
  image.height = reader.read<uint32_t>();
  image.width = reader.read<uint32_t>();
  image.encoding = reader.text();
  image.order = order_of(reader.read<std::uint8_t>());
  image.row_bytes = reader.read<uint32_t>();
  image.bytes = reader.bytes();
  return pixels_of(image);
}

cv::Mat read_mask_message(MessageReader& reader, std::string_view type) {
  cv::Mat mask = read_image_message(reader, type, "a mask");
  if (mask.type() != CV_8UC1 && mask.type() != CV_16UC1) {
    throw Malformed("it is no mask: send mono8 or mono16");
  }
  return mask;
}

std::string encoding_of(const Message& message, std::string_view type) {
  MessageReader reader(message);
  reader.header();
  if (!type.ends_with("/CompressedImage")) {
    reader.read<uint32_t>();
    reader.read<uint32_t>();
  }
  const std::string_view text = reader.text();
  return lower_case(text.substr(0, text.find(';')));
}

std::optional<CameraInfo> read_camera_info(const Message& message, bool is_for_rectified) {
  MessageReader reader(message);
  reader.header();
  const auto height = reader.read<uint32_t>();
  const auto width = reader.read<uint32_t>();
  const std::string model = printable(reader.text());
  const std::vector<double> distortion = reader.numbers(reader.read<uint32_t>());
  const std::vector<double> k = reader.numbers(9);
  const Eigen::Matrix3d unrectifying(reader.numbers(9).data());  // R, read column by column, is its inverse.
  const std::vector<double> p = reader.numbers(12);
  std::array<uint32_t, 6>
      window{};  // Binning in x and y; then the left, top, height and width of the part used.
  std::ranges::generate(window, [&] { return reader.read<uint32_t>(); });

  Calibration calibration{is_for_rectified && p[0] > 0 ? Camera{p[0], p[5], p[2], p[6]}
                                                       : Camera{k[0], k[4], k[2], k[5]}};
  if (!calibration.is_usable()) {
    return std::nullopt;
  }
  calibration.lens = is_for_rectified ? Lens() : Lens(model, distortion);
  const auto pixels = [](uint32_t count) { return static_cast<int>(std::min<uint32_t>(count, max_side_px)); };
  calibration.size = width > 0 ? checked_size(width, height) : cv::Size();
  CameraInfo info{
      calibration.windowed({pixels(window[2]), pixels(window[3]), pixels(window[5]), pixels(window[4])},
                           {pixels(window[0]), pixels(window[1])})};
  if (const Eigen::Vector3d baseline(p[3] / p[0], p[7] / p[5], 0); baseline.allFinite()) {
    info.from_pair.translation() = baseline;
  }
  if (!is_for_rectified && unrectifying.isUnitary(1e-2)) {
    info.from_pair.prerotate(unrectifying);
  }
  return info;
}

Cloud read_point_cloud(const Message& message, double units_per_m) {
  MessageReader reader(message);
  reader.header();
  PackedCloud cloud;
  cloud.height = reader.read<uint32_t>();
  cloud.width = reader.read<uint32_t>();
  for (auto left = reader.read<uint32_t>(); left > 0; --left) {
    const std::string name = lower_case(reader.text());
    cloud.fields[name] = {reader.read<uint32_t>(), reader.read<std::uint8_t>()};
    reader.read<uint32_t>();  // How many values it has.
  }
  cloud.order = order_of(reader.read<std::uint8_t>());
  cloud.point_bytes = reader.read<uint32_t>();
  cloud.row_bytes = reader.read<uint32_t>();
  cloud.bytes = reader.bytes();
  return unpack_cloud(cloud, units_per_m);
}

}  // namespace limber::recordings::ros
