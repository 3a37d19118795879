#include "kernel/worker/worker_link.hpp"

#include "base/system/interrupt.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"
#include "kernel/job/job_file.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

WorkerLink WorkerLink::on_device(size_t index, const Job& job) {
  return {own_executable(), {"worker", std::to_string(index)}, {job}};
}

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
      if (loss.cause != Loss::Cause::crash || !used) throw;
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
    child_.reset(new Child{{program_, arguments_}});  // NOLINT(modernize-make-unique): an aggregate
  request.update({{"task", task}, {"launch", launch}, {"versions", Message::array()}});
  while (child_->versions_sent < versions_.size())
    request["versions"].emplace_back(to_json(versions_[child_->versions_sent++]));
  child_->has_launched |= task != "describe" && task != "entry";
  child_->process.send(line_of(request));
  Message reply = await_reply();
  if (reply.contains("loss")) throw Loss(reply["loss"], reply["text"].get<std::string>());
  if (reply.contains("bad_input")) throw InputError("{}", reply["bad_input"].get<std::string>());
  if (reply.contains("error")) throw Error("{}", reply["error"].get<std::string>());
  return reply["result"];
}

// The worker times its launches itself. The limit here is for a compiler that hangs, and allows for
// all the launches of one comparison.
Message WorkerLink::await_reply() {
  const double limit_s = 180 + 30 * versions_.front().time_limit_s();
  std::string& unread = child_->unread;
  std::string last_words;
  for (const Stopwatch watch; watch.elapsed_ms() < 1000 * limit_s;) {
    if (interrupted()) throw Cancelled();
    for (size_t end = 0; (end = unread.find('\n')) != std::string::npos;) {
      const std::string line = unread.substr(0, end);
      unread.erase(0, end + 1);
      Message message = line.starts_with(message_mark)
                            ? Message::parse(line.substr(1), nullptr, false)
                            : Message();
      if (message.is_object() && !message.contains("record")) return message;
      if (message.is_object()) records_.push_back(std::move(message));
      if (!line.starts_with(message_mark) && !trim(line).empty()) last_words = line;
    }
    const auto end = child_->process.poll(unread);
    if (!end || interrupted()) continue;
    if (last_words.starts_with("embers: ")) throw Error("{}", one_line(last_words.substr(8), 1000));
    if (!child_->has_launched)
      throw Loss(Loss::Cause::crash,
                 fmt::format("the driver crashed in building it. {}", one_line(last_words)));
    throw Loss(Loss::Cause::crash, fmt::format("it crashed. {}", overrun_advice));
  }
  throw Loss(
      Loss::Cause::timeout,
      fmt::format("the driver gave no answer for {:.0f} s. Its compiler may have hung.", limit_s));
}

}  // namespace embers
