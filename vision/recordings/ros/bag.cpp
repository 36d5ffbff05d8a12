#include "vision/recordings/ros/bag.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cerrno>
#include <regex>
#include <system_error>

#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/binary/temporary_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/images/image_file.hpp"
#include "vision/recordings/ros/mcap_format.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {
namespace {

namespace fs = std::filesystem;
using Opener = std::shared_ptr<Bag> (*)(const fs::path&);

constexpr std::size_t head_bytes = 16;

Opener opener_for(std::string_view head) {
  return head.starts_with("#ROSBAG V")         ? open_ros1_bag
         : head.starts_with(mcap_signature)    ? open_mcap
         : head.starts_with("SQLite format 3") ? open_sqlite_bag
                                               : nullptr;
}

std::shared_ptr<Bag> open_plain(const fs::path& file) {
  const Opener open = opener_for(InputFile(file).read_some(0, head_bytes));
  if (open == nullptr) {
    throw Malformed("it is not a ROS 1 bag, an MCAP file or an SQLite database");
  }
  return open(file);
}

bool is_packed(const fs::path& file) {
  return InputFile(file).read_some(0, head_bytes).starts_with(zstd_signature);
}

/// A part that was compressed as a whole must be unpacked to be read at any place. The copy loses its name as
/// soon as it is open, so nothing is left of it however the run ends.
std::shared_ptr<Bag> open_packed(const fs::path& file) {
  return open_plain(TemporaryFile(file, [&](std::ostream& copy) { unpack_zstd_file(file, copy); }).path());
}

/// The parts of a recording, one after another. Of packed parts only those being read are unpacked.
class SplitBag final : public Bag {
 public:
  explicit SplitBag(std::vector<fs::path> files)
      : files_(std::move(files)), parts_(files_.size()), first_(part(0)) {
    set_format(first_->format() + (files_.size() > 1 ? fmt::format(" in {} parts", files_.size()) : ""));
    for (std::size_t index = 0; index < files_.size(); ++index) {
      const std::shared_ptr<Bag> sample = is_packed(files_[index]) ? first_ : part(index);
      for (const auto& [name, topic] : sample ? sample->topics() : std::map<std::string, Topic>()) {
        add_topic(name, topic.type, topic.count);
      }
    }
  }

  Messages read(const std::string& topic) override {
    return [this, alive = shared_from_this(), topic, next = std::size_t(0), bag = std::shared_ptr<Bag>(),
            messages = Messages()]() mutable -> std::optional<Message> {
      for (;;) {
        if (std::optional<Message> message = messages ? messages() : std::nullopt) {
          return message;
        }
        is_cut_off_ = is_cut_off_ || (bag && bag->is_cut_off());
        if (next == files_.size()) {
          return std::nullopt;
        }
        bag = part(next++);
        messages = bag ? bag->read(topic) : nullptr;
      }
    };
  }

 private:
  /// Null for a last part that a crash left with nothing to read.
  std::shared_ptr<Bag> part(std::size_t index) {
    std::shared_ptr<Bag> bag = parts_[index].lock();
    try {
      parts_[index] = bag = bag                        ? bag
                            : is_packed(files_[index]) ? open_packed(files_[index])
                                                       : open_plain(files_[index]);
    } catch (const Malformed& error) {
      if (index == 0 || index + 1 < files_.size()) {
        throw files_.size() == 1
            ? error
            : Malformed(fmt::format("in {}, {}", files_[index].filename().string(), error.what()));
      }
    }
    is_cut_off_ = is_cut_off_ || !bag || bag->is_cut_off();
    return bag;
  }

  std::vector<fs::path> files_;
  std::vector<std::weak_ptr<Bag>> parts_;
  std::shared_ptr<Bag> first_;  // Every topic starts there.
};

/// A part's name, less its date: "walk_2024-03-05-10-15-00_3.db3.zstd" is part 3 of "walk_". Nothing if it
/// has no number.
std::optional<std::pair<std::string, std::size_t>> recording_and_number(const fs::path& part) {
  static const std::regex form(
      R"((.*?)(?:\d{4}(?:-\d\d){5})?_(\d{1,9})\.(?:bag|db3|mcap)(?:\.zstd|\.active)?)");
  const std::string name = part.filename();
  std::smatch found;
  return std::regex_match(name, found, form) ? std::optional(std::pair(found.str(1), std::stoul(found[2])))
                                             : std::nullopt;
}

/// The parts that a ROS 2 bag's metadata lists. Early versions put the folder's name before each.
std::vector<fs::path> listed_parts(const fs::path& metadata) try {
  constexpr std::size_t max_metadata_mib = 32;
  std::vector<fs::path> parts;
  for (const YAML::Node& name : YAML::Load(
           read_text(metadata, max_metadata_mib))["rosbag2_bagfile_information"]["relative_file_paths"]) {
    parts.push_back(metadata.parent_path() / fs::path(name.Scalar()).filename());
  }
  return parts;
} catch (const YAML::Exception&) {
  return {};  // The parts can do without it, as after a crash.
}

/// Only what the metadata lists is a part, if that is still there. It may have been unpacked since.
std::vector<fs::path> parts_of_folder(const fs::path& folder) {
  std::vector<fs::path> listed =
      fs::exists(folder / "metadata.yaml") ? listed_parts(folder / "metadata.yaml") : std::vector<fs::path>();
  for (fs::path& part : listed) {
    if (const fs::path plain = folder / part.stem(); part.extension() == ".zstd" && fs::exists(plain)) {
      part = plain;
    }
  }
  const auto is_there = [](const fs::path& part) { return fs::exists(part); };
  if (std::ranges::any_of(listed, is_there)) {
    if (const auto absent = std::ranges::find_if_not(listed, is_there); absent != listed.end()) {
      reject(*absent, "is listed in metadata.yaml, but is missing. Put it back, or name one part by itself.");
    }
    return listed;
  }
  std::vector<fs::path> parts = parts_in(folder);
  for (std::size_t place = 1; place < parts.size(); ++place) {
    const auto before = recording_and_number(parts[place - 1]);
    if (!before || recording_and_number(parts[place]) != std::pair(before->first, before->second + 1)) {
      reject(folder, fmt::format("holds several bags that are not the parts of one, or a part before {} is "
                                 "missing. Name one, such as {}.",
                                 parts[place].filename().string(), parts[place].string()));
    }
  }
  return parts;
}

}  // namespace

void Bag::add_topic(std::string_view name, std::string_view type, std::size_t count) {
  if (count > 0) {
    Topic& topic = topics_[printable(name)];
    topic = {replaced(printable(type), "/msg/", "/"), topic.count + count};
  }
  if (topics_.size() > max_topics) {
    throw Malformed(fmt::format("it has more than the limit of {} topics", max_topics));
  }
}

bool starts_like_bag(std::string_view head) {
  return opener_for(head) != nullptr || head.starts_with(zstd_signature);
}

std::vector<fs::path> parts_in(const fs::path& folder) {
  const std::vector<std::string> names = list_folder(folder);
  std::vector<fs::path> parts;
  for (const std::string& name : names) {
    const auto is_ending = [&](std::string_view ending) { return name.ends_with(ending); };
    if (name == "color" || name == "depth") {  // A bag may lie beside what was made from it.
      return {};
    }
    const bool has_plain_twin = name.ends_with(".zstd") && fs::exists(folder / fs::path(name).stem());
    if (!has_plain_twin &&
        std::ranges::any_of(std::array{".db3", ".mcap", ".db3.zstd", ".mcap.zstd", ".bag", ".bag.active"},
                            is_ending)) {
      parts.push_back(folder / name);
    }
  }
  return parts;
}

std::shared_ptr<Bag> open_bag(const fs::path& path) {
  return std::make_shared<SplitBag>(fs::is_directory(path) ? parts_of_folder(path) : std::vector{path});
}

}  // namespace limber::recordings::ros
