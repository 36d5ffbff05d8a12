#pragma once

#include <vector>

#include "physics/contact/contact.hpp"

namespace limber::physics {

/// Where a rod or a surface may run into itself on its way from `start` to about `end`. Each contact keeps
/// the side that the two parts had at `start`. `rest` gives the elements, and which of them are neighbours.
[[nodiscard]] std::vector<Contact> self_contacts(const Mesh& rest, const Points& start, const Points& end,
                                                 double thickness_m, double stiffness);

}  // namespace limber::physics
