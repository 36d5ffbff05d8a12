#pragma once

#include "io/physics/episode.hpp"
#include "io/physics/static_page.hpp"

namespace limber::io {

/// Such as "12.3 mm", or "0.5 mm and 0.2 N".
[[nodiscard]] std::string describe(const Misfit& misfit);

/// Plots what was observed beside what the model gives: the points that move most, the error and the forces.
void add_comparison(StaticPage& page, const Episode& episode, const std::vector<Replayed>& replay);

/// The same facts for the terminal and for the browser.
[[nodiscard]] std::string describe(const MaterialFit& fit);
[[nodiscard]] StaticPage fit_page(const MaterialFit& fit, const std::vector<Episode>& episodes);

}  // namespace limber::io
