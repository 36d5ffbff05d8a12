#include "physics/fitting/objective.hpp"

#include <limber/error.hpp>
#include <unordered_map>

#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "shapes/mesh/geometry.hpp"

namespace limber::physics {
namespace {

constexpr int blocks_in_each = 12;
constexpr double facts_in_a_block = 2.5;

/// How alike residuals are from one frame to the next: 0 for noise, and near 1 for the error of a model.
class Autocorrelation {
 public:
  void add(int source, const Eigen::Vector3d& residual) {
    if (const auto last = last_.find(source); last != last_.end()) {
      products_ += last->second.dot(residual);
      squares_ += (last->second.squaredNorm() + residual.squaredNorm()) / 2;
    }
    last_[source] = residual;
  }

  /// The independent frames among so many, for a first-order autoregression.
  [[nodiscard]] double independent_of(double frames) const {
    return products_ > 0 ? frames * (squares_ - products_) / (squares_ + products_) : frames;
  }

 private:
  std::unordered_map<int, Eigen::Vector3d> last_;
  double products_ = 0;
  double squares_ = 0;
};

}  // namespace

Replayed replayed(const Engine& engine, const Measurement& measurement) {
  return {engine.shape().vertices(Eigen::indexing::all, measurement.seen), engine.forces().probes};
}

Points softened(Points misses, double soft_m) {
  for (auto miss : misses.colwise()) {
    miss *= std::sqrt(2 / (1 + std::sqrt(1 + miss.squaredNorm() / square(soft_m))));
  }
  return misses;
}

Objective::Objective(const std::vector<Experiment>& experiments, double share,
                     const CalibrationOptions& options)
    : experiments_(&experiments), share_(share), options_(&options) {
  std::vector<int> of_forces;
  for (std::size_t place = 0; place < experiments.size(); ++place) {
    const auto& [setup, measurements] = experiments[place];
    const Points& vertices = setup.shape.vertices;
    size_m_ = std::max(size_m_, shapes::diagonal_of(vertices));
    const std::size_t length = length_of(experiments[place]);
    for (std::size_t i = 0; i < length; ++i) {
      const auto block = static_cast<int>(blocks_in_each * place + blocks_in_each * i / length);
      blocks_.insert(blocks_.end(), measurements[i].positions.size(), block);
      for (const auto& [id, force] : measurements[i].probe_forces) {
        of_forces.insert(of_forces.end(), 3, block);
        force_n_ = std::max(force_n_, force.norm());
      }
    }
  }
  position_rows_ = std::ssize(blocks_);
  if (force_n_ > 0) {
    blocks_.insert(blocks_.end(), of_forces.begin(), of_forces.end());
  }
}

std::size_t Objective::length_of(const Experiment& experiment) const {
  return static_cast<std::size_t>(std::ceil(share_ * static_cast<double>(experiment.measurements.size())));
}

Objective::Trial Objective::trial(const Material& material) const {
  Trial trial{{}, Eigen::VectorXd(blocks_.size()), Eigen::VectorXd(blocks_.size())};
  Eigen::Index position_row = 0;
  Eigen::Index force_row = position_rows_;
  for (const Experiment& experiment : *experiments_) {
    Engine engine(experiment.setup, material);
    std::vector<Replayed>& replay = trial.replays.emplace_back();
    double time_s = 0;
    for (const Measurement& measured : std::span(experiment.measurements).first(length_of(experiment))) {
      engine.advance(measured.time_s - std::exchange(time_s, measured.time_s), measured.handling);
      const Replayed& model = replay.emplace_back(replayed(engine, measured));
      trial.residuals.segment(position_row, measured.positions.size()) =
          softened(model.positions - measured.positions, soft_m()).reshaped();
      position_row += measured.positions.size();
      for (auto force = measured.probe_forces.begin(); has_forces() && force != measured.probe_forces.end();
           ++force) {
        trial.residuals.segment<3>(force_row) = model.probe_forces.at(force->first) - force->second;
        force_row += 3;
      }
    }
    trial.work += engine.work();
  }

  const double facts = facts_in_a_block * blocks_in_each * static_cast<double>(experiments_->size());
  trial.cost = 0;
  const auto weigh = [&](Eigen::Index first, Eigen::Index rows, double least_noise) {
    const double squares =
        trial.residuals.segment(first, rows).squaredNorm() + static_cast<double>(rows) * square(least_noise);
    trial.weights.segment(first, rows).setConstant(std::sqrt(facts / squares));
    trial.cost += rows > 0 ? facts * std::log(squares) : 0;
  };
  weigh(0, position_rows_, 1e-4 * size_m_);
  weigh(position_rows_, force_row - position_rows_, 1e-3 * force_n_);
  return trial;
}

double Objective::overcounting(const Trial& trial) const {
  constexpr double fewest_facts = 3;
  double facts = 0;
  for (std::size_t place = 0; place < trial.replays.size(); ++place) {
    const std::vector<Replayed>& replay = trial.replays[place];
    Autocorrelation positions;
    Autocorrelation forces;
    for (std::size_t i = 0; i < replay.size(); ++i) {
      const Measurement& measured = (*experiments_)[place].measurements[i];
      for (int seen = 0; seen < measured.positions.cols(); ++seen) {
        positions.add(measured.seen[seen], replay[i].positions.col(seen) - measured.positions.col(seen));
      }
      for (const auto& [id, force] : measured.probe_forces) {
        forces.add(id, replay[i].probe_forces.at(id) - force);
      }
    }
    const auto frames = static_cast<double>(replay.size());
    facts += std::clamp(std::min(positions.independent_of(frames), forces.independent_of(frames)),
                        fewest_facts, facts_in_a_block * blocks_in_each);
  }
  return facts_in_a_block * blocks_in_each * static_cast<double>(trial.replays.size()) / facts;
}

std::vector<Objective::Trial> Objective::trials(const std::vector<Material>& materials) const {
  std::vector<Trial> results(materials.size());
  const auto run = [&](std::size_t place) {
    try {
      results[place] = trial(materials[place]);
    } catch (const InputError& error) {
      results[place].failure = error.what();
    }
  };
  for_each_in_parallel(materials.size(), options_->threads, run, options_->on_trial);
  return results;
}

void Objective::report_trial() const {
  if (options_->on_trial) {
    options_->on_trial();
  }
}

Misfit misfit_of(const std::vector<Experiment>& experiments, const Replays& replays, double from) {
  Eigen::Array2d distances = Eigen::Array2d::Zero();  // Each a sum and a count.
  Eigen::Array2d squares = Eigen::Array2d::Zero();
  for (std::size_t place = 0; place < experiments.size(); ++place) {
    const std::vector<Measurement>& measurements = experiments[place].measurements;
    for (auto i = static_cast<std::size_t>(from * static_cast<double>(measurements.size()));
         i < measurements.size(); ++i) {
      const Replayed& model = replays[place][i];
      distances += Eigen::Array2d((model.positions - measurements[i].positions).colwise().norm().sum(),
                                  model.positions.cols());
      for (const auto& [id, force] : measurements[i].probe_forces) {
        squares += Eigen::Array2d((model.probe_forces.at(id) - force).squaredNorm(), 1);
      }
    }
  }
  return {distances[0] / std::max(distances[1], 1.0),
          squares[1] > 0 ? std::optional(std::sqrt(squares[0] / squares[1])) : std::nullopt};
}

}  // namespace limber::physics
