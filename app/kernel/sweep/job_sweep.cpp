#include "kernel/sweep/job_sweep.hpp"

#include <fmt/ranges.h>

#include "base/log.hpp"
#include "kernel/counting/counting.hpp"
#include "kernel/job/job_file.hpp"
#include "measure/device/ceilings.hpp"

namespace embers {
namespace {

std::optional<Job> old_version_of(const JobRequest& request, WorkerLink& worker) {
  const auto& against = request.against;
  if (!against.kernel && against.entry.empty()) {
    if (!(against.global + against.local).empty())
      throw InputError("give the old version too, with --against OLD.cl.");
    return std::nullopt;
  }
  Job old = *request.job;
  if (!old.tuned.empty())
    throw InputError(
        "--against races two fixed versions. Tune first, then give the best values with -D.");
  const std::string entry = worker.ask("entry", {});
  if (against.kernel) old.kernel = against.kernel;
  old.entry = !against.entry.empty() ? against.entry : (old.kernel->mentions(entry) ? entry : "");
  if (!against.global.empty()) old.global = against.global;
  if (!(against.global + against.local).empty()) old.local = against.local;
  check_job(old);
  return old;
}

void describe_launch(const Job& job, const std::string& entry, SweepOutcome& outcome) {
  const std::string global =
      job.tuned.empty()
          ? LocalSize{job.global_size().width, job.global_size().height, job.global_size().depth}
                .name()
          : job.global;
  outcome.subject = fmt::format("{} in {}, global size {}, {} build", entry, job.kernel->name(),
                                global, name_of(job.build));
  outcome.details["launch"] = {{"global", global},
                               {"arguments", job.arguments},
                               {"build", name_of(job.build)},
                               {"build_options", job.build_options},
                               {"defines", job.defines},
                               {"offset", job.offset},
                               {"pad", job.pads()}};
}

void describe_checks(const Study& study, SweepOutcome& outcome) {
  const MemoryCheck& check = study.memory_check;
  outcome.details["outputs"] =
      study.reference_launch.version == 0 ? Json(study.reference.fingerprints) : Json();
  outcome.details["memory_check"] =
      !check.obstacle.empty()
          ? "none"
          : (check.was_cut_short || !check.unchecked.empty() ? "partial" : "whole");
  append(outcome.warnings, study.warnings);
  if (check.obstacle.empty() && check.was_cut_short)
    outcome.warnings.push_back(
        {"memory-partly-checked",
         "The kernel's loops are long, so only their first turns were checked for accesses out of "
         "range. Give it less work to check the rest."});
  append(outcome.warnings, unchecked_warnings(check.unchecked));
  if (check.obstacle.empty()) return;
  outcome.warnings.push_back(
      {"memory-unchecked",
       fmt::format("Only writes just past a buffer's end were looked for. Other accesses out of "
                   "range, and all in local and private arrays, went unchecked: {}",
                   check.obstacle)});
}

Census count_and_warn(Study& study, const JobLaunch& launch, const KernelFacts& facts) {
  if (!study.memory_check.obstacle.empty()) return {};
  study.monitor.begin_stage("Counting what it does");
  Census census = take_census(study, launch, facts);
  for (const KernelError& error : census.errors)
    study.warn({error.id, fmt::format("{}: {}", error.place.name(), error.text)});
  return census;
}

void run_studies(const JobRequest& request, Study& study, SweepOutcome& outcome) {
  const Job& job = *request.job;
  study.monitor.begin_stage("Building " + job.kernel->name());
  Job::List named = job.expected;
  named.insert(named.end(), request.saved_outputs.begin(), request.saved_outputs.end());
  // It comes first, as some of the arguments may be for it alone.
  const std::optional<Job> old = old_version_of(request, study.worker);
  const size_t old_version = old ? study.worker.add_version(*old) : 0;
  const KernelFacts facts = describe_any(study, named);
  require_live_macros(study, facts.entry);
  outcome.device.clock_scale = facts.clock_scale;
  append(outcome.warnings, facts.warnings);
  describe_launch(job, facts.entry, outcome);
  const KernelFacts old_facts = old ? study.worker.describe({old_version}) : facts;
  Job own = job;
  if (facts.arguments.size() < job.arguments.size()) own.arguments = facts.arguments;
  save_job_if_asked(own, request.saved_job);

  if (old) {
    outcome.against = {.old_file = old->kernel->name(),
                       .output = {.text = "the race did not get that far"}};
    sweep_sizes(study, old_version, old_facts, outcome.against->old_sweep);
  }
  const JobLaunch old_launch = study.reference_launch;
  KernelSweep& sweep =
      outcome.measured.sweeps.emplace_back(KernelSweep{facts.entry, facts.preferred_multiple});
  if (job.tuned.empty()) sweep_sizes(study, 0, facts, sweep);
  if (!job.tuned.empty()) tune(study, sweep);
  const Candidate* lead = sweep.lead();
  if (lead == nullptr) {
    if (job.tuned.empty() && !sweep.failures().empty() && !study.reference.fingerprints.is_null())
      count_and_warn(study,
                     {0, named_size(job, study.reference_launch.size, facts, study.device.facts)},
                     facts);
    return;
  }
  if (const Candidate* fastest = sweep.fastest(); fastest->is_doubted)
    study.warn(
        {"not-compared",
         fmt::format(
             "The fastest, {}, is not called the best, as its output could not be compared: {}",
             fastest->name(), fastest->result.reason)});

  const Candidate* asked =
      job.local.empty() ? nullptr
                        : sweep.find(own_size(job, lead->defines, facts).value_or(lead->size));
  const JobLaunch launch =
      !sweep.winner ? study.reference_launch
                    : JobLaunch{0, (asked != nullptr && !sweep.is_tuned() ? asked : lead)->size,
                                lead->defines};
  if (!request.saved_outputs.empty())
    study.worker.ask("save", launch, {{"files", request.saved_outputs}});
  if (outcome.against && outcome.against->old_sweep.fastest() != nullptr)
    race_versions(study, old_launch, sweep, *outcome.against);
  study.explain_sizes(sweep, lead->defines);
  const Census census = count_and_warn(
      study, {0, launch.size.by_driver() ? lead->size : launch.size, launch.defines}, facts);
  Evidence evidence =
      study.examine(launch, sweep.winner ? lead->size : launch.size, facts,
                    work_of(study, census, job.global_size(launch.defines), facts), true);
  weigh_rival(evidence, lead->resources, outcome.measured.sweeps);
  study.worker.stop();
  study.prober.rest();
  if (!outcome.measured.ceilings)
    outcome.measured.ceilings = measure_ceilings(ClContext(study.device), study.monitor);
  outcome.measured.evidence = {evidence};
}

void require_sound_sweep(const Job& job, const KernelSweep& sweep) {
  const auto failed = sweep.failures();
  const bool names_size = job.tuned.empty() && job.local_size();
  const auto differs = [](const Candidate* candidate) {
    return candidate->result.failure == Failure::differs;
  };
  for (const Candidate* candidate : failed) {
    if (candidate->result.failure == Failure::varies)
      throw Error("{} was not timed soundly: {}", sweep.kernel, candidate->result.reason);
  }
  // Someone who names the right size or the right output expects others to be wrong.
  if (!failed.empty() && !names_size && job.expected.empty() &&
      (sweep.fastest() != nullptr || std::ranges::any_of(failed, differs))) {
    const char* advice =
        sweep.is_tuned()
            ? "Leave those out with --restrict."
            : "If it is written for one size, name that with --local-size or reqd_work_group_size.";
    throw Error("{} fails at {} of its {}, which were not timed. At {}, {} {}{}", sweep.kernel,
                failed.size(), sweep.is_tuned() ? "combinations" : "local sizes",
                failed.front()->name(), failed.front()->result.reason, advice,
                std::ranges::any_of(failed, differs)
                    ? " If that is the right output, give it with --expect. If a buffer is meant "
                      "to depend on the size, give it as scratch: in place "
                      "of buffer:."
                    : "");
  }
  require_winner(sweep);
  if (!names_size) return;
  const LocalSize size = job.local_size().value_or(LocalSize{});
  const auto asked = std::ranges::find(sweep.candidates, size, &Candidate::size);
  if (asked != sweep.candidates.end() && !asked->result.timed() &&
      !(size.by_driver() && failed.empty()))
    throw Error("{} was not timed at --local-size {}: {}", sweep.kernel, size.name(),
                asked->result.reason);
}

}  // namespace

void save_job_if_asked(const Job& job, const std::filesystem::path& path) {
  if (path.empty()) return;
  if (const auto files = save_job(job, path); !files.empty())
    log_message(fmt::format("{} needs these files, at these paths from its folder: {}",
                            path.string(), fmt::join(files, ", ")));
}

void sweep_job(const JobRequest& request, const Device& device, SweepOutcome& outcome,
               Monitor& monitor) {
  outcome.subject = request.job->kernel->name();
  Study study(device, *request.job, request.effort, monitor);
  try {
    run_studies(request, study, outcome);
  } catch (const Cancelled&) {
    describe_checks(study, outcome);
    throw;
  }
  describe_checks(study, outcome);
}

void require_sound_job(const Job& job, const SweepOutcome& outcome) {
  const auto& against = outcome.against;
  if (against && against->output.differs())
    throw Error("the output differs from that of {}: {}.", against->old_file, against->output.text);
  require_sound_sweep(job, outcome.measured.sweeps.front());
  if (!against) return;
  try {
    require_winner(against->old_sweep);
  } catch (const Error& error) {
    throw Error("in {}, {} If it is written for one size, give --against-local-size.",
                against->old_file, error.what());
  }
  if (!against->output.is_same())
    throw Error("the output was not compared with that of {}: {}.", against->old_file,
                against->output.text);
}

}  // namespace embers
