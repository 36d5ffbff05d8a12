#pragma once

#include <dds/ddsi/ddsi_serdata.h>

#include <memory>
#include <string>

// Cyclone DDS carries messages as the bytes that they are on the wire, which the readers of bags then parse.
namespace limber::recordings::ros {

/// A type with this name in DDS, and no key. A topic takes it over.
[[nodiscard]] ddsi_sertype* new_serialised_type(const std::string& name);

/// With one reference, which a writer takes over.
[[nodiscard]] ddsi_serdata* new_sample(const ddsi_sertype* type, std::string bytes);

/// Gives up one reference to the sample.
[[nodiscard]] std::shared_ptr<const std::string> take_bytes(ddsi_serdata* sample);

}  // namespace limber::recordings::ros
