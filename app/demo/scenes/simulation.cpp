#include "demo/scenes/simulation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files/input_file.hpp"
#include "base/files/picture_file.hpp"
#include "demo/scenes/declarations.hpp"
#include "demo/scenes/finish.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {

namespace {

// Its width, its height, and then its pixels, for picture_at() in kernels/particle.cl.
cl::Buffer picture_buffer(const ClContext& context, const std::filesystem::path& path) {
  const std::string file = read_file(path, max_picture_bytes);
  try {
    const DecodedPicture picture = decode_rgba(file);
    std::vector<cl_uint> words{static_cast<cl_uint>(picture.width),
                               static_cast<cl_uint>(picture.height)};
    words.resize(2 + picture.width * picture.height);
    std::memcpy(&words[2], picture.pixels.data(), picture.pixels.size());
    return {context.handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 4 * words.size(),
            words.data()};
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
}

}  // namespace

void Simulation::build(const Simulation* earlier, const Simulation* other) {
  if (earlier == nullptr || earlier->spec != spec) {
    data[0] = spec.has_picture
                  ? picture_buffer(context, declarations_of(spec.users_file.get()).picture)
                  : cl::Buffer();
    launcher = std::make_shared<Launcher>(build_scene(context, spec));
  }
  provide_finisher(*this, other);
}

size_t Simulation::usual_local_size(size_t row) const {
  const KernelInfo& info = scene().kernels[row];
  return context.safe_local_size(kernel_object(info.name),
                                 spec.on_cpu ? info.cpu_local_size : info.gpu_local_size);
}

std::vector<Particle> Simulation::sample() const {
  constexpr uint64_t stretches = 16;
  std::vector<Particle> found;
  for (uint64_t stretch = 0; stretch < stretches; ++stretch) {
    const uint64_t first = count * stretch / stretches;
    std::ranges::copy(read(first, std::min<uint64_t>(16, count - first)),
                      std::back_inserter(found));
  }
  return found;
}

Launches Simulation::run(const FrameInput& input, Outputs outputs) {
  launches_.clear();  // of a frame that failed
  begin_frame(outputs);
  if (input.moving) {
    if (alone_.empty()) ++step_number;
    advance(input);
  }
  if (!outputs.empty()) draw(input, outputs);
  return take_launches();
}

Launches Simulation::run_alone(std::string_view kernel, const FrameInput& input,
                               Outputs outputs) const {
  const auto copy = clone();
  copy->alone_ = kernel;
  return copy->run(input, outputs);
}

std::optional<Resources> Simulation::resources(std::string_view kernel,
                                               const Launches& frame) const {
  const auto largest = std::ranges::max_element(frame, {}, [&](const Launch& launch) {
    return launch.kernel == kernel ? launch.work_items + 1 : 0;
  });
  if (largest == frame.end() || largest->kernel != kernel) return std::nullopt;
  return launcher_of(scene().kernels[scene().kernel_index(kernel)])
      .resources(context, largest->function, size_of(kernel), largest->work_items);
}

std::vector<KernelWork> Simulation::kernels(bool moving) const {
  std::vector<KernelWork> list = work(moving);
  for (KernelWork& kernel : list) {
    const size_t row = scene().kernel_index(kernel.name);
    const KernelInfo& info = scene().kernels[row];
    // An edit changes the arithmetic, and may add loads or let the compiler drop them.
    const Work counts = spec.users_file && info.editable ? Work() : kernel;
    const Range shape = kernel.sizes.empty() ? Range{local_sizes[row]} : kernel.shape;
    kernel = {counts,
              info.name,
              info.help,
              kernel_timing(row),
              local_sizes[row],
              info.tunable(spec.on_cpu),
              info.is_banded(spec.on_cpu),
              info.finishes,
              std::move(kernel.sizes),
              shape,
              kernel.work_items};
  }
  return list;
}

std::vector<size_t> Simulation::output_bytes() const {
  if (spec.output == OutputStage::solids) return {picture.pixels() * sizeof(cl_uint)};
  return stage_output_bytes(*this);
}

size_t Simulation::canvas_bytes() const {
  if (spec.output == OutputStage::solids) return (picture.pixels() + 1) * sizeof(cl_uint);
  return spec.output == OutputStage::points ? 0 : picture.pixels() * pixel_bytes;
}

std::vector<cl::Buffer> Simulation::plain_outputs() const {
  std::vector<cl::Buffer> buffers;
  for (const size_t bytes : output_bytes())
    buffers.emplace_back(context.handle, CL_MEM_READ_WRITE, bytes);
  return buffers;
}

std::unique_ptr<Simulation> Simulation::private_copy() const {
  std::unique_ptr<Simulation> copy = clone();
  copy->context = context.with_own_queue();
  copy->launcher = std::make_shared<Launcher>(launcher->program);
  if (finisher) copy->finisher = std::make_shared<Launcher>(finisher->program);
  copy->state.reset();
  return copy;
}

void Simulation::allocate(uint64_t chunk_limit) {
  state = std::make_shared<ParticleState>(context, count, stored_bytes(spec), scratch_bytes(),
                                          chunk_limit);
}

bool Simulation::fill(const Simulation* earlier) {
  // More would keep the window waiting for seconds.
  constexpr uint64_t most_carried = 64 * mebi;
  allocate();
  if (earlier == nullptr || !earlier->state || !starts_like(*earlier) || count > most_carried ||
      spec.spares > 0) {
    if (!scene().steady) step_number = 0;
    return populate();
  }
  if (!scene().steady) clone()->populate();  // for all but positions and velocities
  for (uint64_t first = 0; first < count; first += mebi)
    write(first, earlier->read(first, std::min(mebi, count - first)));
  return true;
}

bool Simulation::starts_like(const Simulation& other) const {
  if (&scene() != &other.scene() || seed != other.seed || count != other.count) return false;
  for (size_t i = 0; i < scene().parameters.size(); ++i) {
    if (scene().parameters[i].cost == Parameter::Cost::restart &&
        parameters[i] != other.parameters[i])
      return false;
  }
  return true;
}

cl_float16 Simulation::parameter_lanes() const {
  cl_float16 lanes{};
  for (size_t i = 0; i < scene().parameters.size(); ++i)
    lanes.s[i] = static_cast<float>(parameters[i]);
  lanes.s[15] = static_cast<float>(step_number % cycle_steps) * (1.0F / cycle_steps);
  return lanes;
}

cl_float16 Simulation::well_lanes() const {
  cl_float16 lanes{};
  for (size_t i = 0; i < 4 * wells.size(); ++i)
    lanes.s[i] = static_cast<float>(wells[i / 4][i % 4]);
  return lanes;
}

// The sliders of the user's file, the time, the count, and 24 bits that are new in each step.
cl_float16 Simulation::own_lanes() const {
  cl_float16 lanes{};
  const size_t of_scene = scene().parameters.size();
  for (size_t i = of_scene; i < parameters.size(); ++i)
    lanes.s[i - of_scene] = static_cast<float>(parameters[i]);
  lanes.s[12] = static_cast<float>(static_cast<double>(step_number) * frame_seconds);
  lanes.s[13] = static_cast<float>(count);
  lanes.s[14] = static_cast<float>((step_number + uint64_t{seed} * 1'000'003) % (1U << 24));
  return lanes;
}

cl_float8 Simulation::palette_lanes(size_t channel) const {
  cl_float8 lanes{};
  for (size_t i = 0; i < palette.size(); ++i) lanes.s[i] = palette[i].at(channel);
  lanes.s[6] = style.fades ? 0 : 1;
  lanes.s[7] = static_cast<float>(palette.size() - 1);
  return lanes;
}

double Simulation::parameter_or(std::string_view name, double otherwise) const {
  return std::ranges::count(scene().parameters, name, &Parameter::name) > 0 ? parameter(name)
                                                                            : otherwise;
}

void Simulation::try_local_sizes() const {
  const DeviceFacts& device = context.device.facts;
  for (const KernelWork& kernel : kernels(true)) {
    const KernelLimits limits = context.limits_of(kernel_object(kernel.name));
    const size_t size = kernel.local_size;
    // PoCL aborts if it is left to choose and its preferred multiple is over its limit.
    if (size == driver_local_size && limits.preferred_multiple > device.max_local_size) {
      throw InputError("the driver cannot choose a local size under its limit of {}. Use 'auto'.",
                       device.max_local_size);
    }
    if (size > device.max_local_size) {
      throw InputError("local size {} is more than {} allows. Choose 1 to {}, 'driver' or 'auto'.",
                       size, device.name, device.max_local_size);
    }
    if (size <= limits.reported_limit) continue;

    const auto small = clone();
    small->count = 1;
    small->picture = {1, 1};
    for (const KernelWork& other : kernels(true)) {
      size_t& own = small->local_sizes[scene().kernel_index(other.name)];
      if (other.name != kernel.name) own = context.safe_local_size(kernel_object(other.name), own);
    }
    small->fill();
    try {
      small->run({}, small->plain_outputs()).back().event.wait();
    } catch (const cl::Error& error) {
      const cl_int code = error.err();
      if (code != CL_INVALID_WORK_GROUP_SIZE && code != CL_INVALID_WORK_ITEM_SIZE &&
          code != CL_OUT_OF_RESOURCES)
        throw;
      throw InputError(
          "the driver refused local size {} with {}. It promises {} for the {} kernel: choose that "
          "or less.",
          size, cl_error_name(code), limits.reported_limit, kernel.name);
    }
  }
}

std::vector<Particle> Simulation::read(uint64_t first, uint64_t length) const {
  std::vector<Particle> particles(length);
  const cl::Buffer plain(context.handle, CL_MEM_WRITE_ONLY, length * sizeof(Particle));
  for (const auto& [chunk, begin, end] : state->slices(first, first + length, length)) {
    launch_untimed("export_particles", end - begin, chunk->stored, chunk->faults, chunk->capacity,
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
    launch_untimed("import_particles", end - begin, chunk->stored, chunk->faults, chunk->capacity,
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
                                          chunk.first + particle, fault, step_number)});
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

}  // namespace embers
