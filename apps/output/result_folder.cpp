#include "apps/output/result_folder.hpp"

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

}  // namespace

ResultFolder::ResultFolder(fs::path folder, bool overwrite, const std::vector<fs::path>& inputs, bool is_plan)
    : folder_(std::move(folder)),
      has_earlier_result_(is_limber_summary(folder_.path() / file_names::summary)),
      parts_(file_names::all.begin(), file_names::all.end()) {
  if (is_plan) {
    parts_.insert(parts_.begin(), file_names::path);
  }
  folder_.protect(inputs, parts_);
  protect_other_files();
  if (has_earlier_result_ && !overwrite) {
    reject(folder_.path(),
           "holds an earlier result. Add --overwrite to replace it, or give --out another folder.");
  }
}

void ResultFolder::put_summary(const fs::path& folder, std::string_view text) const {
  write_bytes(draft() / "unfinished.json", text);
  fs::rename(draft() / "unfinished.json", folder / file_names::summary);
}

fs::path ResultFolder::open() {
  constexpr std::size_t room_for_summary = std::size_t{16} << 10U;
  is_open_ = !has_earlier_result_;
  fs::path place = is_open_ ? folder_.path() : draft();
  put_summary(place, placeholder_summary());
  write_bytes(draft() / "room", std::string(room_for_summary, ' '));
  return place;
}

void ResultFolder::abandon(std::string_view summary) {
  if (is_open_) {
    fs::remove_all(draft());
    fs::create_directory(draft());
    put_summary(folder_.path(), summary);
  }
}

void ResultFolder::publish() {
  // A crash among the moves must not leave a mixture under a summary that calls it complete.
  put_summary(folder_.path(), placeholder_summary());
  for (const std::string_view part : parts_) {
    if (part != file_names::summary && !is_open_) {
      remove_part(folder_.path(), part);
    }
    move_part(draft() / part, folder_.path() / part);
  }
}

/// limber writes no links, and nothing at all without a summary.
void ResultFolder::protect_other_files() const {
  for (const std::string_view part : parts_) {
    const fs::file_type found = fs::symlink_status(folder_.path() / part).type();
    const fs::file_type written = holds_frames(part) ? fs::file_type::directory : fs::file_type::regular;
    const bool is_vouched_for =
        has_earlier_result_ &&
        (part != file_names::path || is_plan_summary(folder_.path() / file_names::summary));
    if (found != fs::file_type::not_found && (found != written || !is_vouched_for)) {
      reject(
          folder_.path() / part,
          "is not part of a result of limber's, so not even --overwrite replaces it. Move it away, or give "
          "--out another folder.");
    }
  }
}

}  // namespace limber::apps
