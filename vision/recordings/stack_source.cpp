#include <fmt/core.h>

#include <limber/error.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/sources.hpp"
#include "vision/recordings/text.hpp"
#include "vision/recordings/tiff_file.hpp"

namespace limber {
namespace {

/// The number after `key` in the description that ImageJ or OME writes, or 1.
double described_number(std::string_view description, std::string_view key) {
  const std::size_t place = description.find(key);
  if (place == std::string_view::npos) {
    return 1;
  }
  description.remove_prefix(place + key.size());
  return parse_number(description.substr(0, description.find_first_of("\n\""))).value_or(1);
}

/// The pages that can be reached. Damage is reported when the reading gets there.
std::size_t count_pages(const std::filesystem::path& file) {
  TiffFile tiff(file);
  std::size_t pages = 1;
  try {
    while (tiff.turn_page()) {
      ++pages;
    }
  } catch (const InputError&) {
    ++pages;
  }
  return pages;
}

/// A TIFF file whose pages are frames.
class StackSource final : public FrameSource {
 public:
  StackSource(const std::filesystem::path& file, const RecordingOptions& options)
      : file_(file), tiff_(file), pages_(count_pages(file)) {
    const std::string description = tiff_.description();
    require_one_series(description);
    const bool has_seconds = description.find("\nfinterval=") != std::string::npos &&
                             (description.find("\ntunit=") == std::string::npos ||
                              description.find("\ntunit=s") != std::string::npos);
    const double interval_s = described_number(description, "\nfinterval=");
    fps_ = options.fps.value_or(has_seconds && interval_s > 1e-9 ? 1 / interval_s : usual_fps);
  }

  std::optional<Frame> next() override {
    if (position_ == pages_ || (position_ > 0 && !tiff_.turn_page())) {
      return std::nullopt;
    }
    Frame frame;
    frame.color = tiff_.pixels();
    if (position_ == 0) {
      size_ = frame.color.size();
    } else if (frame.color.size() != size_) {
      reject(file_, fmt::format("page {} is {}, but the first is {}. Give all pages one size.", position_,
                                to_string(frame.color.size()), to_string(size_)));
    }
    frame.time_s = static_cast<double>(position_++) / fps_;
    return frame;
  }

  [[nodiscard]] std::optional<std::size_t> frame_count() const override { return pages_; }
  [[nodiscard]] double fps() const override { return fps_; }
  [[nodiscard]] std::vector<std::string> warnings() const override { return {}; }

 private:
  /// A hyperstack's pages run through channels and slices too, and would pass for a flickering film.
  void require_one_series(std::string_view description) const {
    const double slices =
        described_number(description, "\nslices=") * described_number(description, " SizeZ=\"");
    const double times =
        described_number(description, "\nframes=") * described_number(description, " SizeT=\"");
    const double channels =
        described_number(description, "\nchannels=") * described_number(description, " SizeC=\"");
    const auto pages = static_cast<double>(pages_);
    if ((slices > 1 && times > 1) || (channels > 1 && pages > slices * times)) {
      reject(file_, fmt::format("holds {} channel(s), {} slice(s) and {} time(s). Save one channel of one "
                                "slice as a stack of its own.",
                                channels, slices, times));
    }
    if (pages_ == 1 && described_number(description, "\nimages=") > 1) {
      reject(file_,
             "lists only its first page, as ImageJ's stacks over 4 GB do. Save it as BigTIFF, or as a folder "
             "of pictures.");
    }
  }

  std::filesystem::path file_;
  TiffFile tiff_;
  std::size_t pages_;
  double fps_ = usual_fps;
  cv::Size size_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> open_stack(const std::filesystem::path& file, const RecordingOptions& options) {
  return std::make_unique<StackSource>(file, options);
}

}  // namespace limber
