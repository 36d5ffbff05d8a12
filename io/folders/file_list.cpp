#include "io/folders/file_list.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <fstream>

#include "vision/recordings/files.hpp"

namespace limber::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view no_fingerprint = "-";

std::string fingerprint_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::array<char, 1U << 16U> block{};
  std::size_t bytes = 0;
  uLong checksum = 0;
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    bytes += stream.gcount();
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(block.data()), stream.gcount());
  }
  return fmt::format("{}:{:08x}", bytes, checksum);
}

}  // namespace

std::optional<FileNames> FileList::read() const {
  std::ifstream lines(file_);
  if (!lines) {
    return std::nullopt;
  }
  const fs::path folder = file_.parent_path();
  FileNames intact;
  FileNames begun;
  for (std::string fingerprint, name; lines >> fingerprint >> name;) {
    if (!is_plain_file(folder, name)) {
      continue;
    }
    if (fingerprint == no_fingerprint) {
      begun.insert(name);
    } else if (fingerprint == fingerprint_of(folder / name)) {
      intact.insert(name);
    }
  }
  // The list is hidden, so it outlives `rm DIR/*`. What a killed run began is its own only beside what it
  // finished.
  if (!intact.empty()) {
    intact.merge(begun);
  }
  return intact;
}

FileNames FileList::names() const {
  std::ifstream lines(file_);
  FileNames all;
  for (std::string fingerprint, name; lines >> fingerprint >> name;) {
    all.insert(name);
  }
  return all;
}

std::string FileList::finished(const fs::path& folder, const std::string& name) {
  return fmt::format("{} {}\n", fingerprint_of(folder / name), name);
}

std::string FileList::unfinished(const std::string& name) {
  return fmt::format("{} {}\n", no_fingerprint, name);
}

void FileList::append(const std::string& lines) const {
  recordings::write_bytes(file_, lines, std::ios::app);
}

void FileList::replace(const std::string& lines, const fs::path& draft) const {
  recordings::write_bytes(draft / file_.filename(), lines);
  fs::rename(draft / file_.filename(), file_);
}

bool is_plain_file(const fs::path& folder, const std::string& name) {
  fs::path place = folder;
  std::error_code absent;
  for (const fs::path& step : fs::path(name)) {
    if (step == ".." || step.is_absolute() || fs::is_symlink(place /= step, absent)) {
      return false;
    }
  }
  return fs::is_regular_file(place, absent);
}

}  // namespace limber::io
