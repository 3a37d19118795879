#include "kernel/sweep/study.hpp"

#include "measure/device/context.hpp"
#include "measure/verdict/examination.hpp"
#include "measure/verdict/warnings.hpp"

namespace embers {

void Study::warn(Warning warning) {
  if (std::ranges::count(warnings, warning.text, &Warning::text) == 0)
    warnings.push_back(std::move(warning));
}

void Study::take_reference(const JobLaunch& launch) {
  reference = equality.take_reference(launch);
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

Loss Study::difference_loss(const JobLaunch& launch, std::string_view difference) const {
  if (launch.is_like(reference_launch))
    return {
        Failure::varies,
        fmt::format(
            "its output varies from run to run: {}. Look for a race, such as a missing barrier.",
            difference)};
  const Candidate standard{reference_launch.size, {}, false, reference_launch.defines};
  const std::string other =
      !standard.defines.empty()
          ? standard.name()
          : (standard.size.by_driver() ? "the driver's choice" : "local size " + standard.name());
  return {Failure::differs,
          fmt::format("its output differs from that of {}: {}.", other, difference)};
}

Case Study::checked_case(JobLaunch launch, WorkerLink* where) {
  // Unless the user has set one, a limit far past the reference's time saves waiting for each hang.
  const Job& job = worker.version(0);
  if (job.time_limit.empty())
    launch.limit_s = std::clamp(reference.ms / 5, 2.0, job.time_limit_s());
  return {launch.size.name(),
          [this, &link = where != nullptr ? *where : worker, launch, first = true]() mutable {
            if (!std::exchange(first, false)) return link.run(launch);
            try {
              return equality.screen(launch, link);
            } catch (const Loss& loss) {
              if (loss.failure != Failure::differs) throw;
              throw difference_loss(launch, loss.what());
            }
          }};
}

void Study::crown(size_t version, KernelSweep& sweep) {
  if (sweep.winner) monitor.begin_stage("Checking the best one's output on other inputs");
  for (; sweep.winner; sweep.rank()) {
    Candidate& best = sweep.candidates[*sweep.winner];
    const JobLaunch launch{version, best.size, best.defines};
    const Equality found = equality.compare(launch);
    if (found.is_same()) {
      if (!launch.is_like(reference_launch)) sweep.check = found.text;
      return;
    }
    if (found.differs() || found.blame == Equality::Blame::candidate) {
      best.result = found.differs() ? difference_loss(launch, found.text).result()
                                    : Result{"", CaseStatus::failed, found.text + "."};
    } else if (found.blame == Equality::Blame::reference) {
      sweep.doubt_all(found.text + ".");
    } else {
      std::tie(best.is_doubted, best.result.reason) = std::pair(true, found.text + ".");
    }
  }
}

Case Study::plain_case(const JobLaunch& launch) {
  return {launch.size.name(), [this, launch] { return worker.run(launch); }};
}

Resources Study::resources(const JobLaunch& launch) {
  const Message told = worker.ask("resources", launch);
  RegisterUse use;
  if (told.contains("registers")) use.registers = told["registers"].get<uint64_t>();
  if (told.contains("spill_bytes")) use.spill_bytes = told["spill_bytes"].get<uint64_t>();
  const Range global = worker.version(launch.version).global_size(launch.defines);
  uint64_t groups = 1;
  for (size_t d = 0; d < 3 && !launch.size.by_driver(); ++d)
    groups *= divide_up(global.sides().at(d), launch.size.range().sides().at(d));
  return resources_on(device.facts, use, told["local_bytes"], told["lanes"],
                      launch.size.by_driver() ? driver_local_size : launch.size.total(), groups);
}

void Study::explain_sizes(KernelSweep& sweep, const Defines& defines) {
  embers::explain_sizes(
      sweep,
      [&](LocalSize size) {
        const JobLaunch empty{.size = size, .defines = defines, .empty = true};
        return EmptiedLaunch{resources(empty), plain_case(empty)};
      },
      monitor);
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
    forms.push_back({&Evidence::rival, changed([&](JobLaunch& other) { other.size = rival; })});
  Evidence evidence{facts.entry, launch.size, facts.preferred_multiple, work};
  evidence.rival_size = rival;
  evidence.resources = monitor.make_aside([&] { return resources(launch); });
  // One run of a long kernel says enough, unless it has a rival.
  if (reference.ms > long_launch_ms && launch.is_like(reference_launch) && forms.size() == 2) {
    forms.erase(forms.begin());
    evidence.whole = summarise({reference.ms});
  }
  race_forms(forms, evidence, monitor);
  return evidence;
}

bool most_differ(const KernelSweep& sweep) {
  const auto differing = std::ranges::count_if(sweep.candidates, [](const Candidate& candidate) {
    return candidate.result.failure == Failure::differs;
  });
  return differing > std::ranges::count_if(sweep.candidates, [](const Candidate& candidate) {
           return candidate.result.timed();
         });
}

}  // namespace embers
