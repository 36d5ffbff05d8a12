#pragma once

#include <limber/control/plan.hpp>

#include "apps/track/settings.hpp"

namespace limber::apps {

/// The arguments of `limber calibrate` and `limber predict`, under their own names. A list of files holds
/// none, one for all sources, or one for each.
struct PhysicsSettings {
  TrackSettings track;  ///< Those that mean the same as in `limber track`.
  std::vector<std::filesystem::path> masks{};
  std::vector<std::filesystem::path> grippers{};
  std::vector<std::filesystem::path> probes{};
  std::vector<std::string> held{};
  std::vector<std::string> pins{};
  std::optional<double> floor_m{};

  std::vector<std::string> fit{};  // These three are for calibrating,
  std::optional<double> mass_kg{};
  int regions = 0;

  SimulatorOptions simulator{};  // and these two for predicting.
  std::optional<double> duration_s{};

  /// The files and folders that are read.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
};

/// In lower case, and checked as far as can be without reading a source. Throws InputError.
[[nodiscard]] PhysicsSettings checked(PhysicsSettings settings);

/// The file of `--material`, or else a typical one, with the physics that was asked for.
[[nodiscard]] Material material_of(const PhysicsSettings& settings);
void warn_of_a_typical_material(const TrackSettings& track);

[[nodiscard]] bool is_tracks_file(const std::filesystem::path& source);

/// Reads x,y,z,radius, the value of `flag`. Throws InputError.
[[nodiscard]] Sphere ball_in(std::string_view text, std::string_view flag);

struct WarpSettings {
  std::filesystem::path image;
  std::filesystem::path from;
  std::filesystem::path to;
  std::filesystem::path out;
  std::filesystem::path camera{};
  std::vector<double> voxel_size{};
  std::vector<double> origin{};
  bool overwrite = false;
};

void run_calibrate(const PhysicsSettings& request);
void run_predict(const PhysicsSettings& request);
void run_simulate(const std::filesystem::path& scene, const std::filesystem::path& out, bool overwrite);
void run_warp(const WarpSettings& settings);

/// The arguments of `limber plan`, under their own names.
struct PlanSettings {
  PhysicsSettings physics;  ///< Those that mean the same as in `limber predict`.
  std::vector<std::string> held{};
  std::filesystem::path goal{};
  std::vector<std::string> reaches{};
  std::vector<std::string> obstacles{};
  Limits limits{};
  double tolerance_m = Task().tolerance_m;
  std::optional<double> effort_s{};
};

void run_plan(const PlanSettings& request);

}  // namespace limber::apps
