#include "vision/recordings/ros/chunked_bag.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::recordings::ros {

ChunkedBag::Channel& ChunkedBag::channel(std::uint32_t id) {
  if (channels_.size() >= max_topics && !channels_.contains(id)) {
    throw Malformed(fmt::format("it has more than the limit of {} connections", max_topics));
  }
  return channels_[id];
}

void ChunkedBag::add_chunk(Chunk chunk) {
  constexpr std::size_t max_chunks = 2'000'000;
  if (chunks_.size() == max_chunks) {
    throw Malformed(fmt::format("it has more than the limit of {} chunks", max_chunks));
  }
  chunks_.push_back(std::move(chunk));
}

void ChunkedBag::note_messages(std::uint32_t id, std::size_t count) {
  channel(id).count += count;
  if (!chunks_.empty()) {
    chunks_.back().channels.insert(id);
  }
}

void ChunkedBag::survey() {
  try {
    read_index();
  } catch (const Malformed&) {
    chunks_.clear();
  }
  if (chunks_.empty()) {
    channels_.clear();
    try {
      scan();
    } catch (const Malformed&) {
      is_cut_off_ = true;
    }
    complete_from_content();
  }
  std::ranges::stable_sort(chunks_, {}, &Chunk::place);
  for (const auto& [id, each] : channels_) {
    add_topic(each.topic, each.type, each.topic.empty() ? 0 : each.count);
  }
}

/// Most chunks are followed by a list of what they hold. The others, and those that bring in a channel, must
/// be opened. So must the last, whose list may be cut short.
void ChunkedBag::complete_from_content() {
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    std::set<std::uint32_t>& listed = chunks_[index].channels;
    const bool is_last = index + 1 == chunks_.size();
    if (!is_last && !listed.empty() &&
        std::ranges::none_of(listed, [&](std::uint32_t id) { return channel(id).topic.empty(); })) {
      continue;
    }
    try {
      const std::set<std::uint32_t> counted = listed;
      for (const Entry& entry : unpack(chunks_[index])) {
        listed.insert(entry.channel);
        channel(entry.channel).count += counted.contains(entry.channel) ? 0 : 1;
      }
    } catch (const Malformed&) {
      if (!is_last || !is_cut_off_) {
        throw;
      }
      chunks_.pop_back();
    }
  }
}

std::shared_ptr<const std::vector<ChunkedBag::Entry>> ChunkedBag::entries_of(std::size_t chunk) {
  constexpr std::size_t most_kept = 8;
  constexpr std::size_t most_kept_bytes = 32U << 20U;
  std::size_t kept_bytes = 0;
  for (const auto& [index, entries] : recent_) {
    if (index == chunk) {
      return entries;
    }
    kept_bytes += entries->empty() ? 0 : entries->front().message.owner->size();
  }
  if (!recent_.empty() && (recent_.size() == most_kept || kept_bytes > most_kept_bytes)) {
    recent_.pop_front();
  }
  std::vector<Entry> entries = unpack(chunks_[chunk]);
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.message.time_s; });
  return recent_.emplace_back(chunk, std::make_shared<const std::vector<Entry>>(std::move(entries))).second;
}

Messages ChunkedBag::read(const std::string& topic) {
  std::set<std::uint32_t> ids;
  for (const auto& [id, each] : channels_) {
    if (printable(each.topic) == topic) {
      ids.insert(id);
    }
  }
  return [this, alive = shared_from_this(), ids, next = std::size_t(0),
          waiting = std::deque<Message>()]() mutable -> std::optional<Message> {
    for (; waiting.empty() && next < chunks_.size(); ++next) {
      if (std::ranges::find_first_of(chunks_[next].channels, ids) == chunks_[next].channels.end()) {
        continue;
      }
      const auto entries = entries_of(next);
      for (const auto& [id, message] : *entries) {
        if (ids.contains(id)) {
          waiting.push_back(message);
          waiting.back().is_cdr = channel(id).is_cdr;
        }
      }
    }
    if (waiting.empty()) {
      return std::nullopt;
    }
    Message message = std::move(waiting.front());
    waiting.pop_front();
    return message;
  };
}

}  // namespace limber::recordings::ros
