#include <fmt/core.h>

#include <limber/error.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/stack_description.hpp"
#include "vision/recordings/images/tiff_file.hpp"

namespace limber::recordings {
namespace {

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

/// A hyperstack's pages run through channels and slices too, and would pass for a flickering video.
void require_one_series(const std::filesystem::path& file, const StackDescription& stack, std::size_t pages) {
  const bool has_further_pages = static_cast<double>(pages) > stack.slices * stack.times;
  if ((stack.slices > 1 && stack.times > 1) || (stack.channels > 1 && has_further_pages)) {
    reject(file, fmt::format("holds {} channel(s), {} slice(s) and {} time(s). Save one channel of one "
                             "slice as a stack of its own.",
                             stack.channels, stack.slices, stack.times));
  }
  if (stack.positions > 1 && has_further_pages) {
    reject(file,
           fmt::format("holds {} series, such as positions of the stage. Save one as a stack of its own.",
                       stack.positions));
  }
  if (pages == 1 && stack.stated_pages > 1) {
    reject(file,
           "lists only its first page, as ImageJ's stacks over 4 GB do. Save it as BigTIFF, or as a folder "
           "of pictures.");
  }
}

/// A TIFF file whose pages are read in rising order.
class Pages {
 public:
  explicit Pages(const std::filesystem::path& file) : file_(file), tiff_(file) {}

  [[nodiscard]] StackDescription description() const {
    return describe_stack(tiff_.description(), tiff_.resolution());
  }

  Frame read(std::size_t page) {
    while (page_ < page && tiff_.turn_page()) {
      ++page_;
    }
    Frame frame;
    frame.color = color_of(tiff_.image().upright(), file_);
    return frame;
  }

 private:
  std::filesystem::path file_;
  TiffFile tiff_;
  std::size_t page_ = 0;
};

}  // namespace

RawStream open_stack(const std::filesystem::path& file, const RecordingOptions& options) {
  const auto pages = std::make_shared<Pages>(file);
  const std::size_t count = count_pages(file);
  const StackDescription stack = pages->description();
  require_one_series(file, stack, count);
  const bool has_times = count > 1 && stack.times_s.size() >= count;
  if (!has_times && !stack.unknown_time_unit.empty() && !options.fps) {
    reject(file,
           fmt::format(
               "gives the time between its frames in \"{:.20}\", which is no unit that limber knows. Give "
               "the rate with --fps.",
               stack.unknown_time_unit));
  }
  const double interval_s = stack.interval_s.value_or(1 / usual_fps);
  std::vector<LazyFrame> lazy_frames;
  for (std::size_t page = 0; page < count; ++page) {
    const auto place = static_cast<double>(page);
    lazy_frames.push_back({has_times          ? stack.times_s[page]
                           : stack.interval_s ? place * interval_s
                                              : place / usual_fps,
                           [=] { return pages->read(page); }});
  }
  return {.path = file,
          .format = "TIFF stack",
          .lazy_frames = one_by_one(std::move(lazy_frames)),
          .count = count,
          .fps = has_times ? std::nullopt : std::optional(1 / interval_s),
          .time_source = has_times || stack.interval_s ? time_sources::metadata : time_sources::assumed,
          .sampling = stack.sampling,
          .has_plain_images = true};
}

}  // namespace limber::recordings
