#include "kernel/worker/worker_link.hpp"

#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "kernel/job/job_file.hpp"

namespace embers {

size_t WorkerLink::add_version(Job job) {
  versions_.push_back(std::move(job));
  return versions_.size() - 1;
}

KernelFacts WorkerLink::describe(const JobLaunch& launch, const Job::List& outputs) {
  return ask("describe", launch, {{"files", outputs}});
}

Message WorkerLink::ask(const std::string& task, const JobLaunch& launch, const Message& request) {
  for (;;) {
    const bool used = child_ && child_->has_launched;
    try {
      return exchange(task, launch, request);
    } catch (const Loss& loss) {
      if (loss.is_harm()) stop();
      // An earlier launch may have done the damage, so a fresh worker has the last word.
      if (loss.failure != Failure::crash || !used) throw;
    } catch (const InputError&) {
      throw;
    } catch (const Error&) {
      stop();
      throw;
    }
  }
}

Message WorkerLink::exchange(const std::string& task, const JobLaunch& launch, Message request) {
  if (!child_)
    child_.reset(
        new Child{{own_executable(),
                   {"child", role_,
                    std::to_string(device_)}}});  // NOLINT(modernize-make-unique): an aggregate
  request.update({{"task", task}, {"launch", launch}, {"versions", Message::array()}});
  while (child_->versions_sent < versions_.size())
    request["versions"].emplace_back(to_json(versions_[child_->versions_sent++]));
  child_->has_launched |= task != "describe" && task != "entry" && task != "source";
  child_->link.send(request);
  Message reply = await_reply();
  if (reply.contains("loss"))
    throw Loss(reply["loss"], reply.value("text", ""), reply.value("gist", ""));
  return reply["result"];
}

// The worker times its launches itself. The limit here is for a compiler that hangs, and allows for
// all the launches of one comparison.
Message WorkerLink::await_reply() {
  const double limit_s = 180 + 30 * versions_.front().time_limit_s();
  try {
    if (std::optional<Message> message = child_->link.receive(limit_s, interrupted))
      return *message;
  } catch (const ChildLost& lost) {
    if (lost.result.end == ChildResult::End::timed_out)
      throw Loss(Failure::timeout,
                 fmt::format("the driver gave no answer for {:.0f} s. Its compiler may have hung.",
                             limit_s));
    if (!interrupted())
      throw Loss(Failure::crash,
                 child_->has_launched
                     ? fmt::format("it crashed. {}", overrun_advice)
                     : "the driver crashed in building it. " + one_line(lost.result.output));
  }
  throw Cancelled();
}

}  // namespace embers
