#include "io/physics/fit_report.hpp"
#include "io/results/summary.hpp"

#include <fmt/core.h>

namespace limber::io {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::string_view of_mass =
    "No force or weight is known, so the data fix only stiffness over mass. That is enough to predict "
    "motion. "
    "For true stiffnesses and forces, give --mass.";

Rows estimate_rows(const MaterialFit& fit) {
  Rows rows{{"Property", "Value", "Uncertainty", "From the data"}};
  for (const auto& [name, value, uncertainty, knowledge] : fit.estimates) {
    rows.push_back({name, fmt::format("{:.4g}", value), fmt::format("{:.2g}", uncertainty),
                    std::string(to_string(knowledge))});
  }
  return rows;
}

Rows ranking_rows(const MaterialFit& fit) {
  Rows rows{{"Physics", "Held-out error", "Cost", ""}};
  for (const auto& [physics, held_out, cost] : fit.ranking) {
    rows.push_back({std::string(physics), describe(held_out), fmt::format("{:.1f}", cost),
                    physics == fit.material.physics ? "chosen" : ""});
  }
  return rows;
}

std::string as_text(const Rows& rows) {
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    text += fmt::format("  {:28}{:24}{:13}{}\n", row[0], row[1], row[2], row[3]);
  }
  return text;
}

std::string describe_misfit(const MaterialFit& fit) {
  return fmt::format(
      "With the physics {} the model is off by {}; an object that neither moved nor resisted would be off by "
      "{}.",
      fit.material.physics, describe(fit.misfit), describe(fit.if_still));
}

bool lacks_mass(const MaterialFit& fit) {
  return std::ranges::count(fit.estimates, Knowledge::over_mass, &Estimate::knowledge) > 0;
}

/// The vertex that goes farthest, and one a third of the way down that order.
std::vector<int> most_moved_vertices(const Experiment& experiment) {
  std::map<int, double> travels;
  for (const Measurement& measured : experiment.measurements) {
    for (int i = 0; i < measured.positions.cols(); ++i) {
      travels[measured.seen[i]] +=
          (measured.positions.col(i) - experiment.setup.shape.vertices.col(measured.seen[i])).norm();
    }
  }
  std::vector<std::pair<int, double>> order(travels.begin(), travels.end());
  std::ranges::sort(order, std::greater(), &std::pair<int, double>::second);
  std::vector<int> chosen;
  for (std::size_t place = 0; place < order.size() && chosen.size() < 2; place += 1 + order.size() / 3) {
    chosen.push_back(order[place].first);
  }
  return chosen;
}

std::string name_of_vertex(const Episode& episode, int vertex) {
  const auto named = std::ranges::find_if(episode.points, [&](const auto& point) {
    return point.index() == 0 && std::get<int>(point) == vertex;
  });
  return named == episode.points.end() ? fmt::format("Vertex {}", vertex)
                                       : "Point " + episode.point_ids[named - episode.points.begin()];
}

}  // namespace

std::string describe(const Misfit& misfit) {
  if (misfit.force_n && misfit.position_m == 0) {
    return fmt::format("{:.3g} N", *misfit.force_n);
  }
  return fmt::format("{:.3g} mm", 1000 * misfit.position_m) +
         (misfit.force_n ? fmt::format(" and {:.3g} N", *misfit.force_n) : "");
}

void add_comparison(StaticPage& page, const Episode& episode, const std::vector<Replayed>& replay) {
  if (episode.assumed_fps) {
    page.add_paragraph(assumed_rate(*episode.assumed_fps));
  }
  const std::vector<Measurement>& measurements = episode.experiment.measurements;
  std::map<std::string, std::pair<Curves, Curves>> plots;
  const std::vector<int> shown = most_moved_vertices(episode.experiment);
  for (std::size_t place = 0; place < measurements.size(); ++place) {
    const auto& [time_s, handling, seen, positions, forces] = measurements[place];
    for (const int vertex : shown) {
      if (const auto i = std::ranges::find(seen, vertex) - seen.begin(); i < std::ssize(seen)) {
        const Eigen::Vector3d start = episode.experiment.setup.shape.vertices.col(vertex);
        auto& [model, observed] = plots[name_of_vertex(episode, vertex) + ": its move, mm"];
        model.add(time_s, 1000 * (replay[place].positions.col(i) - start));
        observed.add(time_s, 1000 * (positions.col(i) - start));
      }
    }
    if (!seen.empty()) {
      plots["Mean error, mm"].first.add(
          time_s,
          Eigen::VectorXd::Constant(1, 1000 * (replay[place].positions - positions).colwise().norm().mean()));
    }
    for (const auto& [id, force] : replay[place].probe_forces) {
      auto& [model, observed] = plots[fmt::format("Force of probe {}, N", episode.probes.all()[id])];
      model.add(time_s, force);
      if (forces.contains(id)) {
        observed.add(time_s, forces.at(id));
      }
    }
  }
  for (const auto& [title, curves] : plots) {
    page.add_plot(title, curves.first, curves.second);
  }
}

std::string describe(const MaterialFit& fit) {
  return (fit.ranking.empty() ? "" : as_text(ranking_rows(fit)) + "\n") + as_text(estimate_rows(fit)) +
         describe_misfit(fit) + (lacks_mass(fit) ? fmt::format("\n{}", of_mass) : "");
}

StaticPage fit_page(const MaterialFit& fit, const std::vector<Episode>& episodes) {
  StaticPage page(fmt::format("The material of a {}", fit.material.object));
  page.add_paragraph(describe_misfit(fit));
  page.add_table(estimate_rows(fit));
  page.add_paragraph("An uncertainty is one standard deviation, given that the model is right.");
  if (lacks_mass(fit)) {
    page.add_paragraph(of_mass);
  }
  if (!fit.ranking.empty()) {
    page.add_heading("The models");
    page.add_table(ranking_rows(fit));
  }
  for (std::size_t place = 0; place < episodes.size(); ++place) {
    page.add_heading(episodes[place].source.string());
    page.add_paragraph(
        "Dots were observed. Lines are the model, run from the first frame with no further look.");
    add_comparison(page, episodes[place], fit.replays[place]);
  }
  return page;
}

}  // namespace limber::io
