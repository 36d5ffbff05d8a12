#include "trackers/relocalisation/relocaliser.hpp"

#include "core/archive.hpp"
#include "physics/energies/inertia.hpp"
#include "physics/energies/mapped_springs.hpp"
#include "shapes/query/closest.hpp"
#include "trackers/estimation/registration.hpp"
#include "trackers/relocalisation/image_detector.hpp"
#include "trackers/relocalisation/shape_detector.hpp"

namespace limber::tracking {
namespace {

constexpr double mostly_visible = 0.5;
constexpr double sure_flaws = 0.45;
constexpr double doubtful_cost = 1.3;  // Below this, tracking mends itself better than a search would.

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

Relocaliser::Relocaliser(const StatusMachine& status, const Model& model, Sensor& sensor, const View& view,
                         const Points& nodes)
    : status_(&status),
      detector_(sensor.can_survey() ? shape_detector(sensor, view) : image_detector(sensor)) {
  take_over(model, view, nodes);
}

void Relocaliser::take_over(const Model& model, const View& view, const Points& nodes) {
  model_ = &model;
  view_ = &view;
  links_ = view.observation_model().rigid_links(view.mesh());
  first_ = last_ = {nodes, view.in_loop().vertices, vertices_in_view(view)};

  latest_.reset();
}

Relocaliser::Appraisal Relocaliser::appraisal() const {
  Appraisal result;
  double length_m = 1e-30;
  for (const Segment& link : links_) {
    const double rest_m = shapes::span_of(link, first_.vertices).norm();
    result.strain += std::abs(shapes::span_of(link, view_->in_loop().vertices).norm() - rest_m);
    length_m += rest_m;
  }
  result.strain /= length_m;
  for (const auto& cue : model_->cues) {
    if (const std::optional<double> share = cue->familiarity(*view_)) {
      result.familiarity = *share * result.familiarity.value_or(1);
    }
  }
  // A cue that knows the looks knows them better.
  result.misfit = detector_->judges_appearance() && result.familiarity ? 0 : detector_->misfit(*view_);
  return result;
}

double Relocaliser::flaws(const Appraisal& appraisal, const FitQuality& quality) const {
  constexpr double faint = 0.3;  // Marks that are seldom found prove little by their absence.
  const double strangeness =
      appraisal.familiarity && usual_familiarity_ > 0
          ? (usual_familiarity_ - *appraisal.familiarity) / (usual_familiarity_ + faint)
          : 0;
  return 3 * (usual_agreement_ - quality.evidence.agreement) +
         (appraisal.strain - usual_strain_) / model_->tolerated_strain + 2.5 * strangeness +
         (detector_->judges_appearance() ? 3 * (appraisal.misfit - usual_misfit_) : 0);
}

double Relocaliser::cost(const Appraisal& appraisal, const FitQuality& quality) const {
  return flaws(appraisal, quality) +
         (detector_->judges_appearance() ? 0 : 3 * (appraisal.misfit - usual_misfit_));
}

/// A rope's fit can hide a flaw at one end by sliding along itself, which would otherwise cost next to
/// nothing. While it is in sight only that counts; after an absence, so does every part that has not stayed
/// put.
double Relocaliser::slide(double size_m) const {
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

double Relocaliser::surprise() const {
  const Points& now = view_->in_loop().vertices;
  const Eigen::Vector3d shift = (now - last_.vertices).rowwise().mean();
  const double size_m = shapes::diagonal_of(first_.vertices);
  return 1.5 * shapes::mean_distance(now.colwise() - shift, last_.vertices) / size_m +
         0.3 * std::min(shift.norm() / size_m, 1.0) + slide(size_m);
}

const Relocaliser::Appraisal& Relocaliser::latest() {
  return latest_ ? *latest_ : latest_.emplace(appraisal());
}

bool Relocaliser::is_unsettled(const FitQuality& quality) const {
  return status_->is_on_probation() || quality.status != Status::tracked;
}

/// Without depth or colour, segmentation is too fickle for a small contradiction to mean anything, and a
/// coarse model always has some.
bool Relocaliser::is_nagged(const FitQuality& quality) const {
  constexpr double disagreement = 0.04;
  return !view_->frame().depth.empty() && !view_->frame().color.empty() &&
         usual_agreement_ > 1 - disagreement && quality.evidence.agreement < usual_agreement_ - disagreement;
}

/// A small part that is contradicted frame after frame has caught on something, and will not come free alone.
bool Relocaliser::is_caught(const FitQuality& quality) const {
  constexpr int patience_frames = 2;
  return nagged_ >= patience_frames && is_nagged(quality);
}

bool Relocaliser::is_doubtful(const FitQuality& quality) {
  latest_.reset();
  return !is_corrected() &&
         (is_unsettled(quality) || is_caught(quality) || cost(latest(), quality) > doubtful_cost);
}

/// A search takes as long as many frames, so it is repeated at once only if there is something new to see.
bool Relocaliser::is_due(double amount) {
  constexpr double least_amount = 0.1;
  constexpr double noticed_change = 0.2;
  const int longest_pause = status_->is_on_probation() ? 4 : 16;
  const bool is_new = std::abs(amount - amount_) > noticed_change * std::max(amount_, 0.5);
  if (amount < least_amount || (!is_new && waited_ < std::min(pause_, longest_pause))) {
    amount_ = amount < least_amount ? amount : amount_;
    return false;
  }
  pause_ = is_new ? 1 : std::min(2 * pause_ + 1, 2 * longest_pause);
  waited_ = 0;
  amount_ = amount;
  return true;
}

Points Relocaliser::nodes_for(const Hypothesis& hypothesis) const {
  constexpr int steps = 12;
  constexpr double freedom_s = 1;
  constexpr double smoothing = 0.02;
  const physics::Body& body = model_->body;
  const Points start = model_->mapping->moved(hypothesis.configuration->nodes, hypothesis.move);
  Points nodes = start;
  physics::NewtonSystem system(body.node_count(), body.couplings);
  std::vector<Match> anchors = hypothesis.anchors;
  for (int step = 0; step < steps && !anchors.empty(); ++step) {
    system.clear();
    physics::MappedSprings(*model_->mapping, anchors).linearise(nodes, system);
    physics::Inertia(body.mass_kg, nodes, freedom_s).linearise(nodes, system);
    // The body is soft at first, so that a fold or a loop can pass through shapes that it could not take.
    system.set_scale(std::min(1e-3 * std::pow(3, step), 1.0));
    body.elasticity.linearise(nodes, system);
    system.set_scale(smoothing);
    add_coherence(model_->coherence, step == 0 ? Points(nodes - start) : Points::Zero(3, nodes.cols()),
                  system);
    nodes += system.solve();

    const Points vertices = model_->mapping->vertices(nodes);
    for (std::size_t index = 0; index < anchors.size() && 2 * step >= steps; ++index) {
      const auto& [at, target, stiffness, is_absolute] = hypothesis.anchors[index];
      anchors[index].stiffness =
          robust_weight((at.of(vertices) - target).norm(), 2 / std::sqrt(stiffness(0, 0))) * stiffness;
    }
  }
  return nodes;
}

/// A hypothesis lays what is hidden anywhere. Where the nearest seen part has not changed, the present fit
/// knows better.
Hypothesis Relocaliser::with_hidden_parts_of(const Points& present, const Configuration& found) const {
  constexpr double unchanged_sizes = 0.02;
  const double slack_m = unchanged_sizes * shapes::diagonal_of(first_.vertices);
  const Points seen = first_.vertices(Eigen::indexing::all, found.seen);
  Hypothesis spliced{&found};
  for (int vertex = 0; vertex < present.cols() && !found.seen.empty(); ++vertex) {
    int place = 0;
    (seen.colwise() - first_.vertices.col(vertex)).colwise().squaredNorm().minCoeff(&place);
    const int nearest = found.seen[place];
    const Eigen::Vector3d change = found.vertices.col(nearest) - present.col(nearest);
    spliced.anchors.push_back(
        {{{vertex, 1}},
         change.norm() < slack_m ? Eigen::Vector3d(present.col(vertex) + change) : found.vertices.col(vertex),
         physics::in_all_directions(1 / square(slack_m / 4))});
  }
  return spliced;
}

std::optional<Points> Relocaliser::search(const FitQuality& quality, const Trial& trial) {
  constexpr double least_visible_share = 0.25;
  constexpr std::size_t finalists = 2;
  latest_.reset();
  const Points present_vertices = view_->in_loop().vertices;
  const double amount = detector_->sweep(*view_);
  if (!is_due(amount)) {
    return std::nullopt;
  }
  const double size_m = shapes::diagonal_of(first_.vertices);
  const double present = cost(appraisal(), quality) + surprise();
  double least = std::numeric_limits<double>::infinity();
  std::vector<Hypothesis> hypotheses = detector_->hypotheses(first_, last_);
  hypotheses.push_back({&last_});
  std::vector<std::pair<double, Points>> ranking;
  for (const Hypothesis& hypothesis : hypotheses) {
    Points nodes = nodes_for(hypothesis);
    const FitQuality tried =
        trial(nodes, {.trust = 0.05, .reach_m = (hypothesis.anchors.empty() ? 0.07 : 0.03) * size_m});
    ranking.emplace_back(cost(appraisal(), tried) + surprise(), nodes);
  }
  std::ranges::stable_sort(ranking, {}, [](const auto& entry) { return entry.first; });
  ranking.resize(std::min(ranking.size(), finalists));

  std::optional<Configuration> best;
  for (auto& [first_cost, nodes] : ranking) {
    static_cast<void>(trial(nodes, {.trust = 0.1, .reach_m = 0.04 * size_m}));
    const FitQuality tried = trial(nodes, {.trust = 0.3, .reach_m = 0.02 * size_m});
    const Appraisal found = appraisal();
    const double total = cost(found, tried) + surprise();
    const bool comes_free = is_caught(quality) && !is_nagged(tried) &&
                            tried.evidence.visible_share > 0.9 * quality.evidence.visible_share;
    const double margin = is_unsettled(quality) || comes_free ? 0.15 : 0.5;
    if (total < std::min(least, present - margin) && tried.status == Status::tracked &&
        tried.evidence.visible_share > least_visible_share && flaws(found, tried) < worst_flaws) {
      least = total;
      best = {nodes, view_->in_loop().vertices, tried.trusted_vertices()};
    }
  }
  if (!best) {
    return std::nullopt;
  }
  pause_ = 1;
  if (!is_unsettled(quality) && std::ssize(best->seen) < best->vertices.cols()) {
    constexpr double about_as_good = 0.1;
    Points nodes = nodes_for(with_hidden_parts_of(present_vertices, *best));
    if (const FitQuality tried = trial(nodes, {.trust = 0.3, .reach_m = 0.02 * size_m});
        tried.status == Status::tracked && cost(appraisal(), tried) + surprise() < least + about_as_good) {
      return nodes;
    }
  }
  return best->nodes;
}

Evidence Relocaliser::compared(const FitQuality& quality) {
  Evidence evidence = quality.evidence;
  if (!is_corrected()) {
    evidence.flaws = flaws(latest(), quality);
    evidence.has_marks = detector_->judges_appearance() && latest().familiarity;
    evidence.unexplained = detector_->judges_appearance() ? 1 - latest().familiarity.value_or(1)
                                                          : latest().misfit + detector_->excess();
  }
  return evidence;
}

std::optional<Points> Relocaliser::refuge(const FitQuality& quality) const {
  constexpr double wild = 0.25;
  const bool has_run_wild =
      detector_->judges_appearance() && quality.status == Status::lost && surprise() > wild;
  return has_run_wild ? std::optional(last_.nodes) : std::nullopt;
}

void Relocaliser::learn(const FitQuality& quality, const Points& nodes) {
  const Appraisal now = latest();
  latest_.reset();
  const bool is_tracked = quality.status == Status::tracked;
  usual_agreement_ = usual_agreement_ < 0 ? quality.evidence.agreement : usual_agreement_;
  nagged_ = is_nagged(quality) ? nagged_ + 1 : 0;

  waited_ = std::min(waited_, pause_) + 1;
  const bool is_sure = !status_->is_on_probation() && nagged_ == 0 &&
                       quality.evidence.visible_share > mostly_visible && flaws(now, quality) < sure_flaws;
  const double rate = is_sure ? 0.1 : 0.03;  // What is usual must not follow a fit that is going wrong.
  if (!status_->is_on_probation()) {
    usual_strain_ += rate * (now.strain - usual_strain_);
    usual_misfit_ += rate * (now.misfit - usual_misfit_);
    usual_agreement_ += rate * (quality.evidence.agreement - usual_agreement_);
    if (now.familiarity) {
      usual_familiarity_ += (usual_familiarity_ < 0 ? 1 : rate) * (*now.familiarity - usual_familiarity_);
    }
  }
  was_missed_ = !is_sure && (was_missed_ || (!is_tracked && !quality.is_partial_view));
  if (is_sure) {
    last_ = {nodes, view_->in_loop().vertices, quality.trusted_vertices()};
  }
  detector_->learn(*view_, is_sure);
}

void Relocaliser::serialise(const Archive& archive, bool is_same_model, const Points& nodes) {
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
  archive.hint("nagged", nagged_);
  archive.hint("pause", pause_);
  archive.hint("waited", waited_);
  archive.hint("amount", amount_);
  detector_->serialise(archive);
}

}  // namespace limber::tracking
