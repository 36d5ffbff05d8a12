#pragma once

#include "apps/track/settings.hpp"
#include "apps/track/sources.hpp"

namespace limber::apps {

struct ConvertSettings {
  SourceSettings input;
  std::filesystem::path out;
  bool overwrite = false;
  int threads = available_cores();
};

/// Does all that `limber convert` does. Unless it reaches the end of a recording, it throws and leaves the
/// folder as it was.
void run_convert(const ConvertSettings& settings);

}  // namespace limber::apps
