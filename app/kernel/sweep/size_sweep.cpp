#include "kernel/sweep/study.hpp"

namespace embers {
namespace {

class SizeSweep {
 public:
  SizeSweep(Study& study, size_t version, const KernelFacts& facts)
      : study_(study),
        version_(version),
        job_(study.worker.version(version)),
        facts_(facts),
        sizes_(study.effort.sizes.empty()
                   ? sizes_to_sweep(job_, {}, facts, study.device.facts, study.effort.exhaustive)
                   : study.effort.sizes),
        asked_(job_.local.empty() ? std::nullopt : own_size(job_, {}, facts)) {}

  void run(KernelSweep& sweep) {
    sweep = {facts_.entry, facts_.preferred_multiple};
    for (const LocalSize size : sizes_) sweep.candidates.push_back({size});
    try {
      check_memory();
      choose_reference();
      run_sweep({facts_.entry, facts_.preferred_multiple, sizes_,
                 [this](LocalSize size) { return case_for(size); },
                 study_.effort.budget(study_.on_cpu() ? 3 : 1)},
                study_.monitor, [&](const KernelSweep& so_far) { sweep = so_far; });
      if (!asked_ && job_.expected.empty() && most_differ(sweep)) sweep.withhold_winner();
      study_.crown(version_, sweep);
    } catch (const Cancelled&) {
      keep_first_runs(sweep);
      throw;
    }
    if (sizes_.size() > 1 &&
        sweep.candidates.back().size.total() <
            std::min<uint64_t>(facts_.preferred_multiple, job_.global_size().total()))
      study_.warn({"local-size",
                   "No sensible local size divides --global. Guard the range in the kernel, and "
                   "add --pad."});
  }

 private:
  void lose(LocalSize size, const Loss& loss) { losses_.emplace(size.name(), loss); }
  bool is_lost(LocalSize size) const { return losses_.contains(size.name()); }

  void check_memory() {
    study_.monitor.begin_stage("Checking its memory accesses");
    std::vector<LocalSize> short_buffer;
    size_t checked = 0;
    for (const LocalSize size : sizes_) {
      if (size.by_driver()) continue;
      const auto error = study_.memory_check.find({version_, size}, job_, facts_, sizes_.size());
      study_.monitor.progress(static_cast<double>(++checked) / static_cast<double>(sizes_.size()));
      if (error) lose(size, {Failure::memory_error, error->text + error->advice, error->text});
      if (error && error->follows_buffer) short_buffer.push_back(size);
    }

    if (asked_ && std::ranges::count(short_buffer, *asked_) > 0) refuse_short_buffer(*asked_);
    if (short_buffer.size() == checked && checked > 0)
      refuse_short_buffer(usual_sizes(short_buffer).front());
    if (!losses_.empty())
      lose({},
           {Failure::refused, "the driver might choose one of the sizes that leave their memory."});
  }

  // A write straight after a buffer's end is taken for a mistake in --arg, not in the kernel.
  void refuse_short_buffer(LocalSize size) {
    try {
      study_.worker.take_reference({version_, size});
    } catch (const Loss& loss) {
      if (loss.failure == Failure::overrun) refuse_overrun(size);
    }
  }

  [[noreturn]] void refuse_overrun(LocalSize size) const {
    throw InputError(
        "at {}, {} Give it more elements{}.",
        size.by_driver() ? "the driver's local size" : "local size " + size.name(),
        losses_.at(size.name()).gist,
        asked_ ? ""
               : "; or, if the kernel is written for one local size, name that with --local-size");
  }

  void choose_reference() {
    study_.monitor.begin_stage("Running " + facts_.entry);
    std::vector<LocalSize> order = usual_sizes(sizes_);
    if (std::ranges::count(sizes_, LocalSize{}) > 0) order.insert(order.begin(), LocalSize{});
    if (asked_) order.insert(order.begin(), *asked_);
    order.insert(order.end(), sizes_.rbegin(), sizes_.rend());
    size_t timeouts = 0;
    std::vector<LocalSize> overruns;
    for (const LocalSize size : order) {
      if (is_lost(size)) continue;
      try {
        return study_.take_reference({version_, size});
      } catch (const Loss& loss) {
        lose(size, loss);
        if (loss.failure == Failure::overrun) overruns.push_back(size);
        if (loss.failure == Failure::overrun && size == asked_) break;
        if (loss.failure != Failure::timeout || ++timeouts < 2) continue;
        for (const LocalSize other : sizes_)
          lose(other, {Failure::refused, "two other sizes reached the time limit."});
      }
    }
    if (!overruns.empty()) refuse_overrun(overruns.front());
  }

  Case case_for(LocalSize size) {
    if (is_lost(size))
      return {size.name(), [this, size]() -> double { throw Loss(losses_.at(size.name())); }};
    Case subject = study_.checked_case({version_, size});
    subject.run = [this, size, run = subject.run] { return latest_ms_[size.name()] = run(); };
    return subject;
  }

  void keep_first_runs(KernelSweep& sweep) const {
    for (Candidate& candidate : sweep.candidates) {
      Result& result = candidate.result;
      if (result.timed() || result.status != CaseStatus::ok) continue;
      if (const auto ms = latest_ms_.find(candidate.size.name()); ms != latest_ms_.end()) {
        result.ms = summarise({ms->second});
      } else if (const auto loss = losses_.find(candidate.size.name()); loss != losses_.end()) {
        result = loss->second.result();
      } else {
        result = {"", CaseStatus::skipped, interrupted_reason};
      }
    }
    sweep.doubt_all(interrupted_reason);
  }

  Study& study_;
  size_t version_;
  Job job_;
  const KernelFacts& facts_;
  std::vector<LocalSize> sizes_;
  std::optional<LocalSize> asked_;
  std::map<std::string, Loss> losses_;  // these two by the size's name
  std::map<std::string, double> latest_ms_;
};

}  // namespace

void sweep_sizes(Study& study, size_t version, const KernelFacts& facts, KernelSweep& sweep) {
  SizeSweep(study, version, facts).run(sweep);
}

}  // namespace embers
