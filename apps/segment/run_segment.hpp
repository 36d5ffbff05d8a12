#pragma once

#include "apps/segment/settings.hpp"

namespace limber::apps {

/// Does all of `limber segment`. Either the whole result is written, or the folder stays as it was.
void run_segment(const SegmentSettings& settings);

}  // namespace limber::apps
