#include "vision/recordings/ros/topic_clock.hpp"

#include "core/numbers.hpp"

namespace limber::recordings::ros {
namespace {

/// The steps of the first few stamps, and of the times at which they were recorded.
std::vector<std::pair<double, double>> first_steps_s(Bag& bag, const ImageTopic& topic) {
  constexpr std::size_t most_steps = 5;
  std::vector<std::pair<double, double>> steps_s;
  const Messages messages = bag.read(topic.name);
  std::optional<Message> before = messages();
  try {
    for (std::optional<Message> next; steps_s.size() < most_steps && (next = messages()); before = next) {
      steps_s.emplace_back(MessageReader(*next).header().time_s - MessageReader(*before).header().time_s,
                           next->time_s - before->time_s);
    }
  } catch (const Malformed&) {
    // It is reported when the reading gets there.
  }
  return steps_s;
}

}  // namespace

TopicClock::TopicClock(Bag& bag, const ImageTopics& topics) {
  constexpr double most_skew_s = 5;
  const auto lag_s = [](const ImageTopic& topic) { return topic.first.time_s - topic.header.time_s; };
  std::vector<double> paces;
  for (const std::optional<ImageTopic>& topic : {topics.color, topics.depth}) {
    const auto steps_s = topic ? first_steps_s(bag, *topic) : std::vector<std::pair<double, double>>();
    const auto still = std::ranges::count(steps_s, 0, &std::pair<double, double>::first);
    is_by_stamp = is_by_stamp && 2 * still <= std::ssize(steps_s);
    for (const auto& [stamp_step_s, recorded_step_s] : steps_s) {
      if (stamp_step_s > 0 && stamp_step_s < longest_step_s && recorded_step_s > 0) {
        paces.push_back(stamp_step_s / recorded_step_s);
      }
    }
  }
  if (topics.color && topics.depth && std::abs(lag_s(*topics.color) - lag_s(*topics.depth)) > most_skew_s) {
    is_by_stamp = false;
  }
  steady = StampClock(is_by_stamp && !paces.empty() ? quantile(paces, 0.5) : 1);
}

}  // namespace limber::recordings::ros
