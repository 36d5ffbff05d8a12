// A participant of Fast DDS, on 127.0.0.1 alone, that passes messages between pipes and a domain as they are.
//
// Usage: ros2_peer DOMAIN
// Each order is a line "offer|listen|send TOPIC TYPE QOS SIZE", and SIZE bytes. QOS is reliable, latched or
// best_effort. Each message heard is a line "TOPIC SIZE", and its bytes.

#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <iostream>
#include <map>
#include <mutex>

namespace {

namespace fast = eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;

class Bytes final : public fast::TopicDataType {
 public:
  explicit Bytes(const std::string& name) {
    setName(name.c_str());
    m_typeSize = 4;
    m_isGetKeyDefined = false;
  }

  bool serialize(void* data, rtps::SerializedPayload_t* payload) override {
    const auto& bytes = *static_cast<std::string*>(data);
    payload->length = static_cast<std::uint32_t>(bytes.size());
    std::ranges::copy(bytes, payload->data);
    return true;
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* data) override {
    static_cast<std::string*>(data)->assign(payload->data, payload->data + payload->length);
    return true;
  }
  std::function<std::uint32_t()> getSerializedSizeProvider(void* data) override {
    return [data] { return static_cast<std::uint32_t>(static_cast<std::string*>(data)->size()); };
  }
  void* createData() override { return new std::string; }
  void deleteData(void* data) override { delete static_cast<std::string*>(data); }
  bool getKey(void* /*data*/, rtps::InstanceHandle_t* /*handle*/, bool /*as_md5*/) override { return false; }
};

class Printer final : public fast::DataReaderListener {
 public:
  void on_data_available(fast::DataReader* reader) override {
    std::string bytes;
    for (fast::SampleInfo info; reader->take_next_sample(&bytes, &info) == ReturnCode_t::RETCODE_OK;) {
      if (info.valid_data) {
        const std::scoped_lock lock(mutex_);
        std::cout << reader->get_topicdescription()->get_name() << ' ' << bytes.size() << '\n'
                  << bytes << std::flush;
      }
    }
  }

 private:
  std::mutex mutex_;
};

fast::DomainParticipantQos on_loopback() {
  const auto transport = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
  transport->interfaceWhiteList = {"127.0.0.1"};
  rtps::Locator_t loopback;
  rtps::IPLocator::setIPv4(loopback, "127.0.0.1");
  fast::DomainParticipantQos qos;
  qos.transport().use_builtin_transports = false;
  qos.transport().user_transports.push_back(transport);
  // With a locator of its own and a peer, it opens none for multicast.
  qos.wire_protocol().builtin.metatrafficUnicastLocatorList.push_back(loopback);
  qos.wire_protocol().builtin.initialPeersList.push_back(loopback);
  return qos;
}

template <typename Qos>
Qos qos_named(const std::string& name) {
  Qos qos;
  qos.reliability().kind =
      name == "best_effort" ? fast::BEST_EFFORT_RELIABILITY_QOS : fast::RELIABLE_RELIABILITY_QOS;
  qos.durability().kind =
      name == "latched" ? fast::TRANSIENT_LOCAL_DURABILITY_QOS : fast::VOLATILE_DURABILITY_QOS;
  qos.history().depth = 10;
  qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  qos.data_sharing().off();
  return qos;
}

}  // namespace

int main(int /*count*/, char** arguments) try {
  fast::DomainParticipantFactory& factory = *fast::DomainParticipantFactory::get_instance();
  fast::DomainParticipant& participant = *factory.create_participant(std::stoi(arguments[1]), on_loopback());
  fast::Publisher& publisher = *participant.create_publisher({});
  fast::Subscriber& subscriber = *participant.create_subscriber({});
  Printer printer;
  std::map<std::string, fast::Topic*> topics;
  std::map<std::string, fast::DataWriter*> writers;
  std::cin.tie(nullptr);
  std::string order;
  std::string topic;
  std::string type;
  std::string qos;
  for (std::streamsize size = 0; std::cin >> order >> topic >> type >> qos >> size;) {
    std::string bytes(size, '\0');
    std::cin.ignore().read(bytes.data(), size);
    if (!topics.contains(topic)) {
      if (participant.find_type(type).empty()) {
        participant.register_type(fast::TypeSupport(new Bytes(type)));
      }
      topics[topic] = participant.create_topic(topic, type, {});
    }
    if (order == "offer") {
      writers[topic] = publisher.create_datawriter(topics[topic], qos_named<fast::DataWriterQos>(qos));
    } else if (order == "listen") {
      subscriber.create_datareader(topics[topic], qos_named<fast::DataReaderQos>(qos), &printer);
    } else {
      writers.at(topic)->write(&bytes);
    }
  }
  participant.delete_contained_entities();
  factory.delete_participant(&participant);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
