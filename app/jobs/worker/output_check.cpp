#include "jobs/worker/output_check.hpp"

#include "core/text.hpp"
#include "jobs/contents.hpp"
#include "jobs/outputs.hpp"
#include "platform/standard_output.hpp"

namespace embers {

double OutputCheck::run_guarded(const JobLaunch& launch) {
  const double ms = runner_.run(launch);
  if (const std::string name = runner_.memory().overrun(); !name.empty())
    throw Loss(Loss::Cause::overrun, fmt::format("it writes past the end of '{}'.", name));
  return ms;
}

const ArgumentSpec& OutputCheck::output_named(const std::string& name) const {
  std::vector<std::string_view> names;
  for (const ArgumentSpec* output : runner_.memory().outputs()) {
    if (output->name == name) return *output;
    names.push_back(output->name);
  }
  throw InputError("the kernel has no output called '{}'. {}", one_line(name),
                   names.empty() ? "It has none at all." : suggest(name, names));
}

void OutputCheck::require_outputs(const Job::List& files) const {
  for (const std::string& text : files) output_named(split_assignment(text, "NAME=FILE").first);
}

std::string OutputCheck::difference(const ArgumentSpec& output, std::string_view right) const {
  const std::string found = runner_.memory().read(output);
  if (found.size() != right.size()) return fmt::format("'{}' has another size", output.name);
  return output_difference(output, right, found, runner_.job().relative_tolerance());
}

ReferenceFacts OutputCheck::take_reference(const JobLaunch& launch) {
  reference_.clear();
  ReferenceFacts facts{
      .ms = run_guarded(launch), .printed = diverted_text(), .fingerprints = Message::array()};
  const KernelArguments& memory = runner_.memory();
  std::map<size_t, std::string> expected;
  for (const std::string& text : runner_.job().expected) {
    const auto [name, path] = split_assignment(text, "NAME=FILE");
    const ArgumentSpec& output = output_named(name);
    const size_t bytes = memory.read(output).size();
    const std::string& right = expected[output.place] =
        read_elements(path, output.type, 2 * bytes + mebi);
    if (right.size() != bytes)
      throw InputError("--expect: {} has {} bytes of data, and '{}' has {}.", path, right.size(),
                       name, bytes);
    if (const std::string how = difference(output, right); !how.empty())
      throw Loss(Loss::Cause::differs, fmt::format("its output differs from {}: {}.", path, how));
  }
  for (const ArgumentSpec* output : memory.outputs()) {
    facts.changes_memory = facts.changes_memory || !memory.is_unchanged(*output);
    if (output->compared && !expected.contains(output->place))
      reference_[output->place] = memory.read(*output);
  }
  reference_.merge(expected);
  facts.ms = run_guarded(launch);
  for (const ArgumentSpec* output : memory.outputs()) {
    if (!reference_.contains(output->place)) continue;
    const std::string& first = reference_[output->place];
    if (const std::string how = difference(*output, first); !how.empty()) {
      facts.variation = how;
      reference_.erase(output->place);
    } else {
      facts.fingerprints.emplace_back(fingerprint(*output, first));
    }
  }
  return facts;
}

double OutputCheck::check(const JobLaunch& launch) {
  const double ms = run_guarded(launch);
  for (const ArgumentSpec* output : runner_.memory().outputs()) {
    if (!reference_.contains(output->place)) continue;
    if (const std::string how = difference(*output, reference_[output->place]); !how.empty())
      throw Loss(Loss::Cause::differs, how);
  }
  return ms;
}

void OutputCheck::save(const JobLaunch& launch, const Job::List& files) {
  run_guarded(launch);
  for (const std::string& text : files) {
    const auto [name, path] = split_assignment(text, "NAME=FILE");
    const ArgumentSpec& output = output_named(name);
    save_npy(path, output, runner_.memory().read(output));
  }
}

}  // namespace embers
