#pragma once

#include "simulation/trials/circling.hpp"
#include "simulation/trials/steering.hpp"

namespace limber::simulation {

/// What a demonstration of control found, in the order in which to tell it.
struct DemoFindings {
  struct Figure {
    std::string key;
    std::string label;
    double value = 0;
  };
  struct Series {
    double step_s = 0;
    std::vector<Eigen::VectorXd> values;
  };
  struct Section {
    std::string text;
    std::string heading{};
    std::vector<std::pair<double, Points>> poses{};  ///< Of `shape`, with their times. In them z is up.
    std::vector<std::pair<std::string, Series>> plots{};
  };

  void add(const std::string& key, const std::string& label, double value) {
    figures.push_back({key, label, value});
  }
  void add_section(const std::string& text) { sections.push_back({text}); }
  void add_plot(const std::string& title, const Series& series) {
    sections.back().plots.emplace_back(title, series);
  }

  Mesh shape{};
  std::vector<Section> sections{};
  std::vector<Figure> figures{};
};

/// Steers to so many goals by each method, with seeds that rise from the trial's. Its observer sees only the
/// first.
[[nodiscard]] DemoFindings demonstrate_steering(SteeringTrial trial, const std::vector<Method>& methods,
                                                int goals, const std::function<void()>& after_trial);

/// Circles with the tracker and without. Throws InputError if limber has no inverse solver.
[[nodiscard]] DemoFindings demonstrate_tripod(const CirclingTrial& trial);

[[nodiscard]] DemoFindings demonstrate_pinch();

}  // namespace limber::simulation
