#pragma once

#include <functional>
#include <optional>

#include "physics/energies/energy.hpp"

namespace limber::physics {

/// The energy of the next time step, for forces that depend on the path so far.
class History : public Energy {
 public:
  /// That of the step after one which ends at `nodes`.
  [[nodiscard]] virtual std::shared_ptr<const History> after(const Points& nodes) const = 0;

  /// The place in the world's list of the obstacle that exerts it, if it is no inner force.
  [[nodiscard]] virtual std::optional<std::size_t> obstacle() const { return {}; }
};

using Histories = std::vector<std::shared_ptr<const History>>;

/// Starts one at these nodes, with no past.
using StartHistory = std::function<std::shared_ptr<const History>(const Points& nodes)>;

}  // namespace limber::physics
