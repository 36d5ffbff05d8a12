#pragma once

// Tests reach into the private part of every room.
namespace limber {
namespace control {}
namespace physics {}
namespace recordings {}
namespace shapes {}
namespace tracking {}
namespace vision {}

namespace test {
using namespace control;
using namespace physics;
using namespace recordings;
using namespace shapes;
using namespace tracking;
using namespace vision;
}  // namespace test
}  // namespace limber
