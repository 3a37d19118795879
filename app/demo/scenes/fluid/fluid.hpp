// The host's side of kernels/fluid/.
#pragma once

#include "demo/scenes/fluid/tank.hpp"

namespace embers {

constexpr Lists water_lists{10};

class Fluid final : public Simulation {
 public:
  using Simulation::Simulation;

  const Fittings& fittings() const { return fittings_; }

 private:
  enum Buffer { splats = grid_buffers, field, half_smoothed, depths, light };

  std::unique_ptr<Simulation> clone() const override { return std::make_unique<Fluid>(*this); }
  std::vector<size_t> scratch_bytes() const override;
  bool populate() override;
  void advance(const FrameInput& input) override;
  void draw(const FrameInput& input, Outputs outputs) override;
  std::vector<KernelWork> work(bool moving) const override;
  Pace pace() const override;
  std::vector<Reading> readings() override;

  void pour(const Tank& tank);
  void make_field(const Tank& tank, float lead_seconds);
  void trace(const Tank& tank, const cl_float16& camera, int hidden_columns,
             const cl::Buffer& output);
  bool shows_water() const { return parameter("view") == 0; }
  cl_float16 tank_lanes(const Tank& tank) const { return fittings_.lanes(tank, fittings_, 0); }

  Fittings fittings_;
  double jet_layers_ = 0;  // that have left the spout
  uint64_t turns_taken_ = 0;
};

}  // namespace embers
