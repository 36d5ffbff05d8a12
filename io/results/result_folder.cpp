#include "io/results/result_folder.hpp"

#include <utility>

#include "io/results/file_names.hpp"
#include "io/results/summary.hpp"
#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

Parts with_summary(Parts parts) {
  parts.push_back(file_names::summary);
  return parts;
}

}  // namespace

ResultFolder::ResultFolder(std::filesystem::path folder, Parts parts, bool overwrite,
                           std::vector<std::filesystem::path> inputs)
    : folder_(std::move(folder), {"result", file_names::is_frame, files_of_unlisted_result},
              with_summary(std::move(parts)), overwrite, std::move(inputs)) {}

std::filesystem::path ResultFolder::open() {
  constexpr std::size_t room_for_summary = std::size_t{16} << 10U;
  is_open_ = !has_earlier_result();
  if (!is_open_) {
    return draft();
  }
  folder_.put(file_names::summary, placeholder_summary());
  recordings::write_bytes(draft() / ".room", std::string(room_for_summary, ' '));
  return folder_.path();
}

void ResultFolder::announce(const std::vector<std::string>& names) {
  if (is_open_) {
    folder_.announce(names);
  }
}

void ResultFolder::publish(std::string_view summary) {
  recordings::write_bytes(draft() / file_names::summary, summary);
  folder_.put(file_names::summary, placeholder_summary());
  folder_.publish(file_names::summary);
}

void ResultFolder::abandon(std::string_view summary) {
  if (is_open_) {
    std::filesystem::remove_all(draft());
    folder_.put(file_names::summary, summary);
  }
}

}  // namespace limber::io
