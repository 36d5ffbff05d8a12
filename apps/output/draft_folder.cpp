#include "apps/output/draft_folder.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

namespace fs = std::filesystem;

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

[[noreturn]] void reject_unwritable(const fs::path& folder, const std::error_code& error) {
  reject(folder, fmt::format("cannot hold the result ({}). Give --out a folder that you can write to.",
                             error.message()));
}

}  // namespace

DraftFolder::DraftFolder(fs::path folder) : folder_(std::move(folder)) {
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

DraftFolder::~DraftFolder() {
  std::error_code ignored;
  if (has_draft_) {
    fs::remove_all(draft(), ignored);
  }
  if (created_) {
    fs::remove(folder_, ignored);  // This fails, as it should, unless the folder is still empty.
  }
}

void DraftFolder::protect(const std::vector<fs::path>& inputs, std::span<const std::string_view> parts) {
  const fs::path folder = fs::canonical(folder_);
  std::error_code error;
  for (const fs::path& input : inputs) {
    const fs::path real = fs::weakly_canonical(fs::absolute(input), error);
    const auto covers_input = [&](const fs::path& part) { return lies_within(real, folder / part); };
    if (std::ranges::any_of(parts, covers_input) || covers_input(draft().filename())) {
      reject(input,
             fmt::format("is an input, and the result in {} would replace it. Give --out another folder.",
                         folder_.string()));
    }
  }
  fs::remove_all(draft(), error);
  has_draft_ = fs::create_directory(draft(), error);
  if (!has_draft_) {
    reject_unwritable(folder_, error);
  }
}

}  // namespace limber::apps
