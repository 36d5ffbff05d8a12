#include "io/marking/mask_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limber/vision/mask_io.hpp>
#include <opencv2/core.hpp>
#include <optional>
#include <utility>

#include "io/results/file_names.hpp"
#include "io/results/summary.hpp"
#include "trackers/models/recipes.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/folders/series.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/images/mask_labels.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::io {
namespace {

namespace fs = std::filesystem;

using MaskFiles = std::map<std::size_t, fs::path>;

/// The frame that a mask's name stands for, if any.
using Naming = std::function<std::optional<std::size_t>(const fs::path&)>;

/// Masks by frame, and those that stand for none.
struct Reading {
  MaskFiles files;
  std::vector<fs::path> left_over;
};

Reading read_names(const std::vector<fs::path>& masks, const Naming& frame_named) {
  Reading reading;
  for (const fs::path& mask : masks) {
    const std::optional<std::size_t> frame = frame_named(mask.filename());
    if (!frame || !reading.files.emplace(*frame, mask).second) {
      reading.left_over.push_back(mask);
    }
  }
  return reading;
}

/// By the name of a frame's own file, or else by the number in it.
Naming as_frame_files(const recordings::RawStream& recording) {
  std::map<fs::path, std::size_t> by_stem;
  for (const auto& [frame, file] : recording.frame_files) {
    by_stem[file.stem()] = frame;
  }
  return [by_stem, by_number = recording.frames_by_file_number()](const fs::path& name) {
    const std::optional<std::size_t> number = recordings::number_in(name);
    return by_stem.contains(name.stem())           ? by_stem.at(name.stem())
           : number && by_number.contains(*number) ? by_number.at(*number)
           : by_number.empty()                     ? number
                                                   : std::nullopt;
  };
}

/// As a result names its masks.
Naming as_result_masks(const recordings::RawStream& recording) {
  return [&recording](const fs::path& name) {
    const std::optional<std::size_t> frame = recordings::number_in(name);
    const bool fits = frame && name.stem() == recordings::frame_file_name(*frame, "") &&
                      recording.frame_files.contains(*frame);
    return fits ? frame : std::nullopt;
  };
}

bool is_of_a_result(const fs::path& mask) {
  const fs::path folder = fs::weakly_canonical(mask).parent_path();
  return folder.filename() == file_names::masks &&
         is_limber_summary(folder.parent_path() / file_names::summary);
}

/// Whether there is a mask for each frame, and any others are those of frames that the recording lacks.
bool covers(const Reading& reading, const recordings::RawStream& recording) {
  const std::map<std::size_t, std::size_t> frames = recording.frames_by_file_number();
  const auto is_of_a_missing_frame = [&](const fs::path& mask) {
    const std::optional<std::size_t> number = recordings::number_in(mask.filename());
    return number && !frames.contains(*number);
  };
  return !frames.empty() && reading.files.size() == frames.size() &&
         std::ranges::all_of(reading.left_over, is_of_a_missing_frame);
}

MaskFiles masks_by_frame(const std::vector<fs::path>& masks, const recordings::RawStream& recording) {
  const Reading by_file = read_names(masks, as_frame_files(recording));
  const Reading by_result = read_names(masks, as_result_masks(recording));
  const bool files_fit = by_file.left_over.empty() || covers(by_file, recording);
  if (by_result.left_over.empty()) {
    const auto& [frame, mask] = *by_result.files.begin();
    const bool is_in_doubt =
        by_file.left_over.empty() && by_file.files != by_result.files && !is_of_a_result(mask);
    const auto is_namesake = [&](const auto& file) { return file.second.stem() == masks.front().stem(); };
    if (is_in_doubt && std::ranges::any_of(recording.frame_files, is_namesake)) {
      recordings::reject(
          mask,
          fmt::format("could be for the picture of that name, or as in a result for frame {}, which is "
                      "{}. Name it mask_ and then its picture's name, such as mask_{}.",
                      frame, recording.frame_files.at(frame).filename().string(), mask.filename().string()));
    }
    return by_result.files;
  }
  if (files_fit && (masks.size() != recording.count || !recording.frames_by_file_number().empty())) {
    return by_file.files;
  }
  if (masks.size() != recording.count) {
    recordings::reject(
        by_file.left_over.front(),
        fmt::format("is named for no frame, or for the same as another mask. Name each mask as its frame, "
                    "such as {}.png.",
                    recording.frame_files.empty() ? recordings::frame_file_name(42, "")
                                                  : recording.frame_files.rbegin()->second.stem().string()));
  }
  MaskFiles in_order;
  auto file = recording.frame_files.begin();
  for (const fs::path& mask : masks) {
    in_order.emplace(recording.frame_files.empty() ? in_order.size() : (file++)->first, mask);
  }
  return in_order;
}

/// Only a speckled surface commonly fills the view.
void require_a_background(const cv::Mat& mask, const std::filesystem::path& file) {
  const cv::Rect inner(1, 1, std::max(mask.cols - 2, 0), std::max(mask.rows - 2, 0));
  const int unmarked = static_cast<int>(mask.total()) - cv::countNonZero(mask);
  if (mask_labels(mask).size() == 1 && unmarked == inner.area() - cv::countNonZero(mask(inner))) {
    recordings::reject(
        file,
        "marks the whole border of the frame, as a mask does that is black on white. Paint the object "
        "white on black.");
  }
}

/// Labels that a program has written: a thin one is no soft edge.
cv::Mat exact_labels(const recordings::StoredImage& image, const fs::path& file) {
  const bool is_lossy = recordings::lower_case(file.extension().string()).starts_with(".jp");
  if (image.pixels.channels() > 1 || image.is_inverted || !image.palette.empty() || is_lossy) {
    return recordings::labels_of(image, file);
  }
  cv::Mat labels;
  image.pixels.convertTo(labels, CV_16U);
  if (cv::norm(cv::Mat1f(labels), cv::Mat1f(image.pixels), cv::NORM_INF) != 0) {
    recordings::reject(file, "has values that are no labels. Save it with whole numbers from 0 to 65535.");
  }
  return labels;
}

/// One page for each of a frame's slices, one below the other.
cv::Mat read_pages(recordings::TiffPages& pages, std::size_t first, const fs::path& file,
                   const Frame& frame) {
  cv::Mat1w volume;
  for (int slice = 0; slice < frame.planes.slices; ++slice) {
    const cv::Mat1w labels =
        frame.undistortion.of_mask(exact_labels(pages.at(first + slice).image().upright(), file));
    if (labels.size() != frame.size()) {
      recordings::reject(
          file, fmt::format("the mask is {}, but the frames are {}. Make it at their full size.",
                            recordings::size_text(labels.size()), recordings::size_text(frame.size())));
    }
    volume.push_back(labels);
  }
  return volume;
}

}  // namespace

cv::Mat read_frame_mask(const fs::path& file, Frame frame) {
  if (!frame.undistortion.sources.empty() && is_of_a_result(file)) {
    frame.undistortion = {};  // It lies in the frame already.
  }
  if (frame.planes.slices == 1) {
    return read_mask(file, frame);
  }
  if (!recordings::is_tiff_name(file) ||
      std::cmp_not_equal(recordings::TiffPages(file).count(), frame.planes.slices)) {
    recordings::reject(
        file, fmt::format("is no mask of a volume. Give a TIFF file with a page for each of the {} slices.",
                          frame.planes.slices));
  }
  recordings::TiffPages pages(file);
  return read_pages(pages, 0, file, frame);
}

cv::Mat read_first_mask(const std::filesystem::path& file, const Frame& first, std::string_view object) {
  const std::size_t most_objects = tracking::needs_depth(object) ? 16 : 10'000;
  cv::Mat mask = read_frame_mask(file, first);
  const std::size_t objects = mask_labels(mask).size();
  if (objects == 0) {
    recordings::reject(file,
                       "the mask is empty. Paint the object white on black, as it lies in the first frame.");
  }
  if (objects > most_objects) {
    recordings::reject(
        file, fmt::format("the mask has {} labels, and the limit is {} objects. Paint each object in "
                          "one flat value on black.",
                          objects, most_objects));
  }
  if (!tracking::has_field(object)) {
    require_a_background(mask, file);
  }
  return mask;
}

MaskFolder::MaskFolder(const fs::path& folder, const recordings::RawStream& recording,
                       std::vector<int> labels, bool may_be_sparse)
    : labels_(std::move(labels)) {
  if (recordings::is_tiff_name(folder) && !fs::is_directory(folder)) {
    stack_ = std::make_shared<recordings::TiffPages>(folder);
    const std::size_t pages = recording.count.value_or(stack_->count()) * recording.sampling.slices;
    if (stack_->count() != pages) {
      recordings::reject(
          folder, fmt::format("has {} pages. Give a stack with one for each frame and slice, which makes {}.",
                              stack_->count(), pages));
    }
    for (std::size_t frame = 0; frame < pages / recording.sampling.slices; ++frame) {
      files_[frame] = folder;
    }
    are_labelled_ = labels_.size() != 1;
    return;
  }
  std::vector<fs::path> masks;
  for (const std::string& name : recordings::list_images(folder)) {
    masks.push_back(folder / name);
  }
  if (masks.empty() || (!may_be_sparse && masks.size() < recording.count)) {
    recordings::reject(folder,
                       fmt::format("has {} masks for {} frames. Give --masks one picture for each frame{}.",
                                   masks.size(), recording.count.value_or(0),
                                   may_be_sparse ? " to be corrected" : ", the first included"));
  }
  files_ = masks_by_frame(recordings::series_named(masks).files, recording);
  if (labels_.empty()) {
    return;
  }
  // By a later frame some objects may have left or divided.
  const auto& [frame, file] = *files_.begin();
  const std::vector<int> found = mask_labels(read_mask(file));
  const bool shares_any = std::ranges::find_first_of(found, labels_) != found.end();
  are_labelled_ = frame == 0 ? found.size() > 1 && std::ranges::includes(found, labels_)
                             : found.size() > 1 || (labels_.size() > 1 && (shares_any || found.empty()));
  if (labels_.size() > 1 && !are_labelled_) {
    recordings::reject(
        file, fmt::format("has the labels [{}], but the first mask has [{}]. Give each object the same "
                          "label in both.",
                          fmt::join(found, ", "), fmt::join(labels_, ", ")));
  }
}

cv::Mat MaskFolder::read(const Frame& frame) {
  const auto file = files_.find(frame.index);
  if (file == files_.end()) {
    return {};
  }
  cv::Mat mask = stack_ ? read_pages(*stack_, frame.index * frame.planes.slices, file->second, frame)
                        : read_frame_mask(file->second, frame);
  if (labels_.empty() && !stack_ && frame.planes.slices == 1 && frame.undistortion.sources.empty()) {
    mask = exact_labels(recordings::read_image(file->second), file->second);
  }
  if (!are_labelled_) {
    if (labels_.front() > 255) {
      mask.convertTo(mask, CV_16U);
    }
    mask.setTo(labels_.front(), mask != 0);
  }
  return mask;
}

void require_same_labels(const cv::Mat1w& before, const cv::Mat1w& next, const fs::path& file) {
  constexpr double least_overlap = 0.6;  // Over their union: nothing takes the place of another so well.
  std::map<std::pair<int, int>, double> shared;
  std::map<int, double> sizes_before;
  std::map<int, double> sizes_next;
  for (int pixel = 0; pixel < before.rows * before.cols; ++pixel) {
    if (before(pixel) != 0 || next(pixel) != 0) {
      ++shared[{before(pixel), next(pixel)}];
      ++sizes_before[before(pixel)];
      ++sizes_next[next(pixel)];
    }
  }
  for (const auto& [pair, size] : shared) {
    const auto [was, is] = pair;
    if (was != 0 && is != 0 && was != is && sizes_before.contains(is) && !shared.contains({is, is}) &&
        size > least_overlap * (sizes_before[was] + sizes_next[is] - size)) {
      recordings::reject(
          file,
          fmt::format("has the label {} where the frame before has {}, so the masks are numbered afresh in "
                      "each frame. Give --object cells, which links such masks, or keep each object's label.",
                      is, was));
    }
  }
}

}  // namespace limber::io
