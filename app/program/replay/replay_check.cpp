#include "kernel/sweep/study.hpp"
#include "kernel/worker/worker_link.hpp"
#include "program/replay/replay.hpp"

namespace embers {
namespace {

// A kernel with a race writes something else each time, in the program too.
bool is_unsteady(const Device& device, const Job& job, const JobLaunch& launch) try {
  WorkerLink worker(device.index, {job});
  if (!worker.take_reference(launch).variation.empty()) return true;
  JobLaunch reordered = launch;
  reordered.order = 1;
  return !worker.compare(launch, reordered).difference.empty();
} catch (const Loss&) {
  return false;
} catch (const InputError&) {
  return false;
}

}  // namespace

Equality check_replay(const Device& device, const Replay& replay) {
  using Answer = Equality::Answer;
  if (replay.results.empty())
    return {Answer::not_compared, "what the launch wrote was not captured."};
  Job job = replay.job;
  job.expected = replay.results;
  JobLaunch launch;
  try {
    WorkerLink worker(device.index, {job});
    launch.size = own_size(job, {}, worker.describe({})).value_or(LocalSize());
    worker.take_reference(launch);
    return {Answer::same};
  } catch (const Loss& loss) {
    if (loss.failure != Failure::differs) return {Answer::not_compared, loss.what()};
    if (is_unsteady(device, replay.job, launch))
      return {Answer::not_compared, "its output depends on the order in which its work-items run."};
    return {Answer::differs, loss.gist};
  }
}

}  // namespace embers
