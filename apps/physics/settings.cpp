#include "apps/physics/settings.hpp"

#include <fmt/core.h>

#include <limber/physics/material_file.hpp>

#include "apps/console.hpp"
#include "physics/properties.hpp"
#include "vision/recordings/files.hpp"
#include "vision/recordings/text/text.hpp"

namespace limber::apps {
namespace {

/// A flag that would be ignored is refused, since the user expects something of it.
void require_flags_to_suit(const PhysicsSettings& settings, const std::filesystem::path& source) {
  const TrackSettings& track = settings.track;
  if (!is_tracks_file(source) && !settings.held.empty()) {
    recordings::reject(source, "is a recording, and --held names points of a tracks file. Give --grippers.");
  }
  for (const auto& [flag, is_given] :
       {std::pair("--mask", !settings.masks.empty()),
        {"--box or --click", is_marked(track)},
        {"--points", !track.points.empty()},
        {"--shape", !track.shape.empty()},
        {"--length", !track.length.empty()},
        {"--camera", !track.input.cameras.empty()},
        {"--pose", !track.input.poses.empty()},
        {"--start or --end", !(track.input.start + track.input.end).empty()}}) {
    if (is_given && is_tracks_file(source)) {
      recordings::reject(source,
                         fmt::format("is a tracks file, and {} is for recordings. Leave it out.", flag));
    }
  }
}

}  // namespace

bool is_tracks_file(const std::filesystem::path& source) {
  const std::string ending = recordings::lower_case(source.extension().string());
  return ending == ".csv" || ending == ".tsv" || ending == ".txt";
}

Sphere ball_in(std::string_view text, std::string_view flag) {
  std::vector<double> numbers;
  for (const std::string_view part : recordings::split(text, ", ")) {
    numbers.push_back(recordings::parse_number(part).value_or(NAN));
  }
  if (numbers.size() != 4 || !(numbers[3] > 0) || !std::isfinite(numbers[0] + numbers[1] + numbers[2])) {
    throw InputError(fmt::format("{} {} is no ball. Give x,y,z,radius in metres.", flag, text));
  }
  return {{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

std::vector<std::filesystem::path> PhysicsSettings::paths() const {
  std::vector<std::filesystem::path> all = track.input.paths();
  all.insert(all.end(), {track.points, track.shape, track.material});
  for (const auto* const list : {&masks, &grippers, &probes}) {
    all.insert(all.end(), list->begin(), list->end());
  }
  std::erase(all, std::filesystem::path());
  return all;
}

PhysicsSettings checked(PhysicsSettings settings) {
  TrackSettings& track = settings.track;
  for (std::string* const name : {&track.object, &track.physics, &settings.simulator.integrator}) {
    *name = recordings::lower_case(*name);
  }
  if (track.object.empty() && track.material.empty()) {
    throw InputError("--object is missing. Choose from: rope, cloth, solid.");
  }
  if (track.object.empty()) {
    track.object = read_material(track.material).object;
  }
  static_cast<void>(physics::dimension_of(track.object));

  require_within("--duration", settings.duration_s.value_or(1), 1e-6, 1e6);
  require_within("--mass", settings.mass_kg.value_or(1), 1e-9, 1e6);
  require_within("--floor", settings.floor_m.value_or(0), -1e6, 1e6);
  require_one_for_each("--mask", settings.masks.size(), track.input);
  require_one_for_each("--grippers", settings.grippers.size(), track.input);
  require_one_for_each("--probe", settings.probes.size(), track.input);
  if (!down_of(track) && settings.floor_m) {
    throw InputError("--floor is a height, and needs to know which way is up. Give --down too.");
  }
  for (const std::string& pin : settings.pins) {
    static_cast<void>(ball_in(pin, "--pin"));
  }
  for (const std::filesystem::path& source : track.input.sources) {
    require_flags_to_suit(settings, source);
  }
  return settings;
}

Material material_of(const PhysicsSettings& settings) {
  const TrackSettings& track = settings.track;
  Material material =
      track.material.empty() ? typical_material(track.object) : read_material(track.material, track.object);
  if (!track.physics.empty() && track.physics != "auto") {
    material.physics = track.physics;
  }
  validate(material);
  return material;
}

void warn_of_a_typical_material(const TrackSettings& track) {
  if (track.material.empty()) {
    print_warning(fmt::format(
        "there is no --material, so this is a typical {}. `limber calibrate` fits yours.", track.object));
  }
}

}  // namespace limber::apps
