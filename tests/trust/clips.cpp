#include "tests/trust/clips.hpp"

#include <map>

#include "simulation/accuracy.hpp"

namespace limber::test {
namespace {

KnownClip simulated_clip(const std::string& object) {
  simulation::SimulatedRecording recording({.object = object, .size = {320, 240}, .frames = 100});
  KnownClip clip{{}, recording.down()};
  std::vector<int> landmarks;
  while (clip.labelled_frames.size() < 24) {
    const auto [frame, truth, to_table] = recording.next().value();
    landmarks = landmarks.empty() ? simulation::Accuracy(truth).vertices() : landmarks;
    clip.labelled_frames.push_back({frame, truth.mask, truth.vertices(Eigen::indexing::all, landmarks)});
  }
  return clip;
}

}  // namespace

KnownClip known_clip(std::string_view object) {
  static const std::map<std::string_view, std::string> stand_ins{
      {"curve", "rope"}, {"patch", "cloth"}, {"outline", "cloth"}, {"landmarks", "solid"}};
  static std::map<std::string, KnownClip> clips;
  const bool is_video = stand_ins.contains(object);
  const std::string scene = is_video ? stand_ins.at(object) : std::string(object);
  if (!clips.contains(scene)) {
    clips.emplace(scene, simulated_clip(scene));
  }
  KnownClip clip = clips.at(scene);
  for (auto& [frame, mask, points] : clip.labelled_frames) {
    if (is_video) {
      frame.depth.release();
      frame.grippers.clear();
      points.conservativeResize(3, object == "outline" ? 0 : points.cols());
      for (auto point : points.colwise()) {
        point = (Eigen::Vector3d() << frame.camera.project(point), 0).finished();
      }
    }
  }
  return clip;
}

}  // namespace limber::test
