#include "jobs/studies/study.hpp"

#include "diagnose/warnings.hpp"
#include "experiments/examination.hpp"

namespace embers {

void Study::warn(Warning warning) {
  if (std::ranges::count(warnings, warning.text, &Warning::text) == 0)
    warnings.push_back(std::move(warning));
}

void Study::take_reference(const JobLaunch& launch) {
  reference = worker.take_reference(launch);
  reference_launch = launch;
  const std::string kernel = launch.version == 0 ? "the kernel" : "the old version";
  if (!reference.variation.empty()) {
    warn({"output-varies",
          fmt::format("Two runs of {} at one local size differ ({}), so that output was not "
                      "compared. Look for a race, or an input that is too short.",
                      kernel, reference.variation)});
  }
  if (!reference.changes_memory) {
    warn({"no-output",
          fmt::format("With these arguments {} changes no buffer or image, so its time may be that "
                      "of no work. Check the counts, and inputs that are all zero.",
                      kernel)});
  }
  if (!reference.printed.empty()) warn(printing_warning(reference.printed));
}

Case Study::checked_case(JobLaunch launch, WorkerLink* where) {
  // Unless the user has set one, a limit far past the reference's time saves waiting for each hang.
  const Job& job = worker.version(0);
  if (job.time_limit.empty())
    launch.limit_s = std::clamp(reference.ms / 5, 2.0, job.time_limit_s());
  const Candidate standard{reference_launch.size, {}, false, reference_launch.defines};
  const std::string other =
      !standard.defines.empty()
          ? standard.name()
          : (standard.size.by_driver() ? "the driver's choice" : "local size " + standard.name());
  const bool is_reference = launch.version == reference_launch.version &&
                            launch.size == reference_launch.size &&
                            launch.defines == reference_launch.defines;
  return {launch.size.name(), [&link = where != nullptr ? *where : worker, launch, other,
                               is_reference, first = true]() mutable {
            if (!std::exchange(first, false)) return link.run(launch);
            try {
              return link.check(launch);
            } catch (const Loss& loss) {
              if (loss.cause != Loss::Cause::differs) throw;
              if (is_reference)
                throw Loss(loss.cause,
                           fmt::format("{}: {}. Look for a race, such as a missing barrier.",
                                       varies_reason, loss.what()));
              throw Loss(loss.cause,
                         fmt::format("{} that of {}: {}.", differs_reason, other, loss.what()));
            }
          }};
}

Case Study::plain_case(const JobLaunch& launch) {
  return {launch.size.name(), [this, launch] { return worker.run(launch); }};
}

Evidence Study::examine(const JobLaunch& launch, LocalSize rival, const KernelFacts& facts,
                        const Work& work, bool with_debug) {
  monitor.begin_stage(with_debug ? "Timing the other build, and an empty kernel"
                                 : "Timing it beside an empty kernel");
  const auto changed = [&](auto change) {
    JobLaunch other = launch;
    change(other);
    return plain_case(other);
  };
  Job twin = worker.version(0);
  const bool debug =
      std::exchange(twin.build, twin.build == Build::debug ? Build::release : Build::debug) ==
      Build::debug;
  std::vector<Form> forms{
      {&Evidence::whole, plain_case(launch)},
      {&Evidence::empty, changed([](JobLaunch& other) { other.empty = true; })}};
  if (debug || (with_debug && launch.defines.empty())) {
    forms.push_back({debug ? &Evidence::release : &Evidence::debug, changed([&](JobLaunch& other) {
                       other.version = worker.add_version(twin);
                       if (!debug)
                         other.limit_s =
                             std::min(2.0, twin.time_limit_s());  // nobody waits for this figure
                     })});
  }
  if (rival != launch.size)
    forms.push_back(
        {&Evidence::rival, changed([&](JobLaunch& other) { other.size = rival; }), rival});
  Evidence evidence{facts.entry, launch.size, facts.preferred_multiple, work};
  race_forms(forms, evidence, monitor);
  return evidence;
}

bool most_differ(const KernelSweep& sweep) {
  const auto differing = std::ranges::count_if(sweep.candidates, [](const Candidate& candidate) {
    return candidate.result.reason.starts_with(differs_reason);
  });
  return differing > std::ranges::count_if(sweep.candidates, [](const Candidate& candidate) {
           return candidate.result.timed();
         });
}

}  // namespace embers
