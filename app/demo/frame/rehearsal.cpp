#include "demo/frame/rehearsal.hpp"

namespace embers {

Case Rehearsal::frame_with(const Settings& settings, Monitor& monitor) {
  const Stage& live = engine_.stage();
  if (!copy_) {
    take_room(live.simulation->count * bytes_per_particle(live.simulation->spec));
    copy_ = live.simulation->private_copy();
    copy_->allocate();
    copy_->state->copy_from(*live.simulation->state);
  }
  Stage& stage = stages_.emplace_back();
  stage.interop = settings.interop == Interop::automatic ? live.interop : settings.interop;
  stage.renderer = settings.renderer == Renderer::automatic ? live.renderer : settings.renderer;
  const auto run = [this, &stage, &monitor, settings, trials = engine_.trials(),
                    tuned = engine_.tuned()] {
    if (!stage.output) set_up(stage, settings, trials, tuned, monitor);
    double ms = 0;
    monitor.on_owners_thread([&] { ms = time_frame(stage); });
    return ms;
  };
  // Another layout may not hold these particles.
  return {"a frame", run, [this, &stage] {
            return stage.simulation->state == copy_->state ||
                   stage.simulation->take_faults().empty();
          }};
}

void Rehearsal::take_room(uint64_t bytes) {
  if (bytes > room_bytes_)
    throw NotTimed(CaseStatus::skipped, "the device has no room for a copy of the particles.");
  room_bytes_ -= bytes;
}

void Rehearsal::set_up(Stage& stage, const Settings& settings, PathTrials trials,
                       const TunedSizes& tuned, Monitor& monitor) try {
  const ClContext& context = copy_->context;
  trials.choose(stage.interop);
  stage.simulation =
      assemble(context, plan_program(copy_->scene(), settings, context.device, stage.renderer),
               settings, copy_.get(), tuned);
  Simulation& simulation = *stage.simulation;
  if (!simulation.state) {
    take_room(simulation.count * stored_bytes(simulation.spec));
    simulation.fill(copy_.get());
  }
  for (const size_t bytes : simulation.output_bytes()) take_room(bytes);
  // A driver may compile at the first launch, and the window must not wait for that.
  simulation.run(input_, simulation.plain_outputs()).back().event.wait();
  monitor.on_owners_thread([&] {
    stage.output =
        std::make_shared<SharedBuffers>(context, stage.interop, simulation.output_bytes());
  });
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  throw NotTimed(CaseStatus::skipped, describe(error));
}

double Rehearsal::time_frame(const Stage& stage) {
  Simulation& simulation = *stage.simulation;
  // Stages that share the particles must agree on whose turn it is to be born.
  if (simulation.state == copy_->state) simulation.step_number = copy_->step_number++;
  const bool draws_alike = stage.renderer == engine_.stage().renderer;
  if (!draws_alike && !other_painter_) other_painter_.emplace();
  Painter& painter = draws_alike ? engine_.painter() : *other_painter_;
  FrameClock clock;
  run_frame(stage, input_, painter, canvas_, clock, engine_.window());
  glFinish();
  return clock.now_ms();
}

}  // namespace embers
