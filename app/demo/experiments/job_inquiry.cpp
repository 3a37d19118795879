#include "demo/experiments/job_inquiry.hpp"

#include <bit>
#include <numeric>

#include "demo/scenes/job/job_scene.hpp"
#include "kernel/steps/step_capture.hpp"
#include "kernel/sweep/job_sweep.hpp"

namespace embers {
namespace {

// The size that the step can have nearest to each power of two, and its own.
std::vector<LocalSize> shapes_to_sweep(const BuiltStep& step, size_t own, bool is_whole) {
  KernelWork kernel;
  for (const auto& [size, shape] : step.shapes) {
    if (size != driver_local_size) kernel.sizes.push_back(size);
  }
  std::set<size_t> sizes{own};
  if (is_whole) sizes.insert(step.shapes.begin()->first);
  for (size_t size = is_whole ? 1 : 64; size <= (is_whole ? kernel.sizes.back() : 256);
       size *= is_whole ? 2 : 4)
    sizes.insert(kernel.nearest_size(size));
  std::vector<LocalSize> shapes;
  shapes.reserve(sizes.size());
  for (const size_t size : sizes) shapes.push_back(step.shape(size));
  return shapes;
}

// The window counts the work-items in a group, and their shape follows from that.
void flatten(LocalSize& size) { size = {size.total()}; }

}  // namespace

JobInquiry::JobInquiry(const JobSimulation& run, const Summary& summary)
    : program_(run.program()),
      memory_(run.job_state().steps.snapshot()),
      feeds_(run.job_state().feeds),
      sizes_(run.local_sizes),
      names_(run.spec.job->names),
      slow_rows_(names_.size()) {
  feeds_.frame = run.step_number;
  feeds_.sliders = run.parameters;
  const auto ms = [&](size_t row) { return summary[kernel_timing(row)].median; };
  std::iota(slow_rows_.begin(), slow_rows_.end(), 0);
  std::ranges::stable_sort(slow_rows_, std::greater(), ms);
  double total_ms = 0;
  for (const size_t row : slow_rows_) total_ms += ms(row);
  slow_rows_.resize(slow_rows_.size() > 1 && ms(slow_rows_[1]) >= 0.2 * total_ms ? 2 : 1);
}

std::map<size_t, Job> JobInquiry::capture(const std::set<size_t>& rows,
                                          const std::filesystem::path& folder,
                                          Monitor& monitor) const {
  monitor.begin_stage("Capturing the job's launches");
  return monitor.make_aside([&] {
    const ClContext context = program_->context.with_own_queue();
    StepMemory copy(context, *program_);
    copy.restore(memory_);
    return capture_steps(context, *program_, copy, feeds_, sizes_, rows, folder);
  });
}

void JobInquiry::sweep(bool is_whole, Measurements& measured, Monitor& monitor) const {
  std::set<size_t> rows{slow_rows_.front()};
  for (size_t row = 0; is_whole && row < names_.size(); ++row) rows.insert(row);
  const TemporaryFolder folder;
  for (const auto& [row, job] : capture(rows, folder.path(), monitor)) {
    SweepOutcome outcome{.measured = {measured.ceilings}};
    sweep_job({.effort = {.seconds = is_whole ? std::nullopt : std::optional(0.3),
                          .sizes = shapes_to_sweep(program_->steps[row], sizes_[row], is_whole)},
               .job = job},
              program_->context.device, outcome, monitor);
    measured.ceilings = outcome.measured.ceilings;
    KernelSweep& sweep = outcome.measured.sweeps.front();
    sweep.kernel = names_[row];
    for (Candidate& candidate : sweep.candidates) flatten(candidate.size);
    if (is_whole) measured.sweeps.push_back(sweep);
    if (row != slow_rows_.front() || outcome.measured.evidence.empty()) continue;
    Evidence& evidence = outcome.measured.evidence.front();
    evidence.kernel = names_[row];
    evidence.is_main = row == 0;
    flatten(evidence.local_size);
    flatten(evidence.rival_size);
    measured.evidence = {evidence};
  }
}

void JobInquiry::explain(Measurements& measured, std::vector<Explanation>& explanations,
                         Monitor& monitor) const {
  const TemporaryFolder folder;
  const std::map<size_t, Job> jobs =
      capture({slow_rows_.begin(), slow_rows_.end()}, folder.path(), monitor);
  for (const size_t row : slow_rows_) {
    Explanation explanation{names_[row]};
    explain_job(program_->context.device, jobs.at(row), measured.ceilings, monitor, explanation);
    explanations.push_back(std::move(explanation));
  }
}

FixOutcome JobInquiry::fix(const std::string& kernel, Monitor& monitor) const {
  const auto row = static_cast<size_t>(std::ranges::find(names_, kernel) - names_.begin());
  FixOutcome outcome{.kernel = kernel, .obstacle = "it was not launched"};
  const TemporaryFolder folder;
  if (row < names_.size())
    fix_job(program_->context.device, capture({row}, folder.path(), monitor).at(row),
            {.keeps_launch = true}, monitor, outcome);
  return outcome;
}

}  // namespace embers
