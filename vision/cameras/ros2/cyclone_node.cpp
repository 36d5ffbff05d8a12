#include <dds/dds.h>
#include <fmt/core.h>

#include <limber/error.hpp>
#include <mutex>
#include <set>

#include "core/entry.hpp"
#include "vision/cameras/ros2/node.hpp"
#include "vision/cameras/ros2/serialised_type.hpp"
#include "vision/recordings/text/text.hpp"

// Names and qualities of service follow design.ros2.org: "Topic and Service name mapping to DDS", and "Node
// to Participant mapping".
namespace limber::recordings::ros {
namespace {

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : std::string(trimmed(value));
}

dds_domainid_t domain_id() {
  constexpr int highest = 232;  // Above that, the ports leave their range.
  const std::string text = variable("ROS_DOMAIN_ID");
  const double id = text.empty() ? 0 : parse_number(text).value_or(-1);
  if (id < 0 || id > highest || id != std::floor(id)) {
    throw InputError(
        fmt::format("ROS_DOMAIN_ID is {:.40}. Set it to a whole number from 0 to {}.", text, highest));
  }
  return static_cast<dds_domainid_t>(id);
}

std::string configuration() {
  const std::string common = R"(<Internal><SocketReceiveBufferSize max="16MB"/></Internal>)";
  const std::string range = lower_case(variable("ROS_AUTOMATIC_DISCOVERY_RANGE"));
  if (variable("ROS_LOCALHOST_ONLY") == "1" || range == "localhost") {
    return common +
           R"(,<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>)"
           R"(<AllowMulticast>false</AllowMulticast></General>,<Discovery><ParticipantIndex>auto</ParticipantIndex>)"
           R"(<MaxAutoParticipantIndex>32</MaxAutoParticipantIndex><Peers><Peer address="127.0.0.1"/></Peers></Discovery>)";
  }
  if (!range.empty() && range != "subnet" && range != "system_default") {
    throw InputError(
        fmt::format("ROS_AUTOMATIC_DISCOVERY_RANGE is {:.40}, with which no other node is found. Set it to "
                    "LOCALHOST or SUBNET.",
                    variable("ROS_AUTOMATIC_DISCOVERY_RANGE")));
  }
  return common + "," + variable("CYCLONEDDS_URI");
}

dds_entity_t checked(dds_entity_t entity) {
  if (entity < 0) {
    throw InputError(fmt::format("ROS 2 cannot be joined: {}. Check the network, and CYCLONEDDS_URI.",
                                 dds_strretcode(entity)));
  }
  return entity;
}

Qos qos_of(const Offer& offer, int depth) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  dds_qset_reliability(qos.get(), offer.is_reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT,
                       0);
  dds_qset_durability(qos.get(), offer.is_latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, depth);
  dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
  const dds_data_representation_id_t plain_cdr = DDS_DATA_REPRESENTATION_XCDR1;
  dds_qset_data_representation(qos.get(), 1, &plain_cdr);
  return qos;
}

void pass_on(dds_entity_t reader, void* receiver) {
  ddsi_serdata* sample = nullptr;
  for (dds_sample_info_t info; dds_takecdr(reader, &sample, 1, &info, DDS_ANY_STATE) > 0;) {
    if (const std::shared_ptr<const std::string> bytes = take_bytes(sample); info.valid_data) {
      (*static_cast<std::function<void(Message)>*>(receiver))({steady_time_s(), *bytes, bytes, true});
    }
  }
}

class CycloneNode final : public Node, public std::enable_shared_from_this<CycloneNode> {
 public:
  CycloneNode() : domain_(checked(dds_create_domain(domain_id(), configuration().c_str()))) {
    constexpr std::string_view enclave = "enclave=/;";
    const Qos qos(dds_create_qos(), dds_delete_qos);
    dds_qset_userdata(qos.get(), enclave.data(), enclave.size());
    participant_ = checked(dds_create_participant(domain_id(), qos.get(), nullptr));
    publications_ =
        checked(dds_create_reader(participant_, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, nullptr, nullptr));
    announcer_ = writer_on("ros_discovery_info", {"rmw_dds_common/ParticipantEntitiesInfo"}, 1);
    announce();
  }
  ~CycloneNode() override { dds_delete(domain_); }

  std::map<std::string, Offer> offers() override {
    const std::scoped_lock lock(mutex_);
    dds_instance_handle_t own = 0;
    dds_get_instance_handle(participant_, &own);
    dds_sample_info_t info;
    for (void* loan = nullptr; dds_take(publications_, &loan, &info, 1, 1) > 0; loan = nullptr) {
      const auto& writer = *static_cast<const dds_builtintopic_endpoint_t*>(loan);
      if (info.instance_state != DDS_IST_ALIVE) {
        publishers_.erase(info.instance_handle);
      } else if (info.valid_data && writer.participant_instance_handle != own &&
                 std::string_view(writer.topic_name).starts_with("rt/")) {
        dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
        dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
        dds_qget_reliability(writer.qos, &reliability, nullptr);
        dds_qget_durability(writer.qos, &durability);
        const std::string type = replaced(writer.type_name, "::msg::dds_::", "/");
        publishers_[info.instance_handle] = {
            writer.topic_name + 2,
            {type.substr(0, type.rfind('_')), reliability == DDS_RELIABILITY_RELIABLE,
             durability != DDS_DURABILITY_VOLATILE}};
      }
      dds_return_loan(publications_, &loan, 1);
    }
    std::map<std::string, Offer> all;
    for (const auto& [handle, publisher] : publishers_) {
      Offer& offer = all.insert(publisher).first->second;
      offer.is_reliable = offer.is_reliable && publisher.second.is_reliable;
      offer.is_latched = offer.is_latched && publisher.second.is_latched;
    }
    return all;
  }

  Subscription subscribe(const std::string& topic, const Offer& offer,
                         std::function<void(Message)> receive) override {
    constexpr int depth = 100;  // As tf2 has it. Each message is taken at once.
    const auto receiver = std::make_shared<std::function<void(Message)>>(std::move(receive));
    const std::unique_ptr<dds_listener_t, decltype(&dds_delete_listener)> listener(
        dds_create_listener(receiver.get()), dds_delete_listener);
    dds_lset_data_available(listener.get(), pass_on);
    const std::scoped_lock lock(mutex_);
    const dds_entity_t on = topic_of("rt" + topic, offer.type).first;
    const dds_entity_t reader =
        checked(dds_create_reader(participant_, on, qos_of(offer, depth).get(), listener.get()));
    readers_.insert(reader);
    announce();
    return {nullptr, [node = shared_from_this(), receiver, reader, on](void*) {
              const std::scoped_lock ending(node->mutex_);
              dds_delete(reader);
              dds_delete(on);
              node->readers_.erase(reader);
              node->announce();
            }};
  }

  void publish(const std::string& topic, std::string_view type,
               const std::function<MessageWriter()>& message) override {
    constexpr int depth = 5;
    std::unique_lock lock(mutex_);
    if (!writers_.contains(topic)) {
      writers_[topic] = writer_on("rt" + topic, {std::string(type), true, false}, depth);
      announce();
    }
    const Writer writer = writers_.at(topic);
    lock.unlock();
    if (dds_get_matched_subscriptions(writer.entity, nullptr, 0) > 0) {
      dds_writecdr(writer.entity, new_sample(writer.type, message().payload()));
    }
  }

 private:
  struct Writer {
    dds_entity_t entity = 0;
    const ddsi_sertype* type = nullptr;
  };

  [[nodiscard]] std::pair<dds_entity_t, const ddsi_sertype*> topic_of(const std::string& name,
                                                                      const std::string& type) const {
    ddsi_sertype* made = new_serialised_type(replaced(type, "/", "::msg::dds_::") + "_");
    const dds_entity_t topic =
        checked(dds_create_topic_sertype(participant_, name.c_str(), &made, nullptr, nullptr, nullptr));
    return {topic, made};
  }

  [[nodiscard]] Writer writer_on(const std::string& name, const Offer& offer, int depth) const {
    const auto [topic, type] = topic_of(name, offer.type);
    return {checked(dds_create_writer(participant_, topic, qos_of(offer, depth).get(), nullptr)), type};
  }

  /// Tells `ros2 node list` which readers and writers are this node's.
  void announce() const {
    const std::string distribution = variable("ROS_DISTRO");
    const bool has_long_ids =
        distribution == "foxy" || distribution == "galactic" || distribution == "humble";
    MessageWriter message("rmw_dds_common/ParticipantEntitiesInfo");
    const auto write_id = [&](dds_entity_t entity) {
      dds_guid_t id{};
      dds_get_guid(entity, &id);
      for (std::size_t place = 0; place < (has_long_ids ? 24 : sizeof(id.v)); ++place) {
        message.write(place < sizeof(id.v) ? id.v[place] : std::uint8_t{0});
      }
    };
    write_id(participant_);
    message.count(1).text("/").text("limber").count(readers_.size());
    std::ranges::for_each(readers_, write_id);
    message.count(writers_.size());
    for (const auto& [topic, writer] : writers_) {
      write_id(writer.entity);
    }
    dds_writecdr(announcer_.entity, new_sample(announcer_.type, message.payload()));
  }

  dds_entity_t domain_;
  dds_entity_t participant_ = 0;
  dds_entity_t publications_ = 0;
  Writer announcer_;

  std::mutex mutex_;  // Guards all below.
  std::map<dds_instance_handle_t, std::pair<std::string, Offer>> publishers_;
  std::set<dds_entity_t> readers_;
  std::map<std::string, Writer> writers_;
};

}  // namespace

std::shared_ptr<Node> join_graph() {
  static std::mutex mutex;
  static std::weak_ptr<Node> known;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Node> node = known.lock();
  known = node = node ? node : std::make_shared<CycloneNode>();
  return node;
}

LIMBER_ENTRY(join_graph);

}  // namespace limber::recordings::ros
