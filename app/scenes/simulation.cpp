#include "scenes/simulation.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace embers {
namespace {

using Slice = ParticleState::Slice;

constexpr int phase_bits = 52;  // as in kernels/schedule.cl

// Growing up takes hundreds of steps a particle; short launches keep clear of display watchdogs.
constexpr uint64_t populate_slice = 2 * mebi;

uint64_t phase_step(const Simulation& run) {
  return (uint64_t{run.lifetime()} << phase_bits) / run.state->count;
}

// The cohort of age 0 in the present step, as [first, last).
std::pair<uint64_t, uint64_t> newborn(const Simulation& run) {
  const uint64_t cohort =
      (run.lifetime() - run.state->step_number % run.lifetime()) % run.lifetime();
  const auto start = [&](uint64_t which) {
    return std::min(divide_up(which << phase_bits, phase_step(run)), run.state->count);
  };
  return {start(cohort), start(cohort + 1)};
}

std::vector<Slice> step_slices(const Simulation& run) {
  uint64_t limit = ParticleState::max_chunk_particles;
  if (run.program->spec.output == OutputStage::bands) limit = 16 * mebi;  // bounds the scratch
  if (run.program->spec.output == OutputStage::points) {
    // GL drivers fail on buffers of 2 GiB and more.
    limit = std::bit_floor(std::min(gibi, run.context.device.facts.max_allocation_bytes)) /
            Simulation::vertex_bytes;
  }
  return run.state->slices(0, run.state->count, limit);
}

size_t band_count(const Simulation& run) {
  return size_t{run.context.device.facts.compute_units} * bands_per_compute_unit;
}

// Sets CHUNK_ARGUMENTS, the range, SCHEDULE_ARGUMENTS and the parameters, then `rest`.
template <class... Rest>
void bind(const Simulation& run, cl::Kernel& kernel, const Slice& slice, const Rest&... rest) {
  cl_float16 values{};
  std::ranges::transform(run.parameters, values.s,
                         [](double value) { return static_cast<float>(value); });
  const auto turn = static_cast<cl_uint>(run.state->step_number % run.lifetime());
  set_arguments(kernel, slice.chunk->stored, slice.chunk->faults, slice.chunk->capacity,
                slice.begin, slice.end, cl_ulong{slice.chunk->first}, cl_ulong{phase_step(run)},
                cl_uint{run.lifetime()}, turn, values, rest...);
}

cl::Event launch_emit(const Simulation& run, const Slice& slice, bool grow_up) {
  bind(run, run.program->emit, slice, cl_uint{run.seed}, cl_ulong{run.state->step_number},
       static_cast<cl_uint>(grow_up));
  return run.context.launch(run.program->emit, slice.count(), run.helper_size(Timing::emit));
}

// A user's step can be of any cost, and growing up multiplies it by half a lifetime. So this goes
// in timed slices, and returns how many particles it had done when its time ran out.
uint64_t populate_in_time(const Simulation& run) {
  const double usual_ms_each = run.context.device.facts.type == DeviceType::cpu ? 1.5e-3 : 5e-6;
  const double limit_ms = 1000 + usual_ms_each * static_cast<double>(run.state->count);
  constexpr double slice_ms = 50;
  uint64_t done = 0;
  uint64_t size = run.context.device.facts.compute_units * run.program->helper_local_size;
  for (double spent_ms = 0; done < run.state->count && spent_ms < limit_ms;) {
    const Slice slice = run.state->slices(done, done + size, size).front();
    const cl::Event event = launch_emit(run, slice, true);
    event.wait();
    spent_ms += event_ms(event);
    done += slice.count();
    if (event_ms(event) < slice_ms) size = std::min(2 * size, populate_slice);
  }
  return done;
}

// The output's first element belongs to particle `output_begin` of the chunk.
template <class... Output>
cl::Event launch_step(const Simulation& run, cl::Kernel& kernel, const Slice& slice,
                      const StepInput& input, cl_uint output_begin, const Output&... output) {
  cl_float8 ray{};
  std::ranges::copy(input.ray_origin, &ray.s[0]);
  ray.s[3] = input.pull;
  std::ranges::copy(input.ray_direction, &ray.s[4]);
  cl_float16 view{};
  for (size_t row = 0; row < 3; ++row)
    std::ranges::copy(input.projection.at(row), &view.s[4 * row]);

  bind(run, kernel, slice, ray, view, static_cast<cl_uint>(run.picture.width),
       static_cast<cl_uint>(run.picture.height), output_begin, output...);
  return run.context.launch(kernel, divide_up(slice.count(), run.program->spec.items_per_work_item),
                            run.local_size);
}

// One work-group over scratch state, since step_whole_groups has no guard to keep it off the real
// one.
void launch_on_scratch(Simulation run, cl::Kernel& kernel) {
  const size_t particles = run.local_size * run.program->spec.items_per_work_item;
  run.state = std::make_shared<ParticleState>(run.context, particles, run.program->spec.layout);
  const cl::Buffer output(run.context.handle, CL_MEM_READ_WRITE,
                          particles * Simulation::vertex_bytes);
  launch_step(run, kernel, {run.state->chunks.data(), 0, 0}, {}, 0, output).wait();
}

// Whole work-groups go to the kernel with no guard, where there is one, and the rest to the other.
void step_slice(const Simulation& run, const Slice& slice, const StepInput& input,
                const cl::Buffer& output, std::vector<Launch>& launches) {
  ParticleProgram& program = *run.program;
  const size_t group =
      ClContext::launch_multiple(run.local_size) * program.spec.items_per_work_item;
  const bool splits = input.moving && program.step_whole_groups() != nullptr;
  const cl_uint split =
      splits ? slice.end - static_cast<cl_uint>(slice.count() % group) : slice.begin;
  const auto step = [&](cl::Kernel& kernel, const Slice& part) {
    if (part.count() > 0)
      launches.push_back(
          {Timing::step, launch_step(run, kernel, part, input, slice.begin, output)});
  };
  step(input.pull == 0 ? program.step_whole_groups_idle : program.step_whole_groups,
       {slice.chunk, slice.begin, split});
  step(input.moving ? program.step : program.redraw, {slice.chunk, split, slice.end});
}

void enqueue_bands(Simulation& run, const StepInput& input, const cl::Buffer& pixels,
                   std::vector<Launch>& launches) {
  const std::vector<Slice> slices = step_slices(run);
  cl::Buffer& fragments = run.scratch.fragments;
  cl::Buffer& spans = run.scratch.spans;
  if (const uint64_t needed = slices.front().count(); run.scratch.capacity != needed) {
    fragments = cl::Buffer(run.context.handle, CL_MEM_READ_WRITE, needed * sizeof(cl_uint));
    spans = cl::Buffer(run.context.handle, CL_MEM_READ_WRITE,
                       divide_up(needed, band_block) * sizeof(cl_uint2));
    run.scratch.capacity = needed;
  }
  ParticleProgram& program = *run.program;
  for (const Slice& slice : slices) {
    step_slice(run, slice, input, fragments, launches);

    set_arguments(program.bound_blocks, fragments, slice.count(), spans);
    launches.push_back({Timing::bounds, run.context.launch(program.bound_blocks,
                                                           divide_up(slice.count(), band_block),
                                                           run.helper_size(Timing::bounds))});
    set_arguments(program.gather_bands, fragments, slice.count(), spans, pixels,
                  static_cast<cl_uint>(run.picture.pixels()),
                  static_cast<cl_uint>(&slice == slices.data()));
    launches.push_back(
        {Timing::gather, run.context.launch(program.gather_bands, band_count(run), 1)});
  }
}

}  // namespace

bool Simulation::populate() const {
  Simulation own = *this;
  const uint64_t done = program->spec.users_file ? populate_in_time(*this) : 0;
  const bool replaced = program->spec.users_file && done < state->count;
  if (replaced) {
    ProgramSpec spec = program->spec;
    spec.users_file.reset();
    own.program = std::make_shared<ParticleProgram>(context, spec);
  }
  for (const Slice& slice : state->slices(done, state->count, populate_slice))
    launch_emit(own, slice, true);
  context.queue.flush();
  return !replaced;
}

std::vector<size_t> Simulation::output_bytes() const {
  if (program->spec.output != OutputStage::points) return {picture.pixels() * pixel_bytes};
  std::vector<size_t> sizes;
  for (const Slice& slice : step_slices(*this)) sizes.push_back(slice.count() * vertex_bytes);
  return sizes;
}

std::vector<Launch> Simulation::enqueue(const StepInput& input,
                                        std::span<const cl::Buffer> outputs) {
  std::vector<Launch> launches = input.moving ? enqueue_births() : std::vector<Launch>();
  std::ranges::move(enqueue_step(input, outputs), std::back_inserter(launches));
  return launches;
}

std::vector<Launch> Simulation::enqueue_births() const {
  ++state->step_number;
  const auto [first, last] = newborn(*this);
  std::vector<Launch> launches;
  for (const Slice& slice : state->slices(first, last, ParticleState::max_chunk_particles)) {
    launches.push_back({Timing::emit, launch_emit(*this, slice, false)});
  }
  return launches;
}

std::vector<Launch> Simulation::enqueue_as_step(cl::Kernel& kernel, const StepInput& input) const {
  std::vector<Launch> launches;
  for (const Slice& slice : step_slices(*this))
    launches.push_back({Timing::step, launch_step(*this, kernel, slice, input, slice.begin)});
  return launches;
}

std::vector<Launch> Simulation::enqueue_step(const StepInput& input,
                                             std::span<const cl::Buffer> outputs) {
  std::vector<Launch> launches;
  const OutputStage stage = program->spec.output;
  if (stage == OutputStage::bands) {
    enqueue_bands(*this, input, outputs[0], launches);
    return launches;
  }
  if (stage == OutputStage::atomics) {
    set_arguments(program->clear_pixels, outputs[0], static_cast<cl_uint>(picture.pixels()));
    launches.push_back({Timing::clear, context.launch(program->clear_pixels, picture.pixels(),
                                                      helper_size(Timing::clear))});
  }
  const std::vector<Slice> slices = step_slices(*this);
  for (size_t i = 0; i < slices.size(); ++i) {
    step_slice(*this, slices[i], input, outputs[stage == OutputStage::points ? i : 0], launches);
  }
  return launches;
}

void Simulation::try_local_size() const {
  const DeviceFacts& device = context.device.facts;
  if (local_size > device.max_local_size) {
    throw InputError("local size {} is more than {} allows. Choose 1 to {}, 'driver' or 'auto'.",
                     local_size, device.name, device.max_local_size);
  }
  for (const auto& [row, size] : helper_sizes) {
    const cl::Kernel kernel = program->kernel_for(row);
    if (kernel() == nullptr) continue;
    if (const size_t limit =
            std::min(context.limits_of(kernel).reported_limit, device.max_local_size);
        size > limit) {
      throw InputError(
          "local size {} is more than the {} kernel allows. Choose 1 to {}, 'driver' or 'auto'.",
          size, info_of(row).key, limit);
    }
  }
  for (cl::Kernel& kernel : program->tuned_kernels()) {
    const size_t limit = context.limits_of(kernel).reported_limit;
    if (local_size <= limit) continue;
    try {
      launch_on_scratch(*this, kernel);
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
    set_arguments(program->export_particles, chunk->stored, chunk->faults, chunk->capacity, begin,
                  end, plain);
    context.launch(program->export_particles, end - begin, program->helper_local_size);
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
    set_arguments(program->import_particles, chunk->stored, chunk->faults, chunk->capacity, begin,
                  end, plain);
    context.launch(program->import_particles, end - begin, program->helper_local_size).wait();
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
  const ProgramSpec& spec = program->spec;
  const uint64_t count = state->count;
  const uint64_t state_size = count * state_bytes(spec.layout);
  const uint64_t pixels_size = picture.pixels() * pixel_bytes;
  const uint64_t fragments_size = count * sizeof(cl_uint);
  constexpr uint64_t projection_flops = 23;

  // Splatted pixels are left out of the step's bytes: how many it touches depends on the view.
  uint64_t written = 0;
  if (spec.output == OutputStage::points) written = count * vertex_bytes;
  if (spec.output == OutputStage::bands) written = fragments_size;
  Work step{state_size * (moving ? 2 : 1) + written, std::nullopt, state_size + written};
  if (moving)
    step.flops = count * (spec.scene->flops_per_step +
                          (spec.output == OutputStage::points ? 0 : projection_flops));
  // An edit changes the arithmetic, and may add loads or let the compiler drop them.
  const auto unless_edited = [&](const Work& counted) {
    return spec.users_file ? Work{} : counted;
  };

  std::vector<KernelWork> kernels{{unless_edited(step), Timing::step, local_size}};
  const auto add = [&](Timing kernel, const Work& counted) {
    kernels.push_back({counted, kernel, helper_size(kernel)});
  };
  if (moving)
    add(Timing::emit,
        unless_edited({state_size / lifetime(), std::nullopt, state_size / lifetime()}));
  if (spec.output == OutputStage::atomics) add(Timing::clear, {pixels_size, 0, pixels_size});
  if (spec.output == OutputStage::bands) {
    add(Timing::bounds, {fragments_size, 0, fragments_size});
    kernels.push_back({{std::nullopt, 0}, Timing::gather, 1});
  }
  return kernels;
}

}  // namespace embers
