#include "scenes/simulation.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "scenes/dynamics.hpp"
#include "scenes/output_stage.hpp"

namespace embers {

cl_float16 StepInput::view() const {
  cl_float16 lanes{};
  for (size_t row = 0; row < 3; ++row) std::ranges::copy(projection.at(row), &lanes.s[4 * row]);
  return lanes;
}

cl_float8 StepInput::ray() const {
  cl_float8 lanes{};
  std::ranges::copy(ray_origin, &lanes.s[0]);
  lanes.s[3] = pull;
  std::ranges::copy(ray_direction, &lanes.s[4]);
  return lanes;
}

void Simulation::configure(const Settings& settings) {
  parameters = scene().parameter_values(settings);
  wells = settings.wells;
  seed = settings.seed;
  picture = settings.size;
}

void Simulation::allocate(uint64_t particles, uint64_t chunk_limit) {
  state = std::make_shared<ParticleState>(
      context, particles, dynamics().footprint(program->spec.layout).stored,
      dynamics().scratch_bytes(context.device.facts, particles), chunk_limit);
}

bool Simulation::populate() const { return dynamics().populate(*this); }

bool Simulation::starts_like(const Simulation& other) const {
  if (&scene() != &other.scene() || seed != other.seed) return false;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (scene().parameters[i].cost == Parameter::Cost::restart &&
        parameters[i] != other.parameters[i])
      return false;
  }
  return true;
}

std::vector<size_t> Simulation::output_bytes() const {
  if (program->spec.output == OutputStage::spheres)
    return {(picture.pixels() + 1) * sizeof(cl_uint)};
  return stage_output_bytes(*this);
}

Launches Simulation::enqueue(const StepInput& input, std::span<const cl::Buffer> outputs) {
  Launches launches = input.moving ? enqueue_motion(input) : Launches();
  std::ranges::move(dynamics().enqueue_output(*this, input, outputs), std::back_inserter(launches));
  return launches;
}

Launches Simulation::enqueue_motion(const StepInput& input) const {
  ++state->step_number;
  return dynamics().enqueue_motion(*this, input);
}

Launches Simulation::enqueue_main(const StepInput& input, std::span<const cl::Buffer> outputs) {
  return dynamics().enqueue_main(*this, input, outputs);
}

size_t Simulation::size_of(Timing row) const {
  if (row == program->main_row) return local_size;
  if (program->takes_bands(row)) return 1;
  return helper_sizes.contains(row) ? helper_sizes.at(row) : program->helper_local_size;
}

Launch Simulation::launch_bound(Timing row, const cl::Kernel& kernel, uint64_t work_items) const {
  const size_t size = size_of(row);
  return {program->splitters[{kernel(), size}].launch(context, kernel, work_items, size), row};
}

cl_float16 Simulation::parameter_lanes() const {
  cl_float16 lanes{};
  std::ranges::transform(parameters, lanes.s,
                         [](double value) { return static_cast<float>(value); });
  lanes.s[15] = static_cast<float>(state->step_number % cycle_steps) * (1.0F / cycle_steps);
  return lanes;
}

cl_float16 Simulation::well_lanes() const {
  cl_float16 lanes{};
  for (size_t i = 0; i < 4 * wells.size(); ++i)
    lanes.s[i] = static_cast<float>(wells[i / 4][i % 4]);
  return lanes;
}

double Simulation::parameter_or(std::string_view name, double otherwise) const {
  return std::ranges::count(scene().parameters, name, &Parameter::name) > 0 ? parameter(name)
                                                                            : otherwise;
}

namespace {

// PoCL aborts if it is left to choose and its preferred multiple is over its limit.
void require_choice_for_driver(const ClContext& context, const cl::Kernel& kernel, size_t size) {
  const size_t limit = context.device.facts.max_local_size;
  if (size != driver_local_size || context.limits_of(kernel).preferred_multiple <= limit) return;
  throw InputError("the driver cannot choose a local size under its limit of {}. Use 'auto'.",
                   limit);
}

}  // namespace

void Simulation::try_local_size() const {
  const DeviceFacts& device = context.device.facts;
  if (local_size > device.max_local_size) {
    throw InputError("local size {} is more than {} allows. Choose 1 to {}, 'driver' or 'auto'.",
                     local_size, device.name, device.max_local_size);
  }
  for (const auto& [row, size] : helper_sizes) {
    const cl::Kernel kernel = program->kernel_for(row);
    if (kernel() == nullptr) continue;
    require_choice_for_driver(context, kernel, size);
    if (const size_t limit = context.size_limit(kernel); size > limit) {
      throw InputError(
          "local size {} is more than the {} kernel allows. Choose 1 to {}, 'driver' or 'auto'.",
          size, info_of(row).key, limit);
    }
  }
  for (cl::Kernel& kernel : program->tuned_kernels) {
    require_choice_for_driver(context, kernel, local_size);
    const size_t limit = context.limits_of(kernel).reported_limit;
    if (local_size <= limit) continue;
    try {
      dynamics().try_launch(*this, kernel);
    } catch (const cl::Error& error) {
      const cl_int code = error.err();
      if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
          code != CL_OUT_OF_RESOURCES)
        throw;
      throw InputError(
          "the driver refused local size {} with {}. It reports a limit of {} for this kernel: "
          "choose that or less.",
          local_size, cl_error_name(code), limit);
    }
  }
}

std::vector<Particle> Simulation::read(uint64_t first, uint64_t count) const {
  std::vector<Particle> particles(count);
  const cl::Buffer plain(context.handle, CL_MEM_WRITE_ONLY, count * sizeof(Particle));
  for (const auto& [chunk, begin, end] : state->slices(first, first + count, count)) {
    launch_once("export_particles", end - begin, chunk->stored, chunk->faults, chunk->capacity,
                begin, end, plain);
    context.queue.enqueueReadBuffer(plain, CL_TRUE, 0, (end - begin) * sizeof(Particle),
                                    &particles[chunk->first + begin - first]);
  }
  return particles;
}

void Simulation::write(uint64_t first, std::span<const Particle> particles) const {
  const cl::Buffer plain(context.handle, CL_MEM_READ_ONLY, particles.size_bytes());
  for (const auto& [chunk, begin, end] :
       state->slices(first, first + particles.size(), particles.size())) {
    context.queue.enqueueWriteBuffer(plain, CL_TRUE, 0, (end - begin) * sizeof(Particle),
                                     &particles[chunk->first + begin - first]);
    launch_once("import_particles", end - begin, chunk->stored, chunk->faults, chunk->capacity,
                begin, end, plain);
    context.queue.finish();
  }
}

std::vector<Warning> Simulation::take_faults() const {
  using Faults = ParticleState::Faults;
  std::vector<Warning> warnings;
  for (const ParticleState::Chunk& chunk : state->chunks) {
    Faults found;
    context.queue.enqueueReadBuffer(chunk.faults, CL_TRUE, 0, sizeof found, &found);
    const size_t earlier = warnings.size();
    const auto blame = [&](const char* id, cl_uint particle, const char* fault) {
      if (particle == Faults::none) return;
      warnings.push_back({id, fmt::format("Particle {} was the first to {}, in step {}.",
                                          chunk.first + particle, fault, state->step_number)});
    };
    blame("kernel-index", found.index, "use an index out of bounds");
    blame("kernel-not-finite", found.not_finite, "get a value that is not finite");
    if (found.range != Faults::none) {
      warnings.push_back({"compact-range",
                          "Particles left the ±32 m and ±32 m/s of compact state and were clamped. "
                          "Use full state."});
    }
    if (const Faults none; warnings.size() > earlier) {
      context.queue.enqueueWriteBuffer(chunk.faults, CL_TRUE, 0, sizeof none, &none);
    }
  }
  return warnings;
}

std::vector<KernelWork> Simulation::work(bool moving) const {
  std::vector<KernelWork> kernels = dynamics().work(*this, moving);
  for (KernelWork& work : kernels) {
    work.local_size = size_of(work.kernel);
    work.sizeable = !program->takes_bands(work.kernel);
    // An edit changes the arithmetic, and may add loads or let the compiler drop them.
    if (program->spec.users_file &&
        std::ranges::count(dynamics().rows(), work.kernel, &Dynamics::KernelRow::row) > 0)
      static_cast<Work&>(work) = {};
  }
  return kernels;
}

}  // namespace embers
