#include "apps/output/result_folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "apps/output/file_names.hpp"
#include "apps/output/summary.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

bool holds_frames(std::string_view part) {
  return part == file_names::masks || part == file_names::meshes;
}

/// Such as 000042.png in masks/, and 000042_1.vtu in meshes/.
bool is_frame_file(std::string_view part, const fs::path& file) {
  const std::string stem = file.stem().string();
  const bool is_mask = part == file_names::masks;
  return file.extension() == (is_mask ? ".png" : ".vtu") && stem.size() >= 6 &&
         stem.find_first_not_of(is_mask ? "0123456789" : "0123456789_") == std::string::npos;
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Removes what limber wrote under this name. What a user put beside the frames stays.
void remove_part(const fs::path& folder, std::string_view part) {
  if (!holds_frames(part)) {
    fs::remove(folder / part);
  } else if (fs::exists(folder / part)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / part)) {
      if (is_frame_file(part, entry.path())) {
        fs::remove(entry.path());
      }
    }
  }
}

void move_part(const fs::path& from, const fs::path& to) {
  if (!fs::exists(from)) {
    return;
  }
  if (fs::is_directory(to) && !fs::is_empty(to)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
      fs::rename(entry.path(), to / entry.path().filename());
    }
  } else {
    fs::rename(from, to);
  }
}

[[noreturn]] void reject_unwritable(const fs::path& folder, const std::error_code& error) {
  reject(folder, fmt::format("cannot hold the result ({}). Give --out a folder that you can write to.",
                             error.message()));
}

}  // namespace

ResultFolder::ResultFolder(fs::path folder, bool overwrite, const std::vector<fs::path>& inputs)
    : folder_(std::move(folder)) {
  create_and_lock();
  has_earlier_result_ = is_limber_summary(folder_ / file_names::summary);
  protect_inputs(inputs);
  protect_other_files();
  if (has_earlier_result_ && !overwrite) {
    reject(folder_, "holds an earlier result. Add --overwrite to replace it, or give --out another folder.");
  }
  std::error_code error;
  fs::remove_all(draft(), error);  // A run that was killed leaves one.
  if (!fs::create_directory(draft(), error)) {
    reject_unwritable(folder_, error);
  }
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  fs::remove_all(draft(), ignored);
  if (created_) {
    fs::remove(folder_, ignored);  // This fails, as it should, unless the folder is still empty.
  }
}

void ResultFolder::publish() {
  // A crash among the moves must not leave a mixture under a summary that calls it complete.
  write_bytes(draft() / "placeholder", placeholder_summary());
  fs::rename(draft() / "placeholder", folder_ / file_names::summary);
  for (const std::string_view part : file_names::all) {
    if (part != file_names::summary) {
      remove_part(folder_, part);
    }
    move_part(draft() / part, folder_ / part);
  }
}

void ResultFolder::create_and_lock() {
  std::error_code error;
  created_ = fs::create_directories(folder_, error);
  if (error) {
    reject_unwritable(folder_, error);
  }
  lock_.reset(opendir(folder_.c_str()));
  if (!lock_) {
    reject_unwritable(folder_, {errno, std::generic_category()});
  }
  if (flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    reject(folder_, "another limber is writing here. Wait for it to end, or give --out another folder.");
  }
}

void ResultFolder::protect_inputs(const std::vector<fs::path>& inputs) const {
  const fs::path folder = fs::canonical(folder_);
  for (const fs::path& input : inputs) {
    std::error_code unresolved;
    const fs::path real = fs::canonical(input, unresolved);
    const auto covers_input = [&](const fs::path& part) { return lies_within(real, folder / part); };
    if (std::ranges::any_of(file_names::all, covers_input) || covers_input(draft().filename())) {
      reject(input,
             fmt::format("is an input, and the result in {} would replace it. Give --out another folder.",
                         folder_.string()));
    }
  }
}

/// limber writes no links, and nothing at all without a summary.
void ResultFolder::protect_other_files() const {
  for (const std::string_view part : file_names::all) {
    const fs::file_type found = fs::symlink_status(folder_ / part).type();
    const fs::file_type written = holds_frames(part) ? fs::file_type::directory : fs::file_type::regular;
    if (found != fs::file_type::not_found && (found != written || !has_earlier_result_)) {
      reject(
          folder_ / part,
          "is not part of a result of limber's, so not even --overwrite replaces it. Move it away, or give "
          "--out another folder.");
    }
  }
}

}  // namespace limber::apps
