#pragma once

#include <vector>

#include "physics/contact/contact.hpp"

namespace limber::physics {

/// Where a rod or a surface may run into itself on its way from `start` to about `end`. Each contact keeps
/// the side that the two parts had at `start`. `rest` gives the elements, and which of them are neighbours.
[[nodiscard]] std::vector<Contact> self_contacts(const Mesh& rest, const Points& start, const Points& end,
                                                 double thickness_m, double stiffness);

/// `end`, but with the nodes held back that would take one strand of a rope through another on a straight way
/// from `start`. Contacts alone are springs, which a long step leaps over. A surface is not held back.
[[nodiscard]] Points short_of_passing(const Mesh& rest, const Points& start, Points end, double thickness_m);

/// Keeps the strands of a rope apart through the many small steps of a solver. It looks for contacts only
/// once the nodes have moved far enough to have closed the narrowest gap.
class StrandContacts {
 public:
  /// For any other body than a rope with a thickness, it does nothing.
  StrandContacts(const Mesh& rest, double thickness_m);

  void linearise(const Points& nodes, Linearisation& terms);

  /// See `short_of_passing`.
  [[nodiscard]] Points step(const Points& start, Points end) const;

 private:
  [[nodiscard]] bool is_clear(const Points& nodes) const;

  const Mesh* rest_;
  double thickness_m_;
  Points checked_;
  double leeway_m_ = 0;  ///< By which each of those nodes may move.
};

}  // namespace limber::physics
