#include <limber/physics/simulator.hpp>

#include "physics/engine.hpp"

namespace limber {

Simulator::Simulator(const Setup& setup, const Material& material, const SimulatorOptions& options)
    : engine_(std::make_unique<physics::Engine>(setup, material, options)) {}

Simulator::Simulator(const physics::Engine& engine) : engine_(std::make_unique<physics::Engine>(engine)) {}

Simulator::Simulator(const Simulator& other) : Simulator(*other.engine_) {}

Simulator& Simulator::operator=(const Simulator& other) {
  return *this = Simulator(other);
}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

void Simulator::advance(double duration_s, const Handling& next) {
  engine_->advance(duration_s, next);
}

const Mesh& Simulator::shape() const {
  return engine_->shape();
}

Points Simulator::velocity() const {
  return engine_->velocity();
}

const Forces& Simulator::forces() const {
  return engine_->forces();
}

Strain Simulator::strain() const {
  return engine_->strain();
}

}  // namespace limber
