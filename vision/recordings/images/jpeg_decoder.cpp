#include <array>
#include <cstdio>
#include <memory>

// libjpeg's headers need <cstdio> before them.
#include <jerror.h>
#include <jpeglib.h>

#include "vision/recordings/images/exif.hpp"
#include "vision/recordings/images/image_file.hpp"

namespace limber::recordings {
namespace {

[[noreturn]] void fail(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  decoder->err->format_message(decoder, cause.data());
  reject_damaged_image(*static_cast<const std::filesystem::path*>(decoder->client_data), cause.data());
}

/// libjpeg only warns of missing pixels, and makes them up. Its other warnings are common and harmless.
void fail_if_pixels_are_missing(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC) {
    fail(decoder);
  }
}

}  // namespace

StoredImage decode_jpeg(const std::filesystem::path& file, std::string_view bytes) {
  std::filesystem::path name = file;
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&errors);
  decoder.client_data = &name;
  errors.error_exit = fail;
  errors.emit_message = fail_if_pixels_are_missing;
  jpeg_create_decompress(&decoder);
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> cleanup(
      &decoder, jpeg_destroy_decompress);

  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, UINT16_MAX);
  jpeg_read_header(&decoder, TRUE);
  int orientation = 1;
  for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    if (const std::string_view tags(reinterpret_cast<const char*>(marker->data), marker->data_length);
        tags.starts_with("Exif")) {
      orientation = exif_orientation(tags);
    }
  }
  const cv::Size size(static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height));
  check_image_size(file, size);
  decoder.out_color_space = decoder.num_components == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
  jpeg_start_decompress(&decoder);
  cv::Mat pixels(size, CV_8UC(decoder.output_components));
  for (int row = 0; row < size.height; ++row) {
    JSAMPROW samples = pixels.ptr(row);
    jpeg_read_scanlines(&decoder, &samples, 1);
  }
  return {.pixels = pixels, .orientation = orientation};
}

}  // namespace limber::recordings
