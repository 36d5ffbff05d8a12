// The members of Loop that save and resume it.

#include "shapes/mesh/loops.hpp"
#include "trackers/estimation/loop.hpp"
#include "trackers/state/values.hpp"

namespace limber::tracking {

/// Makes the latest model anew, and shows it its first frame. Returns false, and changes nothing, if that was
/// made from a mask and this kind of model no longer is.
bool Loop::serialise_renewal(const Archive& archive) {
  if (!archive.kept("has_happened", renewal_.has_value())) {
    return true;
  }
  auto& [frame, rest, found] = renewal_ ? *renewal_ : renewal_.emplace();
  frame.serialise_image(archive / "frame");
  serialise_mesh(archive / "rest", rest);
  serialise_mesh(archive / "found", found);
  if (!archive.is_read()) {
    return true;
  }
  const Model& first = state_->model;
  if (first.needs_renewal && !frame.given_mask.empty()) {
    renewal_.reset();
    return false;
  }
  archive.require(first.renew && rest.vertices.cols() == found.vertices.cols() &&
                      !shapes::links_of(found).empty() &&
                      found.triangles.empty() == first.mesh.triangles.empty() &&
                      shapes::is_loop(found) == shapes::is_loop(first.mesh),
                  "found");

  std::optional<Model> model = first.renew(rest, View(sensor_->observation_model(), frame, found));
  archive.require(model.has_value(), "frame");
  state_ = std::make_unique<ModelState>(std::move(model).value(), start_at(frame));
  settled_vertices_ = state_->model.mesh.vertices;
  appraiser_->take_over(state_->model, state_->view, state_->motion.position);
  static_cast<void>(examine());
  teach_cues();
  return true;
}

/// Where another model takes over, the saved one's vertices become material points on it.
void Loop::serialise_material_points(const Archive& archive, const Transfer& transfer) {
  const Mesh& rest = transfer.rest();
  const Mesh& now = state_->view.in_loop();
  std::vector<shapes::MaterialPoint::Description> descriptions;
  descriptions.reserve(points_.size());
  // When reading, the points are still those of the first model, which a renewal may have replaced.
  for (std::size_t index = 0; !archive.is_read() && index < points_.size(); ++index) {
    descriptions.push_back(points_[index].described(rest, now));
  }
  archive.serialise("points", descriptions);
  if (!archive.is_read()) {
    return;
  }
  if (descriptions.empty() && !transfer.is_same_model() && !state_->model.has_landmarks) {
    descriptions = transfer.saved_vertices(archive);
  }
  points_.clear();
  for (const shapes::MaterialPoint::Description& description : descriptions) {
    points_.emplace_back(description, rest, now);
  }
}

void Loop::serialise(const Archive& archive) {
  serialise_growth(archive / "growth");
  const bool has_its_model = serialise_renewal(archive / "renewal");
  auto& [model, motion_model, motion, support, registration, posterior, view] = *state_;
  if (!has_its_model) {
    // The saved mesh has lost the material points, so the first one looks for them from there.
    const Points saved = archive.kept("vertices", Points());
    archive.require(saved.size() > 0, "vertices");
    restart_at(motion.position.colwise() +
               (saved.rowwise().mean() - motion.position.rowwise().mean()).eval());
    view.move_to(model.mapping->vertices(motion.position));
    sensor_->serialise(archive / "sensor", view);
    serialise_result(archive / "result", result_);
    return;
  }
  const Transfer transfer(archive, model, settled_vertices_);
  transfer.serialise_motion(archive, motion);
  if (archive.is_read()) {
    view.move_to(model.mapping->vertices(motion.position));
    for (const auto& prior : model.priors) {
      prior->learn(view);
    }
  }
  sensor_->serialise(archive / "sensor", view);
  secondaries_.serialise(archive / "cameras", model, transfer, down());
  serialise_material_points(archive, transfer);
  serialise_grippers(archive, grippers_);
  grasps_.serialise(archive, transfer.rest(), view.in_loop());
  motion_model->serialise(archive / "physics", motion, grippers_);
  gripper_calibration_.serialise(archive / "gripper_calibration");
  process_noise_.serialise(archive);
  status_.serialise(archive / "recovery");
  relocaliser_.serialise(archive / "recovery");
  appraiser_->serialise(archive / "recovery", transfer.is_same_model(), motion.position);
  if (transfer.is_same_model()) {
    support.serialise(archive);
    posterior.serialise(archive / "posterior");
    std::optional<Points> nodes = rival_ ? std::optional(rival_->nodes) : std::nullopt;
    archive.serialise("rival/nodes", nodes);
    archive.require(!nodes || nodes->cols() == motion.position.cols(), "rival/nodes");
    if (nodes) {
      rival_ = {*nodes, archive.kept("rival/deficit", rival_ ? rival_->deficit : 0)};
    }
  }
  if (archive.is_read()) {
    posterior.place(*model.mapping, motion.position, rival_);
  }
  serialise_result(archive / "result", result_);
}

}  // namespace limber::tracking
