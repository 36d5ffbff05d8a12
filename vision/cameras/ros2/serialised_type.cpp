#include "vision/cameras/ros2/serialised_type.hpp"

#include <dds/ddsi/q_radmin.h>

#include <algorithm>
#include <span>

#include "vision/recordings/ros/messages.hpp"

namespace limber::recordings::ros {
namespace {

struct Sample : ddsi_serdata {
  std::shared_ptr<const std::string> bytes;
};

const std::string& bytes_of(const ddsi_serdata* sample) {
  return *static_cast<const Sample*>(sample)->bytes;
}

ddsi_serdata* sample_of(const ddsi_sertype* type, ddsi_serdata_kind kind, std::string bytes) {
  bytes.append(cdr_padding(bytes.size(), 4), '\0');  // Cyclone reads whole words.
  auto sample = std::make_unique<Sample>();
  ddsi_serdata_init(sample.get(), type, kind);
  sample->bytes = std::make_shared<const std::string>(std::move(bytes));
  return sample.release();
}

/// The fragments come in order, and may overlap.
ddsi_serdata* from_fragments(const ddsi_sertype* type, ddsi_serdata_kind kind, const nn_rdata* fragment,
                             std::size_t size) {
  std::string bytes;
  bytes.reserve(size + 4);
  for (; fragment != nullptr && fragment->min <= bytes.size(); fragment = fragment->nextfrag) {
    if (fragment->maxp1 > bytes.size()) {
      const void* const start = NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
      bytes.append(static_cast<const char*>(start) + (bytes.size() - fragment->min),
                   fragment->maxp1 - bytes.size());
    }
  }
  return sample_of(type, kind, std::move(bytes));
}

ddsi_serdata* from_pieces(const ddsi_sertype* type, ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                          const ddsrt_iovec_t* pieces, std::size_t /*size*/) {
  std::string bytes;
  for (const ddsrt_iovec_t& piece : std::span(pieces, count)) {
    bytes.append(static_cast<const char*>(piece.iov_base), piece.iov_len);
  }
  return sample_of(type, kind, std::move(bytes));
}

ddsi_serdata_ops sample_operations() {
  ddsi_serdata_ops all{};
  all.eqkey = [](auto...) { return true; };
  all.get_size = [](const ddsi_serdata* sample) {
    return static_cast<std::uint32_t>(bytes_of(sample).size());
  };
  all.from_ser = from_fragments;
  all.from_ser_iov = from_pieces;
  all.from_keyhash = [](const ddsi_sertype* type, const ddsi_keyhash*) {
    return sample_of(type, SDK_KEY, {});
  };
  all.to_ser = [](const ddsi_serdata* sample, std::size_t start, std::size_t size, void* to) {
    bytes_of(sample).copy(static_cast<char*>(to), size, start);
  };
  all.to_ser_ref = [](const ddsi_serdata* sample, std::size_t start, std::size_t size, ddsrt_iovec_t* piece) {
    *piece = {const_cast<char*>(&bytes_of(sample)[start]), size};
    return ddsi_serdata_ref(sample);
  };
  all.to_ser_unref = [](ddsi_serdata* sample, const ddsrt_iovec_t*) { ddsi_serdata_unref(sample); };
  all.to_untyped = [](const ddsi_serdata* sample) {
    ddsi_serdata* const key = sample_of(sample->type, SDK_KEY, {});
    key->type = nullptr;
    return key;
  };
  all.free = [](ddsi_serdata* sample) { delete static_cast<Sample*>(sample); };
  all.print = [](auto...) { return std::size_t{0}; };
  all.get_keyhash = [](const ddsi_serdata*, ddsi_keyhash* hash, bool) { *hash = {}; };
  return all;
}

ddsi_sertype_ops type_operations() {
  ddsi_sertype_ops all{};
  all.version = ddsi_sertype_v0;
  all.free = [](ddsi_sertype* type) {
    ddsi_sertype_fini(type);
    delete type;
  };
  all.equal = [](auto...) { return true; };  // Cyclone compares the names itself.
  all.hash = [](auto...) { return std::uint32_t{0}; };
  return all;
}

}  // namespace

ddsi_sertype* new_serialised_type(const std::string& name) {
  static const ddsi_sertype_ops of_types = type_operations();
  static const ddsi_serdata_ops of_samples = sample_operations();
  auto type = std::make_unique<ddsi_sertype>();
  ddsi_sertype_init_flags(type.get(), name.c_str(), &of_types, &of_samples,
                          DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  return type.release();
}

ddsi_serdata* new_sample(const ddsi_sertype* type, std::string bytes) {
  return sample_of(type, SDK_DATA, std::move(bytes));
}

std::shared_ptr<const std::string> take_bytes(ddsi_serdata* sample) {
  std::shared_ptr<const std::string> bytes = static_cast<Sample*>(sample)->bytes;
  ddsi_serdata_unref(sample);
  return bytes;
}

}  // namespace limber::recordings::ros
