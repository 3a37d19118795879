// A step of the galaxy, and its readings.
#pragma once

#include "demo/scenes/galaxy/models.hpp"

namespace embers {

class Galaxy final : public Simulation {
 public:
  using Simulation::Simulation;

  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Galaxy>(*this); }
  bool populate() override;
  Pace pace() const override;
  std::vector<Reading> readings() override;
  std::vector<float> masses() const override;

  // Replaces every body. The energy's drift is counted from here.
  void place(std::span<const Star> stars);

 private:
  struct EnergyMark {
    double energy;
    uint64_t step;
    std::array<double, 3> constants;
    std::optional<double> force_error;
  };

  void advance(const FrameInput& input) override;
  void draw(const FrameInput& input, Outputs outputs) override;
  std::vector<KernelWork> work(bool moving) const override;
  std::vector<size_t> scratch_bytes() const override;
  std::string_view function_of(size_t row) const override;

  EnergyMark measure_energy();

  // A change of the constants, or the mouse's pull, sets a new one.
  std::optional<EnergyMark> start_;
};

}  // namespace embers
