#include <fmt/core.h>

#include <limber/error.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/image_file.hpp"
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

/// A hyperstack's pages run through channels and slices too, and would pass for a flickering film.
void require_one_series(const std::filesystem::path& file, std::string_view description, std::size_t pages) {
  const double slices =
      described_number(description, "\nslices=") * described_number(description, " SizeZ=\"");
  const double times =
      described_number(description, "\nframes=") * described_number(description, " SizeT=\"");
  const double channels =
      described_number(description, "\nchannels=") * described_number(description, " SizeC=\"");
  if ((slices > 1 && times > 1) || (channels > 1 && static_cast<double>(pages) > slices * times)) {
    reject(file, fmt::format("holds {} channel(s), {} slice(s) and {} time(s). Save one channel of one "
                             "slice as a stack of its own.",
                             channels, slices, times));
  }
  if (pages == 1 && described_number(description, "\nimages=") > 1) {
    reject(file,
           "lists only its first page, as ImageJ's stacks over 4 GB do. Save it as BigTIFF, or as a folder "
           "of pictures.");
  }
}

double described_fps(const std::string& description) {
  const bool has_seconds = description.find("\nfinterval=") != std::string::npos &&
                           (description.find("\ntunit=") == std::string::npos ||
                            description.find("\ntunit=s") != std::string::npos);
  const double interval_s = described_number(description, "\nfinterval=");
  return has_seconds && interval_s > 1e-9 ? 1 / interval_s : usual_fps;
}

/// A TIFF file whose pages are read in rising order.
class Pages {
 public:
  explicit Pages(const std::filesystem::path& file) : tiff_(file) {}

  [[nodiscard]] std::string description() const { return tiff_.description(); }

  Frame read(std::size_t page) {
    while (page_ < page && tiff_.turn_page()) {
      ++page_;
    }
    Frame frame;
    frame.color = tiff_.pixels();
    return frame;
  }

 private:
  TiffFile tiff_;
  std::size_t page_ = 0;
};

}  // namespace

Reel open_stack(const std::filesystem::path& file, const RecordingOptions& /*options*/) {
  const auto pages = std::make_shared<Pages>(file);
  const std::size_t count = count_pages(file);
  require_one_series(file, pages->description(), count);
  const double fps = described_fps(pages->description());
  const auto shots = [=, next = std::size_t(0)]() mutable -> std::optional<Shot> {
    if (next == count) {
      return std::nullopt;
    }
    const std::size_t page = next++;
    return Shot{static_cast<double>(page) / fps, [=] { return pages->read(page); }};
  };
  return {.path = file,
          .format = "TIFF stack",
          .shots = shots,
          .count = count,
          .fps = fps,
          .has_plain_pictures = true};
}

}  // namespace limber
