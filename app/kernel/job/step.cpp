#include "kernel/job/step.hpp"

#include "base/text.hpp"
#include "kernel/job/declared.hpp"

namespace embers {
namespace {

// A value may have spaces in it, so each setting starts at the name before an equals sign.
std::vector<std::string_view> settings_in(std::string_view text) {
  std::vector<std::string_view> found;
  size_t start = 0;
  for (size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    const std::string_view before = trim(text.substr(0, at));
    const size_t space = before.find_last_of(" \t");
    if (space == std::string_view::npos || space < start) continue;
    found.push_back(trim(text.substr(start, space - start)));
    start = space + 1;
  }
  if (start < text.size()) found.push_back(trim(text.substr(start)));
  return found;
}

}  // namespace

Step parse_step(std::string_view text, const Names& names) {
  Step step{std::string(take_word(text))};
  if (step.entry.empty() || !std::ranges::all_of(step.entry, is_name_letter))
    throw InputError("it starts with the name of a __kernel.");
  for (const std::string_view setting : settings_in(text)) {
    const auto [name, value] = split_assignment(
        setting, "global=SIZE, local=SIZE, times=N, swap=A,B or PARAMETER=ARGUMENT");
    if (value.empty()) throw InputError("{} needs a value.", name);
    const std::string word = lower_case(name);
    const std::vector<std::string_view> pair = split(value, ',');
    if (word == "global") {
      step.global = value;
    } else if (word == "local" || word == "local_size") {
      step.local = value;
    } else if (word == "times") {
      step.times = evaluate_count(value, names, 1, max_launches_in_frame);
    } else if (word != "swap") {
      step.bindings.emplace_back(name, value);
    } else if (pair.size() == 2 && pair[0] != pair[1]) {
      step.swaps.emplace_back(pair[0], pair[1]);
    } else {
      throw InputError("swap takes the names of two arguments, as in swap=now,next.");
    }
  }
  return step;
}

uint64_t repeats_of(const Job& job, const Defines& tuning) try {
  return job.repeat.empty()
             ? 1
             : evaluate_count(job.repeat, job.names(tuning), 1, max_launches_in_frame);
} catch (const InputError& error) {
  throw InputError("--repeat: {}", error.what());
}

std::vector<Step> steps_of(const Job& job, const Defines& tuning) {
  if (std::max(job.steps.size(), job.starts.size()) > max_steps)
    throw InputError("a job can have {0} steps at most, and {0} more for its start.", max_steps);
  std::vector<Step> steps;
  if (job.steps.empty()) steps.push_back({job.entry});
  for (const Job::List* list : {&job.steps, &job.starts}) {
    for (const std::string& text : *list) {
      try {
        Step& step = steps.emplace_back(parse_step(trim(text), job.names(tuning)));
        step.is_start = list == &job.starts;
        const Job launch = launch_of(job, step);
        if (launch.global.empty()) throw InputError("give it global=SIZE, or give --global.");
        launch.global_size(tuning);
        launch.local_size(tuning);
      } catch (const InputError& error) {
        throw InputError("the step '{}': {}", one_line(text), error.what());
      }
    }
  }
  uint64_t launches = 0;
  for (const Step& step : steps) launches += step.is_start ? 0 : step.times;
  if ((launches *= repeats_of(job, tuning)) > max_launches_in_frame)
    throw InputError("that is {} launches in a frame, and the limit is {}.", launches,
                     max_launches_in_frame);
  return steps;
}

Job launch_of(Job job, const Step& step) {
  job.entry = step.entry;
  if (!step.global.empty()) {
    job.global = step.global;
    job.local = job.offset = "";
  }
  if (!step.local.empty()) job.local = step.local;
  job.starts = job.steps = {};
  job.repeat.clear();
  return job;
}

}  // namespace embers
