#pragma once

#include <limber/vision/recording.hpp>

#include "vision/recordings/raw_stream.hpp"

namespace limber::io {

/// What a source holds, as lines for a person or as JSON. Of a bag in which `open` cannot choose the topics,
/// it tells those on offer. Throws InputError.
[[nodiscard]] std::string describe_source(const std::filesystem::path& name,
                                          const std::function<recordings::RawStream()>& open,
                                          const RecordingOptions& options, bool as_json);

}  // namespace limber::io
