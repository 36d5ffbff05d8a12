#include <fmt/core.h>

#include <limber/error.hpp>
#include <limber/physics/material_file.hpp>

#include "physics/properties.hpp"
#include "trackers/files/toml_table.hpp"
#include "vision/recordings/files.hpp"

namespace limber::tracking {
namespace {

constexpr int material_format_version = 1;

/// As the shortest text that reads back the same, and as a float in TOML.
std::string as_float(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

Material unchecked_material(TomlTable& table, const std::string& object) {
  Material material = typical_material(object);
  material = physics::with_density(
      material, table.number(physics::properties().front().name_in(material), material.density));
  material.physics = table.word("physics");
  for (const physics::Property& property : physics::properties()) {
    if (const std::string_view name = property.name_in(material); !name.empty()) {
      material.*property.value = table.number(name, material.*property.value);
    }
  }
  for (TomlTable& region : table.tables("regions")) {
    material.regions.push_back({region.numbers("place", 3), region.number("factor")});
    region.finish();
  }
  static_cast<void>(table.tables("uncertainty"));  // These two are for people.
  static_cast<void>(table.tables("knowledge"));
  table.finish();
  return material;
}

}  // namespace

Material material_in(TomlTable table, std::string_view object) {
  recordings::require_known_version(table.file(), table.number("format_version", 0), material_format_version);
  const std::string named = table.word("object");
  if (named.empty() && object.empty()) {
    table.refuse("object", "is missing. Add object = \"rope\", \"cloth\" or \"solid\".");
  }
  if (!named.empty() && !object.empty() && named != object) {
    table.refuse("object",
                 fmt::format("is \"{:.40}\", but a {}'s material is needed. Give one that was made for a {}.",
                             named, object, object));
  }
  const auto naming_the_file = [&](const auto& check) {
    try {
      check();
    } catch (const InputError& error) {
      recordings::reject(table.file(), fmt::format("{}.", error.what()));
    }
  };
  const std::string kind = named.empty() ? std::string(object) : named;
  naming_the_file([&] { return physics::dimension_of(kind); });
  Material material = unchecked_material(table, kind);
  naming_the_file([&] { validate(material); });
  return material;
}

}  // namespace limber::tracking

namespace limber {

Material read_material(const std::filesystem::path& file, std::string_view object) {
  const toml::table table = tracking::read_toml(file);
  if (table.empty()) {
    recordings::reject(file, "holds no material. Make one with `limber calibrate`.");
  }
  return tracking::material_in({table, file}, object);
}

void write_material(const std::filesystem::path& file, const Material& material,
                    const std::vector<Estimate>& estimates) {
  validate(material);
  std::string text = fmt::format("format_version = {}\nobject = \"{}\"\nphysics = \"{}\"\n\n",
                                 tracking::material_format_version, material.object, material.physics);
  for (const physics::Property& property : physics::properties()) {
    if (const std::string_view name = property.name_in(material); !name.empty()) {
      text += fmt::format("{} = {}\n", name, tracking::as_float(material.*property.value));
    }
  }
  for (const auto& [place, factor] : material.regions) {
    text +=
        fmt::format("\n[[regions]]\nplace = [{}, {}, {}]\nfactor = {}\n", tracking::as_float(place.x()),
                    tracking::as_float(place.y()), tracking::as_float(place.z()), tracking::as_float(factor));
  }
  std::string uncertainty = "\n[uncertainty]  # One standard deviation.\n";
  std::string knowledge = "\n[knowledge]\n";
  for (const Estimate& estimate : estimates) {
    uncertainty += fmt::format("{} = {:.2e}\n", estimate.name, estimate.uncertainty);
    knowledge += fmt::format("{} = \"{}\"\n", estimate.name, to_string(estimate.knowledge));
  }
  recordings::write_bytes(file, estimates.empty() ? text : text + uncertainty + knowledge);
}

}  // namespace limber
