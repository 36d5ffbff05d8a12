#include "vision/recordings/ros/message_writer.hpp"

#include "vision/recordings/ros/messages.hpp"

namespace limber::recordings::ros {

ByteWriter& MessageWriter::aligned_to(std::size_t width) {
  return fields_.append(std::string(cdr_padding(fields_.bytes().size(), width), '\0'));
}

MessageWriter& MessageWriter::bytes(std::string_view bytes) {
  count(bytes.size()).fields_.append(bytes);
  return *this;
}

MessageWriter& MessageWriter::text(std::string_view text) {
  return bytes(std::string(text) + '\0');
}

MessageWriter& MessageWriter::header(std::uint64_t time_ns, std::string_view frame) {
  constexpr std::uint64_t ns_per_s = 1'000'000'000;
  return write(static_cast<std::int32_t>(time_ns / ns_per_s), static_cast<std::uint32_t>(time_ns % ns_per_s))
      .text(frame);
}

MessageWriter& MessageWriter::transform(const Eigen::Isometry3d& transform) {
  const Eigen::Quaterniond turn = Eigen::Quaterniond(transform.linear()).normalized();
  return vector(transform.translation()).vector(turn.vec()).write(turn.w());
}

std::string MessageWriter::payload() const {
  constexpr std::string_view little_endian_cdr("\0\1\0\0", 4);
  return std::string(little_endian_cdr) + fields_.bytes();
}

}  // namespace limber::recordings::ros
