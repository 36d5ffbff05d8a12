// The members of Loop that save and resume it.

#include "shapes/loops.hpp"
#include "trackers/loop.hpp"
#include "trackers/state/values.hpp"

namespace limber {

/// Makes the latest model anew, and shows it its first frame.
void Loop::keep_renewal(const Archive& archive) {
  if (!archive.kept("has_happened", renewal_.has_value())) {
    return;
  }
  auto& [frame, rest, found] = renewal_ ? *renewal_ : renewal_.emplace();
  frame.keep_flat(archive / "frame");
  keep_mesh(archive / "rest", rest);
  keep_mesh(archive / "found", found);
  if (!archive.is_read()) {
    return;
  }
  const Model& first = subject_->model;
  archive.require(first.renew && rest.vertices.cols() == found.vertices.cols() && !links_of(found).empty() &&
                      found.triangles.empty() == first.mesh.triangles.empty() &&
                      is_loop(found) == is_loop(first.mesh),
                  "found");
  sensor_->frame() = frame.cloned();
  std::optional<Model> model = first.renew(rest, View(sensor_->frame(), found));
  archive.require(model.has_value(), "frame");
  subject_ = std::make_unique<Subject>(std::move(model).value(), *sensor_, options_);
  settled_vertices_ = subject_->model.mesh.vertices;
  static_cast<void>(examine());
  recovery_->take_over(subject_->model, subject_->view, subject_->motion.position);
  teach_cues();
}

/// Where another model takes over, the saved one's vertices become material points on it.
void Loop::keep_material_points(const Archive& archive, const Transfer& transfer) {
  const Mesh& rest = transfer.rest();
  const Mesh& now = subject_->view.in_loop();
  std::vector<MaterialPoint::Description> descriptions;
  descriptions.reserve(points_.size());
  // When reading, the points are still those of the first model, which a renewal may have replaced.
  for (std::size_t index = 0; !archive.is_read() && index < points_.size(); ++index) {
    descriptions.push_back(points_[index].described(rest, now));
  }
  archive.keep("points", descriptions);
  if (!archive.is_read()) {
    return;
  }
  if (descriptions.empty() && !transfer.is_same_model() && !subject_->model.has_landmarks) {
    descriptions = transfer.saved_vertices(archive);
  }
  points_.clear();
  for (const MaterialPoint::Description& description : descriptions) {
    points_.emplace_back(description, rest, now);
  }
}

void Loop::keep(const Archive& archive) {
  keep_renewal(archive / "renewal");
  auto& [model, dynamics, motion, support, registration, view] = *subject_;
  const Transfer transfer(archive, model, settled_vertices_);
  transfer.keep_motion(archive, motion);
  if (archive.is_read()) {
    view.move_to(model.mapping->vertices(motion.position));
    for (const auto& habit : model.habits) {
      habit->learn(view);
    }
  }
  sensor_->keep(archive / "sensor", view);
  witnesses_.keep(archive / "cameras", model, transfer, down());
  keep_material_points(archive, transfer);
  keep_grippers(archive, grippers_);
  grasps_.keep(archive, transfer.rest(), view.in_loop());
  dynamics->keep(archive / "physics", motion, grippers_);
  record_.keep(archive);
  recovery_->keep(archive / "recovery", transfer.is_same_model(), motion.position);
  if (transfer.is_same_model()) {
    support.keep(archive);
  }
  keep_result(archive / "result", result_);
}

}  // namespace limber
