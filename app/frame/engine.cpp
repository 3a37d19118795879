#include "frame/engine.hpp"

#include <algorithm>
#include <future>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "diagnose/warnings.hpp"
#include "interop/device_choice.hpp"
#include "interop/paths.hpp"
#include "scenes/dynamics.hpp"
#include "scenes/output_stage.hpp"
#include "scenes/plan.hpp"

namespace embers {
namespace {

// More would keep the window waiting for seconds; they are set up afresh instead.
constexpr uint64_t most_carried_particles = 64 * mebi;

uint64_t bytes_in_use(const Simulation& simulation) {
  return simulation.state ? simulation.state->count * bytes_per_particle(simulation.program->spec)
                          : 0;
}

// The context depends on the trial of gl-sharing. A CPU device compiles slowly and almost never
// shares, so it builds meanwhile, and starts again in the rare case that it does.
Simulation start_on(const Device& device, const ProgramSpec& spec,
                    const std::shared_future<bool>& shares) {
  if (device.facts.type == DeviceType::cpu) {
    Simulation unshared{ClContext(device)};
    unshared.program = std::make_shared<ParticleProgram>(unshared.context, spec);
    if (!shares.get()) return unshared;
  }
  return {shares.get() ? context_shared_with_gl(device) : ClContext(device)};
}

// `output` is acquired. Acquired buffers must not be destroyed, so a failure releases it.
Launches enqueue_into(SharedBuffers& output, Simulation& simulation, const StepInput& input) {
  try {
    return simulation.enqueue(input, output.cl());
  } catch (const std::exception&) {
    output.release();
    throw;
  }
}

// Drivers allocate at first use, and a failure must come while it can still be undone.
void try_output(Simulation& simulation, SharedBuffers& output) {
  output.acquire();
  enqueue_into(output, simulation, {.moving = false});
  output.release();
}

// The two clocks have no common zero, so the first enqueue stands in for one. Kernels that the host
// timed, or that ran in pieces, follow one another.
void add_spans(FrameClock& clock, const Launches& launches, double enqueued_ms) {
  const bool by_events = std::ranges::none_of(
      launches, [](const Launch& launch) { return launch.host_ms || launch.earlier_ms > 0; });
  const cl_ulong zero_ns = launches.front().event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  double start_ms = enqueued_ms;
  for (const Launch& launch : launches) {
    if (by_events) {
      const cl_ulong start_ns = launch.event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      start_ms = enqueued_ms + static_cast<double>(std::max(start_ns, zero_ns) - zero_ns) / 1e6;
    }
    const double ms = launch.ms();
    clock.add({launch.kernel, start_ms, ms});
    start_ms += ms;
  }
}

void carry_particles(const Simulation& from, const Simulation& to) {
  if (to.program->main_row != Timing::step) to.populate();  // for all but positions and velocities
  for (uint64_t first = 0; first < from.state->count; first += mebi) {
    to.write(first, from.read(first, std::min(mebi, from.state->count - first)));
  }
  to.state->step_number = from.state->step_number;
  to.state->memo = from.state->memo;
}

}  // namespace

Engine::Engine(Painter& painter, bool offscreen)
    : renderer_choice_(painter), offscreen_(offscreen), devices_(list_devices()) {
  status_.devices = facts_of(devices_);
  status_.gl = current_gl_facts();
}

std::vector<Warning> Engine::start(const Settings& settings) {
  std::vector<Warning> warnings;
  for (;;) {
    DeviceFacts& device =
        status_.devices[choose_device(status_.devices, settings.device, status_.gl)];
    try {
      apply(settings);
      return warnings;
    } catch (const InputError&) {
      throw;
    } catch (const std::exception& error) {
      device.failed_to_start = true;
      const bool named = !settings.device.empty() || settings.interop != Interop::automatic;
      if (named || is_out_of_memory(error) ||
          std::ranges::all_of(status_.devices, &DeviceFacts::failed_to_start)) {
        for (const Warning& earlier : warnings) log_message(earlier.text);
        throw;
      }
      warnings.push_back({"device-failed", fmt::format("Passed over {}: {}", device.name,
                                                       one_line(describe(error), 300))});
    }
  }
}

void Engine::apply(const Settings& settings) {
  try {
    const ParticleState* before = run_ ? run_->simulation.state.get() : nullptr;
    run_ = prepare(settings);
    applied_ = settings;
    step_number_ = run_->simulation.state->step_number;
    if (run_->simulation.state.get() != before) status_.readings.clear();
  } catch (const std::exception&) {
    const bool made_way = run_ && !run_->simulation.state;
    if (made_way) run_ = prepare(applied_);
    throw;
  }
}

Engine::Run Engine::prepare(const Settings& settings) {
  const Device& device = devices_[choose_device(status_.devices, settings.device, status_.gl)];
  const uint64_t particles = resolve_particles(settings, device.facts);
  const Renderer renderer = renderer_choice_.choose(settings, particles);
  const ProgramSpec spec = plan_program(settings, device, renderer);
  require_room(particles, spec, device.facts);

  PathTrials& trials = trials_for(device);
  // A path that cannot work is refused before anything is built.
  if (run_ || settings.interop != Interop::automatic) trials.choose(settings.interop);

  const bool same_device = run_ && run_->simulation.context.device.index == device.index;

  // Trials take as long as a first build, so they run beside it.
  const auto when = same_device ? std::launch::deferred : std::launch::async;
  const std::shared_future<bool> shares =
      std::async(when, [&] { return trials.works(Interop::gl_sharing); });
  auto chosen_path = std::async(when, [&, shares] {
    shares.wait();
    return trials.choose(settings.interop);
  });
  Run next = same_device ? *run_ : Run{start_on(device, spec, shares)};

  Simulation& simulation = next.simulation;
  if (!simulation.program || simulation.program->spec != spec) {
    simulation.program = std::make_shared<ParticleProgram>(simulation.context, spec);
  }
  simulation.configure(settings);
  prepare_local_sizes(next, settings, particles);
  prepare_particles(next, particles);

  const Interop interop = chosen_path.get();
  if (!next.output || next.interop != interop ||
      next.output->sizes() != simulation.output_bytes()) {
    next.output = path_of(interop).share(simulation.context, simulation.output_bytes());
    if (run_) try_output(simulation, *next.output);
  }
  next.interop = interop;
  next.renderer = renderer;
  return next;
}

void Engine::prepare_particles(Run& next, uint64_t particles) {
  Simulation& simulation = next.simulation;
  const ProgramSpec& spec = simulation.program->spec;
  const Simulation* old = run_ && run_->simulation.state ? &run_->simulation : nullptr;
  const bool same_particles =
      old != nullptr && old->state->count == particles && simulation.starts_like(*old);
  if (same_particles && simulation.state == old->state &&
      old->program->spec.layout == spec.layout) {
    if (simulation.local_size != old->local_size || simulation.helper_sizes != old->helper_sizes ||
        simulation.program != old->program)
      simulation.try_local_size();
    if (spec.users_file != old->program->spec.users_file) faults_.clear();
    return;
  }

  const bool both_fit = old == nullptr || simulation.state != old->state ||
                        bytes_in_use(*old) + particles * bytes_per_particle(spec) <=
                            usable_bytes(simulation.context.device.facts);
  if (!both_fit) {
    for (Run* run : {&*run_, &next}) {
      run->simulation.state.reset();
      run->output.reset();
    }
  }
  simulation.allocate(particles);
  simulation.state->step_number = applied_.scene == spec.scene->name ? step_number_ : 0;
  simulation.try_local_size();
  if (same_particles && both_fit && particles <= most_carried_particles) {
    carry_particles(*old, simulation);
    faults_.clear();
  } else {
    populate(simulation);
    if (run_) simulation.context.queue.finish();  // a failure must come while it can be undone
  }
}

// Where there is no sweep of a new program, the old one's winners stay, so that the graph shows
// the effect of the edit alone.
void Engine::prepare_local_sizes(Run& next, const Settings& settings, uint64_t particles) const {
  Simulation& simulation = next.simulation;
  const bool same_count =
      simulation.state && simulation.state->count == particles && applied_.scene == settings.scene;
  if (same_count && simulation.program == run_->simulation.program) {
    choose_local_sizes(simulation, settings, next.tuned);
    return;
  }
  TunedSizes cached =
      SizeCache(simulation.context.device.facts, simulation.program->spec, particles).load();
  if (!cached.empty() || !same_count) next.tuned = std::move(cached);
  try {
    choose_local_sizes(simulation, {}, next.tuned);
    simulation.try_local_size();
  } catch (const InputError&) {
    next.tuned.clear();
  }
  choose_local_sizes(simulation, settings, next.tuned);
}

void Engine::populate(const Simulation& simulation) {
  faults_.clear();
  if (simulation.populate()) return;
  faults_.push_back(
      {"slow-start",
       "Your kernel is too slow to set the particles going, so the scene's own kernel did."});
}

PathTrials& Engine::trials_for(const Device& device) {
  return trials_.try_emplace(device.index, device, offscreen_).first->second;
}

std::vector<Warning> Engine::forgive_interop(Settings& settings) {
  const Device& device = devices_[choose_device(status_.devices, settings.device, status_.gl)];
  if (settings.interop == Interop::automatic || trials_for(device).works(settings.interop))
    return {};
  return {
      {"saved-interop", fmt::format("The saved interop path {} does not work here; using auto.",
                                    name_of(std::exchange(settings.interop, Interop::automatic)))}};
}

void Engine::run_frame(const StepInput& input, FrameClock& clock) {
  Simulation& simulation = run_->simulation;
  SharedBuffers& output = *run_->output;
  clock.lap(Timing::other);
  output.acquire();
  clock.lap(Timing::acquire);
  const double enqueued_ms = clock.now_ms();
  const std::vector<Launch> launches = enqueue_into(output, simulation, input);
  output.enqueue_release();
  launches.back().event.wait();
  clock.lap(Timing::wait);
  output.finish_release();
  clock.lap(Timing::release);

  add_spans(clock, launches, enqueued_ms);
  step_number_ = simulation.state->step_number;
  if (simulation.program->spec.build == Build::debug)
    collect_faults();  // so that it can name the step
}

void Engine::restart() {
  step_number_ = run_->simulation.state->step_number = 0;
  run_->simulation.take_faults();
  status_.readings.clear();
  populate(run_->simulation);
  run_->simulation.context.queue.finish();
}

void Engine::take_readings() {
  status_.readings = run_->simulation.dynamics().readings(run_->simulation);
}

void Engine::collect_faults() {
  for (Warning& fault : run_->simulation.take_faults()) {
    if (std::ranges::count(faults_, fault.id, &Warning::id) == 0)
      faults_.push_back(std::move(fault));
  }
}

void Engine::refresh_status(bool moving) {
  const Simulation& simulation = run_->simulation;
  const ProgramSpec& spec = simulation.program->spec;
  const Device& device = simulation.context.device;
  status_.device_index = device.index;
  status_.devices[device.index].clock_is_wrong = device.facts.clock_is_wrong;
  status_.paths = trials_for(device).statuses();
  status_.resolved = {simulation.state->count,
                      simulation.local_size,
                      spec.items_per_work_item,
                      spec.layout,
                      spec.build,
                      run_->interop,
                      run_->renderer};
  status_.most_particles = most_particles(applied_, device.facts);
  status_.device_bytes = bytes_in_use(simulation) + simulation.picture.pixels() * pixel_bytes;
  status_.build = simulation.program->built.facts;
  status_.limits = simulation.context.limits_of(simulation.program->tuned_kernels.front());
  status_.kernels = simulation.work(moving);
  status_.noun = spec.scene->noun;
  status_.has_wells = spec.scene->has_wells;
  status_.pace = simulation.dynamics().pace(simulation);
  status_.parameters = spec.scene->parameters;
  status_.parameter_values = simulation.parameters;

  if (spec.layout == StateLayout::compact) collect_faults();
  status_.warnings = setup_warnings(status_, current_host());
  append(status_.warnings, faults_);
}

}  // namespace embers
