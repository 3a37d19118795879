#include <future>
#include <numeric>

#include "base/text.hpp"
#include "kernel/job/tuning_space.hpp"
#include "kernel/sweep/study.hpp"
#include "measure/search.hpp"

namespace embers {
namespace {

constexpr size_t most_without_search = 64;
constexpr size_t most_workers = 12;
constexpr size_t most_finalists = 8;
constexpr double hopeless = 1.5;  // times the best so far

// A compiler's log is too long for a row of a table.
std::string build_reason(std::string_view text) {
  const auto lines = split(text, '\n');
  const auto first = std::ranges::find_if(
      lines, [](std::string_view line) { return contains_any_case(line, "error"); });
  return first == lines.end() ? one_line(lines.front(), 300)
                              : "it does not build: " + one_line(*first, 300);
}

class Tuning {
 public:
  Tuning(Study& study, KernelSweep& sweep)
      : study_(study), job_(study.worker.version(0)), space_(job_), sweep_(sweep) {}

  void run() {
    choose_reference();
    if (!has_reference_) return;
    sweep_.candidates.clear();
    search();
    pool_.clear();
    if (sweep_.winner) {
      // The local sizes of the others were only sampled.
      const Defines best = sweep_.best()->defines;
      if (job_.local.empty()) time_batch(admit(best, study_.worker, true));
      race_finalists();
    }
    if (job_.expected.empty() && most_differ(sweep_)) sweep_.withhold_winner();
    study_.crown(0, sweep_);
  }

 private:
  struct Entrant {
    Candidate candidate;
    Case subject;  // empty if it has lost already
  };

  std::vector<LocalSize> sizes_of(const Defines& defines, const KernelFacts& facts,
                                  bool all) const {
    if (const auto own = own_size(job_, defines, facts)) return {*own};
    std::vector<LocalSize> sizes = sizes_to_sweep(job_, defines, facts, study_.device.facts, false);
    if (!all && !study_.effort.exhaustive) return usual_sizes(sizes);
    const size_t fewest =
        std::min<size_t>(facts.preferred_multiple, usual_sizes(sizes).front().total());
    std::erase_if(sizes, [&](LocalSize size) { return size.by_driver() || size.total() < fewest; });
    return sizes;
  }

  // For the row of a combination that cannot be launched.
  LocalSize asked_size(const Defines& defines) const try {
    return job_.local_size(defines).value_or(LocalSize());
  } catch (const InputError&) {
    return {};
  }

  void choose_reference() {
    study_.monitor.begin_stage("Running a first combination");
    size_t timeouts = 0;
    for (const Defines& defines : space_.first_tries()) {
      JobLaunch launch{.defines = defines};
      bool is_built = false;
      try {
        facts_ = study_.worker.describe(launch);
        launch.size = sizes_of(defines, facts_, false).front();
        if (const auto error = study_.memory_check.find(launch, job_, facts_, 10))
          throw Loss(Failure::memory_error, error->text + error->advice);
        is_built = true;
        study_.take_reference(launch);
        study_.checked_case(launch).run();  // before several threads do
        has_reference_ = true;
        return;
      } catch (const Loss& loss) {
        sweep_.candidates.push_back({launch.size, loss.result(), false, defines});
        if (loss.failure == Failure::timeout && ++timeouts == 3) break;
      } catch (const InputError& error) {
        if (is_built) throw;  // no other combination would mend it
        sweep_.candidates.push_back(
            {launch.size, {"", CaseStatus::skipped, build_reason(error.what())}, false, defines});
      }
    }
    sweep_.untried = space_.points.size() - sweep_.candidates.size();
  }

  // Builds and checks a combination. Several run at once, each with its own worker: a driver
  // compiles one thing at a time in each process.
  std::vector<Entrant> admit(const Defines& defines, WorkerLink& link, bool all_sizes) {
    std::vector<Entrant> entrants;
    const auto attempt = [&](LocalSize size, const auto& work) {
      try {
        work();
      } catch (const NotTimed& loss) {
        entrants.push_back({{size, loss.result(), false, defines}});
      } catch (const InputError& error) {
        entrants.push_back(
            {{size, {"", CaseStatus::skipped, build_reason(error.what())}, false, defines}});
      }
    };
    std::vector<LocalSize> sizes;
    attempt(asked_size(defines),
            [&] { sizes = sizes_of(defines, link.describe({.defines = defines}), all_sizes); });
    for (const LocalSize size : sizes) {
      const auto same = [&](const Candidate& other) {
        return other.size == size && other.defines == defines;
      };
      if (all_sizes && std::ranges::any_of(sweep_.candidates, same)) continue;
      attempt(size, [&] {
        const Case subject = study_.checked_case({0, size, defines}, &link);
        subject.run();
        entrants.push_back({{size, {}, false, defines}, subject});
      });
    }
    return entrants;
  }

  // One at a time, while nothing compiles. The hopeless get a single sample.
  void time_batch(std::vector<Entrant> entrants) {
    const bool exhaustive = study_.effort.exhaustive;
    for (Entrant& entrant : entrants) {
      Result& result = entrant.candidate.result;
      const auto sample = [&](double ms, size_t fewest) {
        Monitor quiet;
        result = race({&entrant.subject, 1},
                      {.warm_up_ms = 0, .sampling_ms = ms, .min_samples = fewest}, quiet)
                     .front();
      };
      if (entrant.subject.run) sample(exhaustive ? 100 : 0, exhaustive ? 5 : 1);
      if (result.timed() && !exhaustive && result.ms.median < hopeless * fastest_ms_)
        sample(study_.on_cpu() ? 50 : 5, 5);
      if (result.timed()) fastest_ms_ = std::min(fastest_ms_, result.ms.median);
      sweep_.candidates.push_back(entrant.candidate);
    }
    sweep_.rank();
  }

  size_t worker_count() const {
    constexpr uint64_t context_bytes = 512 * mebi;
    const uint64_t fitting =
        study_.device.facts.memory_bytes / 2 / (3 * facts_.memory_bytes + context_bytes);
    return std::clamp<size_t>(
        std::min<uint64_t>({fitting, std::thread::hardware_concurrency(), space_.points.size()}), 1,
        most_workers);
  }

  void search() {
    const size_t total = space_.points.size();
    const size_t workers = worker_count();
    study_.prober.rest();
    while (pool_.size() + 1 < workers) pool_.push_back(study_.worker.sibling());
    std::optional<Search> guide;
    if (total > most_without_search && !study_.effort.exhaustive) guide.emplace(space_.points);
    study_.monitor.begin_stage(
        fmt::format("{} {} combinations", guide ? "Searching" : "Trying", total));
    for (sweep_.untried = total;;) {
      std::vector<size_t> batch(std::min(workers, sweep_.untried));
      std::iota(batch.begin(), batch.end(), total - sweep_.untried);
      if (guide) batch = guide->next(workers);
      if (batch.empty()) return;
      std::vector<std::future<std::vector<Entrant>>> admitted;
      for (size_t i = 0; i < batch.size(); ++i) {
        admitted.push_back(std::async(std::launch::async, [&, i] {
          return admit(space_.defines(space_.points[batch[i]]),
                       i == 0 ? study_.worker : pool_[i - 1], false);
        }));
      }
      for (const auto& entrants : admitted) entrants.wait();
      for (size_t i = 0; i < batch.size(); ++i) {
        const size_t first = sweep_.candidates.size();
        time_batch(admitted[i].get());
        std::optional<double> ms;
        for (const Candidate& candidate : std::span(sweep_.candidates).subspan(first)) {
          if (candidate.result.timed())
            ms = std::min(ms.value_or(HUGE_VAL), candidate.result.ms.median);
        }
        if (guide) guide->record(batch[i], ms);
        --sweep_.untried;
      }
      study_.monitor.progress(guide ? guide->progress()
                                    : 1 - static_cast<double>(sweep_.untried) /
                                              static_cast<double>(total));
    }
  }

  // Times from different minutes cannot settle a close call, so the best meet in one race.
  void race_finalists() {
    study_.monitor.begin_stage("Racing the best");
    for (size_t races = 1; sweep_.winner; ++races) {
      std::vector<Candidate*> finalists;
      for (Candidate& candidate : sweep_.candidates) {
        if (candidate.result.timed() &&
            candidate.result.ms.median < hopeless * sweep_.best()->result.ms.median)
          finalists.push_back(&candidate);
      }
      std::ranges::sort(finalists, {},
                        [](const Candidate* candidate) { return candidate->result.ms.median; });
      finalists.resize(std::min(finalists.size(), most_finalists));
      std::vector<Case> cases(finalists.size());
      std::ranges::transform(finalists, cases.begin(), [&](const Candidate* candidate) {
        return study_.plain_case({0, candidate->size, candidate->defines});
      });
      const std::vector<Result> results =
          race(cases, SweepEffort{study_.effort.seconds}.budget(study_.on_cpu() ? 2 : 0.4),
               study_.monitor);
      for (size_t i = 0; i < finalists.size(); ++i) finalists[i]->result = results[i];
      sweep_.rank();
      if (races == 3 || std::ranges::count(finalists, sweep_.best()) > 0) return;
    }
  }

  Study& study_;
  Job job_;
  TuningSpace space_;
  KernelSweep& sweep_;
  KernelFacts facts_;
  bool has_reference_ = false;
  std::vector<WorkerLink> pool_;
  double fastest_ms_ = HUGE_VAL;
};

}  // namespace

KernelFacts describe_any(Study& study, const Job::List& outputs) {
  const Job& job = study.worker.version(0);
  std::exception_ptr first;
  for (const Defines& defines : TuningSpace(job).first_tries()) {
    try {
      KernelFacts facts = study.worker.describe({.defines = defines}, outputs);
      own_size(job, defines, facts);
      return facts;
    } catch (const InputError&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

void tune(Study& study, KernelSweep& sweep) try {
  Tuning(study, sweep).run();
} catch (const Cancelled&) {
  sweep.doubt_all(interrupted_reason);
  throw;
}

}  // namespace embers
