#include "demo/frame/engine.hpp"

#include <algorithm>
#include <future>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "demo/scenes/output_stage.hpp"
#include "demo/sharing/device_choice.hpp"

namespace embers {
namespace {

uint64_t bytes_in_use(const Simulation& simulation) {
  return simulation.count * bytes_per_particle(simulation.spec);
}

}  // namespace

Engine::Engine(Scenes scenes, Painter& painter, bool offscreen, Monitor& window,
               std::function<void()> make_room)
    : scenes_(scenes),
      painter_(painter),
      renderer_choice_(painter),
      offscreen_(offscreen),
      window_(window),
      make_room_(std::move(make_room)),
      devices_(window.make_aside(list_devices)) {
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

void Engine::recall_memory() const {
  if (!run_.simulation || !run_.simulation->lives_in_outputs()) return;
  const interop::Turn turn = run_.output->acquire();
  run_.simulation->take_back(run_.output->cl());
}

void Engine::take_readings() {
  status_.readings = run_.simulation->readings();
  if (run_.simulation->scene().is_job) collect_faults();
}

void Engine::apply(const Settings& settings, bool restart) {
  recall_memory();
  try {
    run_ = prepare(settings, restart);
    applied_ = settings;
    status_.refusals = refusals_of(*run_.simulation, applied_);
  } catch (const std::exception&) {
    const bool made_way = run_.simulation && !run_.simulation->state;
    if (made_way) run_ = prepare(applied_, false);
    throw;
  }
}

Engine::Run Engine::prepare(const Settings& settings, bool restart) {
  const Scene& scene = chosen_scene(scenes_, settings);
  const Device& device = devices_[choose_device(status_.devices, settings.device, status_.gl)];
  const uint64_t particles = resolve_particles(scene, settings, device.facts);
  const Renderer renderer = renderer_choice_.choose(scene, settings, particles);
  const ProgramSpec spec = plan_program(scene, settings, device, renderer);
  const Simulation* old = run_.simulation.get();
  const bool same_device = old != nullptr && old->context.device.index == device.index;

  PathTrials& trials = trials_for(device);
  // A path that cannot work is refused before anything is built.
  if (old != nullptr || settings.interop != Interop::automatic)
    window_.aside([&] { trials.choose(settings.interop); });
  // Trials take as long as a first build, so they run beside it.
  const auto when = same_device ? std::launch::deferred : std::launch::async;
  const std::shared_future<bool> shares =
      std::async(when, [&] { return trials.works(Interop::gl_sharing); });
  auto chosen_path = std::async(when, [&, shares] {
    shares.wait();
    return trials.choose(settings.interop);
  });

  Run next{{.output = same_device ? run_.output : nullptr, .renderer = renderer},
           winners_for(device, spec, particles)};
  const auto assemble_in = [&](const ClContext& context) {
    window_.begin_stage("Compiling the kernels");
    window_.aside([&] { next.simulation = assemble(context, spec, settings, old, next.tuned); });
  };
  const auto awaited = [&](auto& trial) {
    window_.begin_stage("Trying the ways to OpenGL");
    return window_.make_aside([&] { return trial.get(); });
  };
  // The context depends on the trial of gl-sharing. A CPU device compiles slowly and almost never
  // shares, so it builds meanwhile, and starts again in the rare case that it does.
  if (same_device) assemble_in(old->context);
  if (!same_device && (spec.on_cpu || !awaited(shares))) assemble_in(ClContext(device));
  if (!same_device && awaited(shares))
    assemble_in(ClContext(device, interop::sharing_properties()));

  if (restart || !next.simulation->state) {
    fill(next, restart);
  } else if (old != nullptr && spec.users_file == old->spec.users_file) {
    next.faults = run_.faults;
  }

  next.interop = awaited(chosen_path);
  const std::vector<size_t> sizes = next.simulation->output_bytes();
  if (!next.output || next.interop != run_.interop || next.output->sizes() != sizes) {
    next.output = std::make_shared<SharedBuffers>(next.simulation->context, next.interop, sizes);
    // Drivers allocate at first use, so this brings out a failure while it can still be undone.
    if (old != nullptr) run_undrawn(next, {.moving = false}, 1, window_);
  }
  return next;
}

// Where there is no sweep of a new program, the old one's winners stay, so that the graph shows
// the effect of the edit alone.
TunedSizes Engine::winners_for(const Device& device, const ProgramSpec& spec,
                               uint64_t particles) const {
  const Simulation* old = run_.simulation.get();
  const bool same_job = old != nullptr && old->context.device.index == device.index &&
                        old->spec.scene == spec.scene && old->count == particles;
  if (same_job && old->spec == spec) return run_.tuned;
  if (spec.job) return same_job ? run_.tuned : TunedSizes();  // none that has not been tried here
  const TunedSizes cached = SizeCache(device.facts, spec, particles).load();
  return same_job && cached.empty() ? run_.tuned : cached;
}

void Engine::fill(Run& next, bool restart) {
  Simulation& simulation = *next.simulation;
  Simulation* old = run_.simulation.get();
  simulation.state.reset();
  if (restart) simulation.step_number = 0;
  if (old != nullptr) make_room_();
  const Device& device = simulation.context.device;
  if (old != nullptr && old->context.device.index == device.index &&
      bytes_in_use(*old) + bytes_in_use(simulation) > usable_bytes(device.facts)) {
    old->state.reset();
    run_.output = next.output = nullptr;
  }
  status_.readings.clear();
  window_.begin_stage("Setting up the particles");
  const bool in_time = window_.make_aside([&] {
    const bool filled = simulation.fill(restart ? nullptr : old);
    if (old != nullptr)
      simulation.context.queue.finish();  // a failure must come while it can be undone
    return filled;
  });
  if (!in_time) {
    next.faults.push_back(
        {"slow-start",
         "Your kernel is too slow to set the particles going, so the scene's own kernel did."});
  }
}

PathTrials& Engine::trials_for(const Device& device) {
  return trials_.try_emplace(device.index, device, offscreen_).first->second;
}

std::vector<Warning> Engine::forgive_interop(Settings& settings) {
  const Device& device = devices_[choose_device(status_.devices, settings.device, status_.gl)];
  if (settings.interop == Interop::automatic ||
      window_.make_aside([&] { return trials_for(device).works(settings.interop); }))
    return {};
  return {
      {"saved-interop", fmt::format("The saved interop path {} does not work here; using auto.",
                                    name_of(std::exchange(settings.interop, Interop::automatic)))}};
}

void Engine::collect_faults() {
  for (Warning& fault : run_.simulation->take_faults()) {
    if (std::ranges::count(run_.faults, fault.id, &Warning::id) == 0)
      run_.faults.push_back(std::move(fault));
  }
}

void Engine::refresh_status(bool moving) {
  const Simulation& simulation = *run_.simulation;
  const ProgramSpec& spec = simulation.spec;
  const Device& device = simulation.context.device;
  status_.device_index = device.index;
  status_.devices[device.index].clock_scale = device.facts.clock_scale;
  status_.paths = trials_for(device).statuses();
  status_.resolved = {simulation.count,
                      simulation.local_sizes.front(),
                      spec.items_per_work_item,
                      spec.layout,
                      spec.build,
                      run_.interop,
                      run_.renderer};
  status_.most_particles = most_particles(*spec.scene, applied_, device.facts);
  status_.device_bytes = bytes_in_use(simulation) + simulation.canvas_bytes() +
                         simulation.picture.pixels() * sizeof(cl_uint);
  status_.build = simulation.launcher->program.facts;
  status_.limits =
      simulation.context.limits_of(simulation.kernel_object(spec.scene->kernels.front().name));
  status_.kernels = simulation.kernels(moving);
  status_.noun = spec.scene->noun;
  status_.has_wells = spec.scene->has_wells;
  status_.draws_solids = spec.scene->draws_solids;
  status_.is_job = spec.scene->is_job;
  status_.draws_picture = spec.scene->draws_picture;
  status_.effects = simulation.effects;
  status_.pace = simulation.pace();
  status_.scene = spec.scene->name;
  status_.kernel_file = spec.users_file;
  status_.parameters = spec.scene->parameters_with(spec.users_file.get());
  status_.parameter_values = simulation.parameters;

  if (spec.layout == StateLayout::compact) collect_faults();
  status_.warnings = run_.faults;
}

}  // namespace embers
