#include "vision/recordings/ros/bag.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "vision/recordings/binary/compression.hpp"
#include "vision/recordings/binary/input_file.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/image_file.hpp"
#include "vision/recordings/ros/mcap_format.hpp"
#include "vision/recordings/text.hpp"

namespace limber::ros {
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
  std::string name = fs::temp_directory_path() / "limber-XXXXXX";
  const int descriptor = mkstemp(name.data());
  const std::unique_ptr<const char, int (*)(const char*)> removal(descriptor < 0 ? nullptr : name.c_str(),
                                                                  unlink);
  std::ofstream copy;
  if (descriptor >= 0) {
    close(descriptor);
    copy.open(name, std::ios::binary);
    unpack_zstd_file(file, copy);
  }
  copy.close();
  if (!copy) {
    throw std::system_error(
        errno, std::generic_category(),
        fmt::format("cannot unpack {} to {}; set TMPDIR to a folder with room", file.string(), name));
  }
  return open_plain(name);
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

  [[nodiscard]] bool is_cut_off() const override { return is_cut_off_; }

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
  bool is_cut_off_ = false;
  std::shared_ptr<Bag> first_;  // Every topic starts there.
};

/// "walk_3.db3.zstd" is a part of "walk_".
std::string recording_of(const fs::path& part) {
  const std::string stem =
      (part.extension() == ".zstd" || part.extension() == ".active" ? part.stem() : part).stem();
  return stem.substr(0, stem.find_last_not_of("0123456789") + 1);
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
  std::vector<fs::path> parts = fs::is_directory(path) ? parts_in(path) : std::vector{path};
  for (const fs::path& part : parts) {
    const bool is_numbered =
        recording_of(part).ends_with('_') && recording_of(part) == recording_of(parts.front());
    if (parts.size() > 1 && !is_numbered && !fs::exists(path / "metadata.yaml")) {
      reject(path, fmt::format("holds several bags that are not the parts of one. Name one, such as {}.",
                               part.string()));
    }
  }
  return std::make_shared<SplitBag>(std::move(parts));
}

}  // namespace limber::ros
