#include "trackers/status/appraiser.hpp"

#include "core/archive.hpp"
#include "shapes/query/closest.hpp"
#include "trackers/relocalisation/image_detector.hpp"
#include "trackers/relocalisation/shape_detector.hpp"

namespace limber::tracking {
namespace {

using parameters::appraisal;

std::vector<int> vertices_in_view(const View& view) {
  std::vector<int> seen;
  for (int vertex = 0; vertex < view.pixels().cols(); ++vertex) {
    if (!view.is_self_occluded(view.mesh().vertices.col(vertex))) {
      seen.push_back(vertex);
    }
  }
  return seen;
}

}  // namespace

Appraiser::Appraiser(const StatusMachine& status, const Model& model, Sensor& sensor, const View& view,
                     const Points& nodes)
    : status_(&status),
      table_(sensor.environment().table),
      detector_(model.make_detector != nullptr ? model.make_detector(sensor)
                : sensor.can_survey()          ? shape_detector(sensor, view, model.growth != nullptr)
                                               : image_detector(sensor)) {
  take_over(model, view, nodes);
}

void Appraiser::take_over(const Model& model, const View& view, const Points& nodes) {
  model_ = &model;
  view_ = &view;
  links_ = view.observation_model().rigid_links(view.mesh());
  first_ = last_ = {nodes, view.in_loop().vertices, vertices_in_view(view)};
}

FitQuality Appraiser::appraised(FitQuality quality) const {
  double length_m = 1e-30;
  double change_m = 0;
  for (const Segment& link : links_) {
    const double rest_m = shapes::span_of(link, first_.vertices).norm();
    change_m += std::abs(shapes::span_of(link, view_->in_loop().vertices).norm() - rest_m);
    length_m += rest_m;
  }
  quality.strain = change_m / length_m;
  std::optional<double>& familiarity = quality.familiarity;
  familiarity.reset();
  for (const auto& cue : model_->cues) {
    if (const std::optional<double> share = cue->familiarity(*view_)) {
      familiarity = *share * familiarity.value_or(1);
    }
  }
  const bool by_appearance = detector_->judges_appearance();
  // A cue that knows the appearance knows it better.
  quality.misfit = by_appearance && familiarity ? 0 : detector_->misfit(*view_);
  if (is_corrected()) {
    return quality;
  }

  constexpr double faint = 0.3;  // Marks that are seldom found prove little by their absence.
  const double strangeness = familiarity && usual_familiarity_ > 0
                                 ? (usual_familiarity_ - *familiarity) / (usual_familiarity_ + faint)
                                 : 0;
  Evidence& evidence = quality.evidence;
  evidence.flaws = 3 * (usual_agreement_ - evidence.agreement) +
                   (quality.strain - usual_strain_) / model_->tolerated_strain + 2.5 * strangeness +
                   (by_appearance ? 1.5 * (quality.misfit - usual_misfit_) : 0);
  evidence.has_marks = by_appearance && familiarity;
  evidence.unexplained = by_appearance ? 1 - familiarity.value_or(1) : quality.misfit + detector_->excess();
  return quality;
}

double Appraiser::cost(const FitQuality& quality) const {
  return quality.evidence.flaws + (detector_->judges_appearance() ? 0 : 3 * (quality.misfit - usual_misfit_));
}

/// A rope's fit can hide a flaw at one end by sliding along itself, which would otherwise cost next to
/// nothing. While it is in sight only that counts; after an absence, so does every part that has not stayed
/// put.
double Appraiser::slide(double size_m) const {
  constexpr double still_share = 0.02;
  constexpr double by_chance = 0.3;  // So much of a rope that is carried along stays on its path.
  const Mesh& rope = view_->in_loop();
  if (rope.radius_m == 0 || links_.empty()) {
    return 0;
  }
  Mesh path = rope;
  path.vertices = last_.vertices;
  const auto on_path = [&](const Eigen::Vector3d& point) {
    return robust_weight((shapes::closest_on_mesh(point, path).at.of(path.vertices) - point).norm(),
                         rope.radius_m);
  };
  Mean slid;
  for (int vertex = 0; vertex < rope.vertices.cols(); ++vertex) {
    const Eigen::Vector3d now = rope.vertices.col(vertex);
    // Whether it has been turned round is for its shape and its colours to say.
    const double move_m = std::min((now - path.vertices.col(vertex)).norm(),
                                   (now - path.vertices.rowwise().reverse().col(vertex)).norm());
    const double moved = 1 - robust_weight(move_m, still_share * size_m);
    slid.add(was_missed_ ? moved : moved * on_path(now));
  }
  return was_missed_ ? 0.8 * slid.value() : std::max(slid.value() - by_chance, 0.0);
}

/// No camera contradicts what a hypothesis lays under the table.
double Appraiser::share_under_table(const Points& vertices) const {
  const double margin_m = view_->depth_margin_m(view_->distance_m());
  Mean under;
  for (const auto& vertex : vertices.colwise()) {
    under.add(static_cast<double>(table_ && table_->height_of(vertex) < -margin_m));
  }
  return under.value();
}

double Appraiser::surprise() const {
  const Points& now = view_->in_loop().vertices;
  const Eigen::Vector3d shift = (now - last_.vertices).rowwise().mean();
  const double size_m = shapes::diagonal_of(first_.vertices);
  return 1.5 * shapes::mean_distance(now.colwise() - shift, last_.vertices) / size_m +
         0.3 * std::min(shift.norm() / size_m, 1.0) + slide(size_m) +
         3 * std::max(share_under_table(now) - share_under_table(last_.vertices), 0.0);
}

bool Appraiser::is_unsettled(const FitQuality& quality) const {
  return status_->is_on_probation() || quality.status != Status::tracked;
}

/// Without depth or colour, segmentation is too fickle for a small contradiction to mean anything, and a
/// coarse model always has some.
bool Appraiser::is_contradicted(const FitQuality& quality) const {
  return !view_->frame().depth.empty() && !view_->frame().color.empty() &&
         usual_agreement_ > 1 - appraisal.disagreement &&
         quality.evidence.agreement < usual_agreement_ - appraisal.disagreement;
}

/// A small part that is contradicted frame after frame has caught on something, and will not come free alone.
bool Appraiser::is_caught(const FitQuality& quality) const {
  constexpr int patience_frames = 2;
  return contradicted_frames_ >= patience_frames && is_contradicted(quality);
}

/// Without depth, a cover makes a fit look worse too, and fitting again would draw the model to its edges.
bool Appraiser::is_lagging(const FitQuality& quality) const {
  return !view_->frame().depth.empty() && !is_corrected() && !is_unsettled(quality) &&
         (is_caught(quality) || cost(quality) > appraisal.sure_flaws);
}

bool Appraiser::is_doubtful(const FitQuality& quality) const {
  return !is_corrected() &&
         (is_unsettled(quality) || is_caught(quality) || cost(quality) > appraisal.doubtful_cost);
}

bool Appraiser::has_diverged(const FitQuality& quality) const {
  constexpr double wild = 0.25;
  return detector_->judges_appearance() && quality.status == Status::lost && surprise() > wild;
}

void Appraiser::learn(const FitQuality& quality, const Points& nodes, double step_s) {
  constexpr double mostly_visible = 0.5;
  const bool is_tracked = quality.status == Status::tracked;
  usual_agreement_ = usual_agreement_ < 0 ? quality.evidence.agreement : usual_agreement_;
  contradicted_frames_ = is_contradicted(quality) ? contradicted_frames_ + 1 : 0;

  const bool is_sure = !status_->is_on_probation() && contradicted_frames_ == 0 &&
                       quality.evidence.visible_share > mostly_visible &&
                       quality.evidence.flaws < appraisal.sure_flaws;
  // What is usual must not follow a fit that is going wrong.
  const double rate = 1 - remembered(is_sure ? 0.9 : 0.97, step_s);
  if (!status_->is_on_probation()) {
    usual_strain_ += rate * (quality.strain - usual_strain_);
    usual_misfit_ += rate * (quality.misfit - usual_misfit_);
    usual_agreement_ += rate * (quality.evidence.agreement - usual_agreement_);
    if (quality.familiarity) {
      usual_familiarity_ += (usual_familiarity_ < 0 ? 1 : rate) * (*quality.familiarity - usual_familiarity_);
    }
  }
  was_missed_ = !is_sure && (was_missed_ || (!is_tracked && !quality.is_partial_view));
  if (is_sure) {
    last_ = {nodes, view_->in_loop().vertices, quality.trusted_vertices()};
  }
  detector_->learn(*view_, is_sure);
}

void Appraiser::serialise(const Archive& archive, bool is_same_model, const Points& nodes) {
  if (archive.is_read()) {
    last_.nodes = nodes;
    last_.seen = vertices_in_view(*view_);
  }
  if (is_same_model) {
    archive.hint("sure_nodes", last_.nodes);
  }
  last_.vertices = model_->mapping->vertices(last_.nodes);
  archive.hint("usual_strain", usual_strain_);
  archive.hint("usual_misfit", usual_misfit_);
  archive.hint("usual_agreement", usual_agreement_);
  archive.hint("usual_familiarity", usual_familiarity_);
  archive.hint("was_missed", was_missed_);
  archive.hint("nagged", contradicted_frames_);
  detector_->serialise(archive);
}

}  // namespace limber::tracking
