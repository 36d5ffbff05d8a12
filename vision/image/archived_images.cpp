#include "vision/image/archived_images.hpp"

namespace limber::vision {
namespace {

/// By OpenCV's depth.
constexpr std::array<std::pair<char, std::uint8_t>, 7> pixel_numbers{
    {{'u', 1}, {'i', 1}, {'u', 2}, {'i', 2}, {'i', 4}, {'f', 4}, {'f', 8}}};

}  // namespace

NumberBlock block_of(const cv::Mat& image) {
  if (image.empty()) {
    return {};
  }
  const auto [kind, width] = pixel_numbers.at(image.depth());
  NumberBlock block{kind, width, {image.rows, image.cols, image.channels()}};
  block.bytes.reserve(image.total() * image.elemSize());
  for (int row = 0; row < image.rows; ++row) {
    block.bytes.append(image.ptr<char>(row), image.cols * image.elemSize());
  }
  return block;
}

std::optional<cv::Mat> image_of(const NumberBlock& block) {
  constexpr int most_channels = 4;
  if (block.bytes.empty()) {
    return cv::Mat();
  }
  const auto [rows, columns, channels] = block.shape;
  const auto* const number = std::ranges::find(pixel_numbers, std::pair(block.kind, block.width));
  if (number == pixel_numbers.end() || channels > most_channels) {
    return std::nullopt;
  }
  cv::Mat image(rows, columns, CV_MAKETYPE(static_cast<int>(number - pixel_numbers.begin()), channels));
  block.copy_to(image.data);
  return image;
}

void serialise_camera(const Archive& archive, Camera& camera) {
  archive.serialise("fx", camera.fx);
  archive.serialise("fy", camera.fy);
  archive.serialise("cx", camera.cx);
  archive.serialise("cy", camera.cy);
}

}  // namespace limber::vision
