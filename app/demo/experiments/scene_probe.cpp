#include "demo/experiments/scene_probe.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include "demo/scenes/plan.hpp"
#include "measure/verdict/examination.hpp"

namespace embers {
namespace {

// Every swept size divides the unit, so the check launches the same kernels as the real count does.
uint64_t count_to_check(const Simulation& run) {
  const uint64_t unit = 3 * 4096 * std::min(run.spec.items_per_work_item, 16U);
  return std::min(run.count, unit + run.count % unit);
}

uint64_t count_that_fits(const Simulation& run, uint64_t room_bytes) {
  const uint64_t most = std::max<uint64_t>(room_bytes / bytes_per_particle(run.spec), 1);
  return run.count <= most ? run.count : std::bit_floor(most);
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

double time_of(const Launches& launches, std::string_view kernel) {
  if (!launches.empty()) launches.back().event.wait();
  double ms = 0;
  for (const Launch& launch : launches) ms += launch.kernel == kernel ? launch.ms() : 0;
  return ms;
}

SceneProbe::Stage::Stage(const Simulation& full_size, const FrameInput& full_input,
                         uint64_t particles)
    : simulation(full_size.private_copy()), input(full_input) {
  const auto scale = static_cast<float>(
      std::sqrt(static_cast<double>(particles) / static_cast<double>(full_size.count)));
  for (int* side : {&simulation->picture.width, &simulation->picture.height})
    *side = static_cast<int>(std::ceil(static_cast<float>(*side) * scale));
  input = input.resized(scale);
  simulation->count = particles;
  simulation->allocate();
  outputs = simulation->plain_outputs();
}

SceneProbe::SceneProbe(const Simulation& original, const FrameInput& input, uint64_t room_bytes,
                       Monitor& monitor)
    : stage_(original, input, count_that_fits(original, room_bytes)),
      check_(original, input, count_to_check(*stage_.simulation)) {
  if (simulation().count != original.count) model_particles_ = simulation().count;
  const bool copies = original.state && model_particles_ == 0;
  if (copies) simulation().state->copy_from(*original.state);
  monitor.aside([&] {
    if (!copies) simulation().populate();
    check_.simulation->populate();
    check_start_ = check_.simulation->read(0, check_.simulation->count);
  });
}

// The particles after one frame from a fixed start, then the output.
std::vector<float> SceneProbe::check_frame(const std::vector<size_t>& local_sizes) const {
  const std::unique_ptr<Simulation> run = check_.simulation->clone();
  run->local_sizes = local_sizes;
  run->write(0, check_start_);
  const bool vertices = run->spec.output == OutputStage::points;
  const cl::Buffer& output = vertices ? check_.outputs.front() : run->canvas();
  const size_t words = output.getInfo<CL_MEM_SIZE>() / sizeof(cl_uint);
  run->context.fill(output, cl_uint{1}, 0, words * sizeof(cl_uint));
  run->run(check_.input, check_.outputs);

  std::vector<float> values;
  for (const Particle& particle : run->read(0, check_start_.size())) {
    values.insert(values.end(), particle.position.begin(), particle.position.end());
    values.insert(values.end(), particle.velocity.begin(), particle.velocity.end());
  }
  for (const cl_uint word : run->context.read<cl_uint>(output, words))
    values.push_back(vertices ? std::bit_cast<float>(word) : static_cast<float>(word));
  return values;
}

Case SceneProbe::at_local_size(std::string_view kernel, LocalSize size) {
  const std::shared_ptr<Simulation> resized = simulation().clone();
  resized->local_sizes[resized->scene().kernel_index(kernel)] = size.x;
  const auto run = [this, kernel, resized, first = true]() mutable {
    try {
      if (std::exchange(first, false)) resized->try_local_sizes();
    } catch (const InputError&) {
      throw NotTimed(CaseStatus::skipped, "the driver refuses it.");
    }
    // All sizes carry on one run, as one scene's frames do.
    const std::vector<size_t> own = std::exchange(simulation().local_sizes, resized->local_sizes);
    const double ms = time_of(run_frame(), kernel);
    simulation().local_sizes = own;
    return ms;
  };
  const auto verify = [this, resized] {
    const std::vector<float> values = check_frame(resized->local_sizes);
    if (expected_.empty()) expected_ = values;
    if (!agree(expected_, values, 6 * check_start_.size()))
      throw NotTimed(CaseStatus::failed, "its output differs from that of the driver's choice.",
                     Failure::differs);
    return true;
  };
  return {size.name(), run, verify};
}

Case SceneProbe::built_as(std::string_view kernel, const ProgramSpec& spec,
                          const Program& program) {
  return {"another build", [this, kernel, spec, launcher = std::make_shared<Launcher>(program)] {
            const std::unique_ptr<Simulation> rebuilt = simulation().clone();
            rebuilt->spec = spec;
            rebuilt->launcher = launcher;
            return time_of(spec.experiment.empty()
                               ? rebuilt->run(stage_.input, stage_.outputs)
                               : rebuilt->run_alone(kernel, stage_.input, stage_.outputs),
                           kernel);
          }};
}

EmptiedLaunch SceneProbe::emptied(std::string_view kernel, LocalSize size) {
  Simulation& run = simulation();
  if (!empty_) empty_ = std::make_shared<Launcher>(build_empty_kernel(run.context));
  size_t& setting = run.local_sizes[run.scene().kernel_index(kernel)];
  const size_t own = std::exchange(setting, size.x);
  Launches launches = run_frame();
  const std::optional<Resources> resources = run.resources(kernel, launches);
  setting = own;
  launches.back().event.wait();
  std::erase_if(launches, [&](const Launch& launch) { return launch.kernel != kernel; });
  Case empty{
      "empty", [this, kernel, size, launches]() mutable {
        for (Enqueued& launch : launches)
          launch = empty_->launch(simulation().context, {"empty", launch.work_items, size.x});
        return time_of(launches, kernel);
      }};
  return {resources, std::move(empty)};
}

std::vector<KernelWork> SceneProbe::slow_kernels(Monitor& monitor) {
  std::vector<KernelWork> slow = kernels();
  std::erase_if(slow, [](const KernelWork& kernel) { return kernel.finishes; });
  // Each one's quickest frame: the first may compile, and a busy machine holds up any.
  std::map<std::string_view, double> times;
  for (int frame = 0; frame < 5; ++frame) {
    monitor.checkpoint();
    const Launches launches = run_frame();
    for (const KernelWork& kernel : slow) {
      double& least = times.try_emplace(kernel.name, HUGE_VAL).first->second;
      least = std::min(least, time_of(launches, kernel.name));
    }
  }
  double total = 0;
  for (const auto& [name, ms] : times) total += ms;
  std::ranges::sort(slow, std::greater(), [&](const KernelWork& one) { return times[one.name]; });
  slow.resize(slow.size() > 1 && times[slow[1].name] >= 0.2 * total ? 2 : 1);
  return slow;
}

}  // namespace embers
