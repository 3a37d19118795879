#include "support/drafting.hpp"

#include <regex>

#include "base/numbers.hpp"
#include "cli/commands.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

// So small that a test's launch fills it, or nearly.
DeviceFacts small_gpu() {
  return {.type = DeviceType::gpu,
          .compute_units = 1,
          .max_local_size = 1024,
          .local_memory_bytes = 48 * kibi};
}

}  // namespace

Job job_from(const std::string& flags) {
  std::vector<std::string> words{"embers", "fix"};
  for (const std::string_view word : split(flags, ' ')) words.emplace_back(word);
  std::vector<const char*> pointers(words.size());
  std::ranges::transform(words, pointers.begin(), &std::string::c_str);
  return parse_arguments(static_cast<int>(pointers.size()), pointers.data(), built_in_scenes())
      .value()
      .job.value();
}

std::vector<std::string> launched_kernels(const std::string& file) {
  const std::string text = read_text(FIXTURES "/kernels/" + file);
  const std::regex launch(R"(// (\w+): --)");
  std::vector<std::string> names;
  for (std::sregex_iterator match(text.begin(), text.end(), launch), end; match != end; ++match)
    names.push_back((*match)[1]);
  return names;
}

Job launched_job(const std::string& file, const std::string& kernel) {
  const std::string path = FIXTURES "/kernels/" + file;
  const std::string text = read_text(path);
  const size_t start = text.find("// " + kernel + ": --") + kernel.size() + 5;
  Job job = job_from(fmt::format("--kernel /dev/null --entry {} -DS=96 {}", kernel,
                                 text.substr(start, text.find('\n', start) - start)));
  job.kernel = std::make_shared<KernelFile>(load_kernel_file(path));
  return job;
}

Drafting::Drafting(const Job& job, Precision loosest)
    : study(device, job, {}, monitor),
      facts(study.worker.describe({})),
      drafts(job, facts, small_gpu(), study.prober.preprocessed({}), {loosest}) {}

std::vector<const Draft*> Drafting::samples() {
  std::vector<const Draft*> all{&drafts.original()};
  for (size_t place = 0; place < Rewrite::stages; ++place) {
    const auto stage = static_cast<Rewrite::Stage>(place);
    const bool is_structural = stage == Rewrite::Stage::range || stage == Rewrite::Stage::groups;
    std::vector<const Draft*> next;
    std::set<std::string> kinds;
    for (const Draft* parent : all) {
      const size_t count = next.size();
      if (is_structural) kinds.clear();
      for (const Pick& pick : drafts.options(parent->picks, stage)) {
        const std::string layout = pick.variant.substr(0, pick.variant.find_first_of("0123456789"));
        if (!kinds.insert(std::string(pick.rewrite->id) + layout).second) continue;
        Picks picks = parent->picks;
        picks.at(place) = pick;
        next.push_back(drafts.derive(picks));
      }
      if (next.size() == count || !next.back()->rewrite->seldom_harms) next.push_back(parent);
    }
    all = next;
  }
  std::erase(all, &drafts.original());
  return all;
}

std::set<std::string> Drafting::offered() {
  std::set<std::string> ids;
  for (const Draft* draft : samples()) {
    for (const Draft* step : draft->steps()) ids.emplace(step->rewrite->id);
  }
  return ids;
}

std::string Drafting::fault_of(const Draft& draft, bool is_thorough) {
  const Job own = study.worker.version(0);
  if (!std::exchange(has_reference_, true))
    study.take_reference({0, own_size(own, {}, facts).value_or(LocalSize())});
  std::string fault;
  try {
    const Job job = planned_job(own, launch_values(own, facts), draft.text, draft.plan).value();
    const JobLaunch launch{study.worker.add_version(job),
                           own_size(job, {}, facts).value_or(LocalSize())};
    if (!is_thorough) study.equality.screen(launch, study.worker);
    const Equality found =
        is_thorough ? study.equality.compare_once(launch) : Equality{Equality::Answer::same};
    if (found.is_same() && !(found.deviation.is_any && draft.precision == Precision::exact))
      return "";
    fault = found.is_same() ? "it is not bit for bit" : found.text;
  } catch (const Error& error) {
    fault = error.what();
  }
  return fault + "\n" + Patch(*own.kernel, drafts.with_others(draft.text)).diff();
}

}  // namespace embers::test
