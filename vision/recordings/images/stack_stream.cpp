#include <fmt/core.h>

#include <limber/error.hpp>
#include <opencv2/core.hpp>

#include "vision/recordings/files.hpp"
#include "vision/recordings/formats.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/stack_description.hpp"
#include "vision/recordings/images/tiff_file.hpp"

namespace limber::recordings {
namespace {

/// Which page holds which channel, slice and time. A plain stack has only times.
struct Layout {
  [[nodiscard]] std::size_t page_of(int channel, int slice, std::size_t time) const {
    if (const auto listed = stack.listed_pages.find({channel, slice, static_cast<int>(time)});
        !is_plain() && listed != stack.listed_pages.end()) {
      return listed->second;
    }
    const auto stride_of = [&](char axis) {
      std::size_t stride = 1;
      for (const char faster : stack.order.substr(0, stack.order.find(axis))) {
        stride *= faster == 'C' ? channels : faster == 'Z' ? slices : static_cast<std::size_t>(stack.times);
      }
      return stride;
    };
    // Slices that stand for times change as slices do.
    return channel * stride_of('C') + slice * stride_of('Z') +
           time * stride_of(stack.times > 1 || slices > 1 ? 'T' : 'Z');
  }

  [[nodiscard]] bool is_plain() const { return channels * slices == 1; }

  StackDescription stack;
  int channels = 1;
  int slices = 1;
  std::string refusal{};
};

Layout layout_of(const std::filesystem::path& file, TiffPages& pages, const RecordingOptions& options) {
  constexpr double most_planes = 1 << 16;
  Layout layout{describe_stack(pages.at(0).description(), pages.at(0).resolution())};
  StackDescription& stack = layout.stack;
  const auto count = static_cast<double>(pages.count());
  const bool has_further_pages = count > stack.slices * stack.times;
  if (stack.positions > 1 && count > stack.slices * stack.times * stack.channels) {
    reject(file,
           fmt::format("holds {} series, such as positions of the stage. Save one as a stack of its own.",
                       stack.positions));
  }
  if (count == 1 && stack.stated_pages > 1) {
    reject(file,
           "lists only its first page, as ImageJ's stacks over 4 GB do. Save it as BigTIFF, or as a folder "
           "of pictures.");
  }
  if (stack.is_in_parts && (has_further_pages || (stack.slices > 1 && stack.times > 1))) {
    reject(file, "is one of several files that make up a stack. Save the stack as one file, as Fiji can.");
  }
  if (stack.channels * stack.slices * stack.times > most_planes * most_planes ||
      stack.channels * stack.slices > most_planes) {
    reject(file, fmt::format("says that it has over {} planes in a frame. Save a part of it.", most_planes));
  }
  const bool has_paged_channels = has_further_pages || (stack.channels > 1 && !stack.is_in_parts &&
                                                        pages.at(0).image().pixels.channels() == 1);
  layout.channels = has_paged_channels ? cvCeil(stack.channels) : 1;

  // ImageJ calls the pages of any plain stack slices, also those of a film.
  const bool has_spacing = stack.states_spacing || options.slice_spacing_px;
  const bool is_volume =
      stack.slices > 1 &&
      (stack.times > 1 || (options.with_planes && has_spacing && (options.slice_spacing_px || !options.fps)));
  layout.slices = is_volume ? cvCeil(stack.slices) : 1;
  if (is_volume && !options.with_planes) {
    layout.refusal = fmt::format(
        "holds {} slice(s) at each of {} time(s). Track it with --object cells, or save one slice as a stack "
        "of its own.",
        stack.slices, stack.times);
  } else if (stack.slices > 1 && !is_volume && options.with_planes && !options.fps && !stack.interval_s) {
    layout.refusal = fmt::format(
        "has {} slices, which may be a volume or a film. Give --slice-spacing or --fps.", stack.slices);
  } else if (layout.channels > 1 && !(options.channel >= 1 && options.channel <= layout.channels)) {
    layout.refusal =
        fmt::format("holds {0} channel(s). Choose one with --channel, from 1 to {0}.", layout.channels);
  }
  return layout;
}

class StackReader {
 public:
  StackReader(std::filesystem::path file, const RecordingOptions& options)
      : file_(std::move(file)),
        pages_(file_),
        layout_(layout_of(file_, pages_, options)),
        channel_(std::clamp(options.channel.value_or(1), 1, layout_.channels) - 1),
        has_planes_(options.with_planes) {}

  [[nodiscard]] const Layout& layout() const { return layout_; }

  /// A last frame that lacks pages counts, and is damaged.
  [[nodiscard]] std::size_t count() const {
    const std::size_t planes = static_cast<std::size_t>(layout_.channels) * layout_.slices;
    return (pages_.count() + planes - 1) / planes;
  }

  Frame read(std::size_t time) {
    Frame frame;
    for (int channel = 0; channel < layout_.channels; ++channel) {
      cv::Mat volume;
      for (int slice = 0; slice < layout_.slices && (channel == channel_ || has_planes_); ++slice) {
        const StoredImage image = page(channel, slice, time);
        if (slice > 0 && (image.pixels.type() != volume.type() ||
                          image.pixels.size() != cv::Size(volume.cols, volume.rows / slice))) {
          reject(file_,
                 fmt::format("the slices of frame {} differ in size or type. Save them all alike.", time));
        }
        volume.push_back(image.pixels);
        if (channel == channel_) {
          frame.color = slice == 0 ? shown(image) : cv::Mat(cv::max(frame.color, shown(image)));
        }
      }
      if (has_planes_ && (volume.channels() == 1 || !layout_.is_plain())) {
        frame.planes.channels.push_back(volume);
      }
    }
    frame.planes.channel = channel_;
    frame.planes.slices = layout_.slices;
    return frame;
  }

 private:
  StoredImage page(int channel, int slice, std::size_t time) {
    return pages_.at(layout_.page_of(channel, slice, time)).image().upright();
  }

  /// Floats and 32-bit numbers get 16 bits over the range of the whole stack.
  cv::Mat shown(const StoredImage& image) {
    if (image.pixels.depth() < CV_32S) {
      return color_of(image, file_);
    }
    const auto finite = [](const cv::Mat& pixels) {
      cv::Mat values;
      pixels.convertTo(values, CV_32F);
      return values.reshape(1).setTo(0, ~(cv::abs(values.reshape(1)) < FLT_MAX)).reshape(pixels.channels());
    };
    for (std::size_t plane = 0; !has_range_ && plane < count() * layout_.slices; ++plane) {
      try {
        std::array<double, 2> own{};
        cv::minMaxIdx(
            finite(page(channel_, static_cast<int>(plane % layout_.slices), plane / layout_.slices).pixels)
                .reshape(1),
            own.data(), &own[1]);
        range_ = {std::min(range_[0], own[0]), std::max(range_[1], own[1])};
      } catch (const DamagedImage&) {
        break;  // It is reported when the reading gets there.
      }
    }
    has_range_ = true;
    const double scale = range_[1] > range_[0] ? UINT16_MAX / (range_[1] - range_[0]) : 0;
    cv::Mat color;
    finite(image.pixels).convertTo(color, CV_16U, scale, -scale * range_[0]);
    return color_of({color}, file_);
  }

  std::filesystem::path file_;
  TiffPages pages_;
  Layout layout_;
  int channel_;
  bool has_planes_;
  bool has_range_ = false;
  std::array<double, 2> range_{FLT_MAX, -FLT_MAX};
};

}  // namespace

RawStream open_stack(const std::filesystem::path& file, const RecordingOptions& options) {
  const auto pages = std::make_shared<StackReader>(file, options);
  const std::size_t count = pages->count();
  const auto& [stack, channels, slices, refusal] = pages->layout();
  Sampling sampling = stack.sampling;
  sampling.channels = channels;
  sampling.slices = slices;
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
          .sampling = sampling,
          .notes = stack.slices > slices && stack.states_spacing
                       ? std::vector<std::string>{"slices:  its frames have a spacing, so segment and "
                                                  "--object cells take them as one volume"}
                       : std::vector<std::string>(),
          .refusal = refusal,
          .has_plain_images = true,
          .states_rate = stack.interval_s.has_value()};
}

}  // namespace limber::recordings
