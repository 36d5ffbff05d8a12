#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <filesystem>
#include <limber/io/result_writer.hpp>
#include <limber/trackers/result.hpp>
#include <limber/vision/frame.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "shapes/mesh/geometry.hpp"

namespace limber::io {

/// Where a run's result goes, and which files it has.
struct OutputPlan {
  std::filesystem::path folder;  ///< If it is empty, there is only a summary.
  bool overwrite = false;
  bool is_video = false;
  bool has_overlay_video = false;
  bool has_mcap = false;
  bool has_covariance = false;
  bool has_material = false;
  bool is_smoothed = false;
  bool has_fields = false;
  bool has_lineage = false;
};

struct SceneFrame;

/// What stays the same through a run.
struct Scene {
  bool is_video = false;  ///< Whether positions are pixels.
  bool has_landmarks = false;
  double date_s = 0;  ///< When the frames' time is 0, since 1970, if the source tells.
  std::string_view time_source{};
  double fps = 0;
  std::vector<std::string> point_ids{};   ///< Those of `--points`, if given.
  std::set<int> volumes{};                ///< The labels of objects whose back would only clutter an overlay.
  std::map<int, Eigen::Vector3d> down{};  ///< By label, for the objects that have gravity.

  std::string world_frame{};  ///< Its name in tf, if it has one.
  bool is_live = false;
  std::string settings_json = "{}";
  std::vector<MaterialLine> extensometers{};
  std::vector<MaterialLine> line_cuts{};
  std::optional<double> pixel_size_m{};
  std::map<int, Mesh> first_meshes{};  ///< By label.

  /// Checks the lines, which were drawn on the first image, and takes them to its frame. Throws InputError.
  /// Returns warnings about the patches' texture.
  [[nodiscard]] std::vector<std::string> prepare_fields(const SceneFrame& first);

  /// Notes the `volumes`, `down` and `first_meshes` of the objects in a tracker's first frame.
  template <typename DownOf>
  void describe(const std::vector<Result>& first, DownOf down_of) {
    for (const Result& result : first) {
      first_meshes[result.label] = result.mesh;
      if (shapes::is_closed(result.mesh)) {
        volumes.insert(result.label);
      }
      if (const auto direction = down_of(result.label)) {
        down[result.label] = *direction;
      }
    }
  }

  /// A model's own points would only clutter its image.
  [[nodiscard]] bool shows_points() const { return has_landmarks || !point_ids.empty(); }
};

/// One frame and all that was found in it.
struct SceneFrame {
  std::size_t place = 0;  ///< Among the frames that were tracked.
  Frame input;
  std::vector<Result> results;         ///< One for each object alive, by rising label.
  double track_ms = 0;                 ///< For the first, the time taken to build the models.
  std::optional<double> latency_ms{};  ///< Live: from the frame's arrival to its results.
  std::size_t dropped = 0;             ///< Live: how many frames have been passed over so far.

  /// The results with their positions in the frame of the first camera, from which images are drawn.
  [[nodiscard]] std::vector<Result> results_in_camera() const;
};

/// Gives each point of a scene one number: its place in `--points`, or else the next that is free when it is
/// first asked for.
class PointNumbers {
 public:
  [[nodiscard]] std::size_t of(const TrackedPoint& point, int label, const Scene& scene) {
    return scene.point_ids.empty() ? numbers_.try_emplace({label, point.id}, numbers_.size()).first->second
                                   : point.id;
  }

 private:
  std::map<std::pair<int, int>, std::size_t> numbers_;  ///< By label and `TrackedPoint::id`.
};

}  // namespace limber::io
