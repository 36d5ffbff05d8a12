#include "io/folders/output_folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void reject_unwritable(const fs::path& folder, const std::error_code& error) {
  recordings::reject(folder,
                     fmt::format("cannot hold the result ({}). Give --out a folder that you can write to.",
                                 error.message()));
}

FileNames files_below(const fs::path& folder) {
  FileNames names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.path().filename().native().starts_with('.')) {
      names.insert(entry.path().lexically_relative(folder));
    }
  }
  return names;
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, const OutputKind& kind, const Parts& parts, bool overwrite,
                           std::vector<fs::path> inputs)
    : folder_(std::move(folder)),
      kind_(kind),
      inputs_(std::move(inputs)),
      list_(folder_ / fmt::format(".limber-{}", kind.name)),
      announced_(draft() / ".announced") {
  lock();
  if (std::optional<FileNames> listed = list_.read()) {
    earlier_ = *std::move(listed);
  } else if (kind.unlisted_files) {
    earlier_ = kind.unlisted_files(folder_);
    std::erase_if(earlier_, [&](const std::string& name) { return !is_plain_file(folder_, name); });
  }
  has_earlier_output_ = !earlier_.empty();

  std::set<fs::path> removed{draft().filename()};
  for (const fs::path name : earlier_) {
    removed.insert(*name.begin());
  }
  std::ranges::for_each(removed, [&](const fs::path& part) { require_no_input(part); });
  reserve(parts);
  if (has_earlier_output_ && !overwrite) {
    recordings::reject(
        folder_,
        fmt::format("holds an earlier {}. Add --overwrite to replace it, or give --out another folder.",
                    kind.name));
  }
  std::error_code error;
  fs::remove_all(draft(), error);  // That of a killed run.
  if (!fs::create_directory(draft(), error)) {
    reject_unwritable(folder_, error);
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(draft(), ignored);
  if (created_) {
    fs::remove(folder_, ignored);  // This fails, as it should, unless the folder is still empty.
  }
}

void OutputFolder::lock() {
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
    recordings::reject(folder_,
                       "another limber is writing here. Wait for it to end, or give --out another folder.");
  }
}

void OutputFolder::reserve(const Parts& parts) const {
  for (const fs::path part : parts) {
    require_no_input(part);
    if (part.has_extension() || !fs::is_directory(fs::symlink_status(folder_ / part))) {
      require_replaceable(part);
      continue;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / part)) {
      if (kind_.is_frame(entry.path().filename())) {
        require_replaceable(part / entry.path().filename());
      }
    }
  }
}

void OutputFolder::require_no_input(const fs::path& part) const {
  const fs::path place = fs::canonical(folder_) / part;
  for (const fs::path& input : inputs_) {
    std::error_code absent;
    if (std::ranges::mismatch(place, fs::weakly_canonical(fs::absolute(input), absent)).in1 == place.end()) {
      recordings::reject(
          input, fmt::format("is an input, and the {} in {} would replace it. Give --out another folder.",
                             kind_.name, folder_.string()));
    }
  }
}

void OutputFolder::require_replaceable(const std::string& name) const {
  if (fs::exists(fs::symlink_status(folder_ / name)) && !earlier_.contains(name) &&
      !written_.contains(name)) {
    recordings::reject(
        folder_ / name,
        fmt::format("is not part of a {} of limber's, or has been changed since, so not even --overwrite "
                    "replaces it. Move it away, or give --out another folder.",
                    kind_.name));
  }
}

void OutputFolder::announce(const std::vector<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) {
    require_replaceable(name);
    lines += FileList::unfinished(name);
  }
  list_.append(lines);
  announced_.append(lines);
}

void OutputFolder::put(std::string_view name, std::string_view content) {
  const std::string file(name);
  require_replaceable(file);
  const fs::path waiting = draft() / ".put";
  fs::create_directories(waiting);
  recordings::write_bytes(waiting / file, content);
  // Without a list so far, the earlier files were known only by what this may replace.
  std::string lines = FileList::finished(waiting, file);
  for (const std::string& earlier : earlier_) {
    lines += FileList::unfinished(earlier);
  }
  list_.append(lines);
  fs::rename(waiting / file, folder_ / file);
  earlier_.erase(file);
  written_.insert(file);
}

void OutputFolder::publish(std::string_view last) {
  written_.merge(announced_.names());
  const FileNames drafted = files_below(draft());
  std::string lines;
  for (const std::string& name : drafted) {
    require_replaceable(name);
    lines += FileList::finished(draft(), name);
  }
  list_.append(lines);  // Whenever a crash comes, the list has both the earlier files and these.

  for (const fs::path name : std::exchange(earlier_, {})) {
    fs::remove(folder_ / name);
    if (std::error_code holds_more; name.has_parent_path()) {
      fs::remove(folder_ / name.parent_path(), holds_more);
    }
  }
  std::vector<std::string> order(drafted.begin(), drafted.end());
  std::stable_partition(order.begin(), order.end(), [&](const std::string& name) { return name != last; });
  for (const std::string& name : order) {
    fs::create_directories((folder_ / name).parent_path());
    fs::rename(draft() / name, folder_ / name);
  }
  for (const std::string& name : written_) {
    lines += drafted.contains(name) ? "" : FileList::finished(folder_, name);
  }
  list_.replace(lines, draft());
}

}  // namespace limber::io
