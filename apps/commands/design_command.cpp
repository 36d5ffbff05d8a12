#include <fmt/core.h>

#include <iostream>
#include <limber/error.hpp>

#include "apps/commands/commands.hpp"
#include "apps/commands/options.hpp"
#include "physics/fitting/stacking.hpp"
#include "trackers/files/toml_table.hpp"
#include "vision/recordings/files.hpp"

namespace limber::apps {
namespace {

constexpr int design_format_version = 1;

physics::LoadCurve curve_in(tracking::TomlTable& table, double flat_at) {
  const physics::LoadCurve given = table.lists("curve", 2);
  physics::LoadCurve curve =
      physics::LoadCurve::Zero(2, given.cols() + static_cast<int>(!given.col(0).isZero(0)));
  curve.rightCols(given.cols()) = given;
  const Eigen::Index steps = curve.cols() - 1;
  if (steps == 0 || !(curve.rightCols(steps).array() > curve.leftCols(steps).array()).all()) {
    table.refuse("curve",
                 "does not rise. Give pairs of deformation and load that both rise from 0: layers in series "
                 "have no one answer to a dip, so smooth it away.");
  }
  if (curve(0, steps) >= flat_at) {
    table.refuse(
        "curve",
        "presses it flat, or further. Give a stack's compression in metres, and a strain as a share of 1.");
  }
  return curve;
}

double positive_in(tracking::TomlTable& table, std::string_view key, std::optional<double> fallback = {}) {
  const double value = table.number(key, fallback);
  if (!(value > 0)) {
    table.refuse(key, "is not positive. Give a value above 0.");
  }
  return value;
}

void run_design(const std::filesystem::path& file) {
  constexpr std::size_t most_materials = 32;
  const toml::table parsed = tracking::read_toml(file);
  tracking::TomlTable top(parsed, file);
  recordings::require_known_version(file, top.number("format_version", 0), design_format_version);
  const double thickness_m = positive_in(top, "thickness_m");
  const double area_m2 = positive_in(top, "area_m2");
  const double tolerance = positive_in(top, "tolerance", 0.05);
  const int layers = top.whole_number("layers", 1, 1000, 10);
  const physics::LoadCurve wanted = curve_in(top, thickness_m);
  std::vector<std::string> names;
  std::vector<physics::LoadCurve> materials;
  for (tracking::TomlTable& table : top.tables("materials")) {
    names.push_back(table.has("name") ? table.word("name") : fmt::format("material {}", names.size() + 1));
    materials.push_back(curve_in(table, 1));
    table.finish();
  }
  if (materials.empty() || materials.size() > most_materials) {
    top.refuse("materials",
               fmt::format("are missing or too many. Give 1 to {} under [[materials]].", most_materials));
  }
  top.finish();

  physics::Stack stack;
  try {
    stack = physics::best_stack(materials, layers,
                                Eigen::Vector2d(1 / thickness_m, 1 / area_m2).asDiagonal() * wanted);
  } catch (const InputError& error) {
    recordings::reject(file, fmt::format("{}.", error.what()));
  }
  if (stack.layers.empty()) {
    recordings::reject(file,
                       "no stack can meet the curve: it goes beyond the materials' own curves. Measure those "
                       "further, or make the stack thicker.");
  }
  std::string text;
  for (std::size_t material = 0; material < names.size(); ++material) {
    text += fmt::format("{:4} layers, {:8.3f} mm  {}\n", stack.layers[material],
                        1000 * thickness_m * stack.layers[material] / layers, names[material]);
  }
  text += "\ndeformation, mm   wanted, N   stack, N\n";
  for (int point = 1; point < wanted.cols(); ++point) {
    text += fmt::format("{:15.3f} {:11.4g} {:10.4g}\n", 1000 * wanted(0, point), wanted(1, point),
                        area_m2 * stack.stresses[point - 1]);
  }
  if (stack.error > tolerance) {
    recordings::reject(file, fmt::format("no stack can meet the curve within {:.3g}%. Add a material, or "
                                         "allow more layers. The nearest is {:.3g}% off:\n{}",
                                         100 * tolerance, 100 * stack.error, text));
  }
  std::cout << text << fmt::format("\nIt meets the curve within {:.2f}%.\n", 100 * stack.error);
}

}  // namespace

void add_design_command(CLI::App& program) {
  const auto file = std::make_shared<std::filesystem::path>();
  CLI::App& command =
      *program.add_subcommand("design", "Find the layers that meet a curve of force and deformation");
  add(command, "DESIGN", "", *file, "The wanted curve and the base materials, as TOML")->required();
  command.footer("Example:\n  limber design examples/insole.toml");
  command.callback([file] { run_design(*file); });
}

}  // namespace limber::apps
