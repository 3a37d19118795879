#include "kernel/worker/output_check.hpp"

#include "base/system/standard_output.hpp"
#include "base/text.hpp"
#include "kernel/arguments/data_file.hpp"

namespace embers {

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

ReferenceFacts OutputCheck::take_reference(const JobLaunch& launch) {
  poisoned_.reset();
  other_.reset();
  poison_.reset();
  Reference& reference = given_.emplace(runner_, launch, Contents());
  try {
    const std::string printed = diverted_text();
    for (const std::string& text : runner_.job().expected) {
      const auto [name, path] = split_assignment(text, "NAME=FILE");
      ArgumentSpec output = output_named(name);
      const size_t bytes = runner_.memory().read(output).size();
      output.stands_for_triples = false;  // its size tells
      if (output.extent.width == 0) output.extent = {bytes / output.type.bytes};
      std::string right;
      try {
        right = read_elements(path, output, 2 * bytes + mebi);
      } catch (const InputError& error) {
        throw InputError("--expect: {}", error.what());
      }
      if (const std::string how = reference.expect(output.place, std::move(right)); !how.empty())
        throw Loss(Failure::differs, fmt::format("its output differs from {}: {}.", path, how),
                   how + ".");
    }
    ReferenceFacts facts = reference.check_steadiness();
    facts.printed = printed;
    std::set<size_t> outputs;
    for (const ArgumentSpec* output : runner_.memory().outputs()) outputs.insert(output->place);
    for (const ArgumentSpec& spec : runner_.arguments(launch)) {
      facts.has_scratch |= spec.is_scratch;
      for (size_t kind = 0; kind < Input::kinds; ++kind) {
        if (is_varied(spec, static_cast<Input::Kind>(kind), outputs.contains(spec.place)))
          facts.varied.at(kind).insert(spec.place);
      }
      if (spec.kind == ArgumentSpec::Kind::buffer &&
          std::ranges::any_of(spec.type.lanes,
                              [](const Lane& lane) { return !lane.scalar.is_real(); }))
        facts.with_wholes.insert(spec.place);
    }
    return facts;
  } catch (const Error&) {
    given_.reset();
    throw;
  }
}

const Contents& OutputCheck::poison_for(const JobLaunch& launch) {
  JobLaunch plain = launch;
  plain.input = {};
  Reference& given = reference_for(plain);
  std::set<size_t> spared;
  for (const ArgumentSpec& spec : runner_.arguments(launch)) {
    if (has_own_data(spec) && launch.input.spared.contains(spec.place)) spared.insert(spec.place);
  }
  if (!poison_ || poison_->first != spared) poison_ = {spared, given.overwritten_poisoned(spared)};
  return poison_->second;
}

Reference& OutputCheck::reference_for(const JobLaunch& launch) {
  std::optional<Reference>& kept =
      launch.input.is_given() ? given_
                              : (launch.input.kind == Input::Kind::poisoned ? poisoned_ : other_);
  if (kept && kept->launch().is_like(launch) && kept->launch().input == launch.input) return *kept;
  if (launch.input.is_given()) {
    take_reference(launch);
    return kept.value();
  }
  kept.reset();
  Contents contents = poison_for(launch);
  contents.merge(contents_for(runner_.arguments(launch), launch.input));
  return kept.emplace(runner_, launch, std::move(contents), &given_.value());
}

void OutputCheck::save(const JobLaunch& launch, const Job::List& files) {
  runner_.run_guarded(launch);
  for (const std::string& text : files) {
    const auto [name, path] = split_assignment(text, "NAME=FILE");
    const ArgumentSpec& output = output_named(name);
    save_npy(path, output, runner_.memory().read(output));
  }
}

}  // namespace embers
