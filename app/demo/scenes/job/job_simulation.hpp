// Runs a job's steps in each frame, on memory that lasts, and draws one of its arguments.
#pragma once

#include "demo/scenes/job/drawing.hpp"
#include "demo/scenes/job/view_fit.hpp"
#include "demo/scenes/simulation.hpp"

namespace embers {

struct JobState {
  StepMemory steps;
  bool is_in_outputs = false;
  Feeds feeds;        // of the last frame
  cl::Buffer sample;  // from kernels/job/numbers.cl
  bool has_new_sample = false;
  std::vector<glm::vec4> sampled;
  ViewFit fit;
  std::map<size_t, cl::Buffer> pixels;  // of the images that are drawn, by place
};

class JobSimulation final : public Simulation {
 public:
  using Simulation::Simulation;

  std::unique_ptr<Simulation> clone() const override {
    return std::make_unique<JobSimulation>(*this);
  }
  void build(const Simulation* earlier, const Simulation* other) override;
  bool fill(const Simulation* earlier) override;
  bool populate() override;
  bool starts_like(const Simulation& other) const override;
  void try_local_sizes() const override;
  size_t usual_local_size(size_t row) const override;
  std::vector<size_t> output_bytes() const override;
  std::vector<Warning> take_faults() const override;
  std::vector<Reading> readings() override;
  std::vector<Particle> sample() const override;
  void follow_view() override;
  cl_float16 parameter_lanes() const override;

  std::optional<VertexLayout> vertex_layout() const override;
  bool lives_in_outputs() const override { return state && job_state().is_in_outputs; }
  void take_back(Outputs outputs) const override;

  const std::shared_ptr<const StepProgram>& program() const { return program_; }
  JobState& job_state() const { return *state->job; }

 private:
  void begin_frame(Outputs outputs) override;
  void advance(const FrameInput& input) override;
  void draw(const FrameInput& input, Outputs outputs) override;
  std::vector<KernelWork> work(bool moving) const override;
  std::string_view function_of(size_t row) const override;

  void prepare_drawing();
  void launch_steps(bool is_start);
  std::array<cl::Buffer, 4> sources() const;

  // In job_view.cpp.
  bool is_sample_due() const;
  void take_sample(bool is_timed);
  void take_fit();
  void paint(const FrameInput& input, const cl::Buffer& pixels);
  glm::vec3 picture_place(const FrameInput& input) const;
  std::array<double, 4> mouse_of(const FrameInput& input) const;
  std::array<float, 2> tint_range() const;

  std::shared_ptr<const StepProgram> program_;
  std::shared_ptr<JobState> fresh_;  // from `build` until `fill`
  Drawing drawing_;
  ProgramSpec plotter_spec_;
  std::vector<size_t> shared_places_;    // of the memory that OpenGL draws as it is, if it can
  std::map<size_t, cl::Buffer> shared_;  // during a frame
  std::optional<CameraPose> declared_home_;
  double declared_light_ = 1;
};

}  // namespace embers
