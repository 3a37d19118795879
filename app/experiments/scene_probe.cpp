#include "experiments/scene_probe.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include "core/numbers.hpp"
#include "scenes/dynamics.hpp"
#include "scenes/output_stage.hpp"
#include "scenes/plan.hpp"

namespace embers {
namespace {

// Every swept size divides it, so the check launches the same kernels as the real count does.
constexpr uint64_t check_unit = 3 * 4096;

double time_of(const std::vector<Launch>& launches, Timing kernel) {
  launches.back().event.wait();
  double ms = 0;
  for (const Launch& launch : launches) ms += launch.kernel == kernel ? launch.ms() : 0;
  return ms;
}

Simulation private_copy(const Simulation& original) {
  Simulation copy = original;
  copy.context = original.context.with_own_queue();
  copy.program = std::make_shared<ParticleProgram>(copy.context, original.program->spec,
                                                   original.program->built);
  copy.state.reset();
  copy.scratch = {};
  return copy;
}

uint64_t count_that_fits(const ProbeSubject& subject) {
  const uint64_t most = std::max<uint64_t>(
      subject.room_bytes / bytes_per_particle(subject.simulation.program->spec), 1);
  return subject.particles <= most ? subject.particles : std::bit_floor(most);
}

// Fast maths may round differently at another vector width, and so move a particle by a pixel.
bool agree(const std::vector<float>& one, const std::vector<float>& other, size_t state_values) {
  size_t other_pixels = 0;
  for (size_t i = 0; i < one.size(); ++i) {
    const bool close = one[i] == other[i] ||
                       std::abs(one[i] - other[i]) <= 1e-3F * (1 + std::abs(one[i])) ||
                       (std::isnan(one[i]) && std::isnan(other[i]));
    if (!close && i < state_values) return false;
    other_pixels += close ? 0 : 1;
  }
  return other_pixels <= state_values / 1000;
}

}  // namespace

SceneProbe::SceneProbe(const ProbeSubject& subject, Monitor& monitor)
    : stage_(make_stage(subject, private_copy(subject.simulation), count_that_fits(subject))),
      check_(stage_) {
  const Simulation& copy = stage_.simulation;
  const ParticleState* live = subject.simulation.state.get();
  if (copy.state->count != subject.particles) model_particles_ = copy.state->count;
  const bool copies = live != nullptr && model_particles_ == 0;
  if (copies) copy.state->copy_from(*live);
  monitor.aside([&] {
    if (!copies) copy.populate();
    const uint64_t unit = check_unit * std::min(copy.program->spec.items_per_work_item, 16U);
    check_ =
        make_stage(subject, copy, std::min(copy.state->count, unit + copy.state->count % unit));
    check_.simulation.populate();
    check_start_ = check_.simulation.read(0, check_.simulation.state->count);
  });
}

SceneProbe::Stage SceneProbe::make_stage(const ProbeSubject& subject, const Simulation& base,
                                         uint64_t particles) {
  Stage stage{base, subject.input};
  Simulation& simulation = stage.simulation;
  simulation.allocate(particles);
  const auto scale = static_cast<float>(
      std::sqrt(static_cast<double>(particles) / static_cast<double>(subject.particles)));
  const auto shrunk = [&](int side) {
    return static_cast<int>(std::ceil(static_cast<float>(side) * scale));
  };
  simulation.picture = {shrunk(subject.simulation.picture.width),
                        shrunk(subject.simulation.picture.height)};
  stage.input.focal_pixels *= scale;
  for (const size_t axis : {0, 1}) {
    for (float& term : stage.input.projection.at(axis)) term *= scale;
  }
  for (const size_t bytes : simulation.output_bytes())
    stage.outputs.emplace_back(simulation.context.handle, CL_MEM_READ_WRITE, bytes);
  return stage;
}

// The particles after one frame from a fixed start, then the output.
std::vector<float> SceneProbe::check_frame(const Simulation& launched_as) {
  Simulation& simulation = check_.simulation;
  simulation.local_size = launched_as.local_size;
  simulation.helper_sizes = launched_as.helper_sizes;
  simulation.state->step_number = 0;
  simulation.state->memo.reset();
  simulation.write(0, check_start_);
  const cl::Buffer& output = check_.outputs.front();
  const size_t words = simulation.output_bytes().front() / sizeof(cl_uint);
  simulation.context.queue.enqueueFillBuffer(output, cl_uint{1}, 0, words * sizeof(cl_uint));
  simulation.enqueue(check_.input, check_.outputs);

  std::vector<float> values;
  for (const Particle& particle : simulation.read(0, check_start_.size())) {
    values.insert(values.end(), particle.position.begin(), particle.position.end());
    values.insert(values.end(), particle.velocity.begin(), particle.velocity.end());
  }
  const bool vertices = simulation.program->spec.output == OutputStage::points;
  for (const cl_uint word : simulation.context.read<cl_uint>(output, words)) {
    values.push_back(vertices ? std::bit_cast<float>(word) : static_cast<float>(word));
  }
  return values;
}

Case SceneProbe::at_local_size(Timing kernel, LocalSize size) {
  const auto resize = [this, kernel, size] {
    Simulation resized = stage_.simulation;
    (kernel == resized.program->main_row ? resized.local_size : resized.helper_sizes[kernel]) =
        size.x;
    return resized;
  };
  const auto run = [this, kernel, resize, first = true]() mutable {
    Simulation resized = resize();
    try {
      if (std::exchange(first, false)) resized.try_local_size();
    } catch (const InputError&) {
      throw NotTimed(CaseStatus::skipped, "the driver refuses it.");
    }
    const double ms = time_of(resized.enqueue(stage_.input, stage_.outputs), kernel);
    stage_.simulation.scratch = std::move(resized.scratch);
    return ms;
  };
  const auto verify = [this, resize] {
    const std::vector<float> values = check_frame(resize());
    if (expected_.empty()) expected_ = values;
    if (!agree(expected_, values, 6 * check_start_.size()))
      throw NotTimed(CaseStatus::failed, "its output differs from that of the driver's choice.");
    return true;
  };
  return {size.name(), run, verify};
}

Case SceneProbe::with_program(std::shared_ptr<ParticleProgram> program, bool whole_frames) {
  Simulation rebuilt = stage_.simulation;
  rebuilt.program = std::move(program);
  return {"another build", [this, rebuilt, whole_frames]() mutable {
            const Timing main = rebuilt.program->main_row;
            if (whole_frames) return time_of(rebuilt.enqueue(stage_.input, stage_.outputs), main);
            Launches launches;
            for (uint32_t step = 0; step < rebuilt.dynamics().pace(rebuilt).steps; ++step) {
              std::ranges::move(rebuilt.enqueue_main(stage_.input, stage_.outputs),
                                std::back_inserter(launches));
            }
            return time_of(launches, main);
          }};
}

Case SceneProbe::with_kernel(cl::Kernel kernel, bool with_births) {
  return {"a stand-in", [this, kernel = std::move(kernel), with_births]() mutable {
            if (with_births) stage_.simulation.enqueue_motion(stage_.input);
            return time_of(enqueue_as_step(stage_.simulation, kernel, stage_.input), Timing::step);
          }};
}

}  // namespace embers
