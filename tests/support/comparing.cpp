#include "support/comparing.hpp"

#include "base/text.hpp"

namespace embers::test {
Device best_device() {
  return std::ranges::max(list_devices(), {}, [](const Device& device) {
    return device.facts.type == DeviceType::gpu;
  });
}

Job job_of(const std::string& source, const std::string& entry, const std::string& launch) {
  const std::vector<std::string_view> words = split(launch, ' ');
  return {.kernel = std::make_shared<KernelFile>(expand_kernel("k.cl", source, {})),
          .entry = entry,
          .global = std::string(words.at(0)),
          .local = std::string(words.at(1)),
          .time_limit = "2",
          .arguments = {words.begin() + 2, words.end()}};
}

Comparer::Comparer(const Job& original)
    : device(best_device()),
      job(original),
      own{0, job.local_size().value()},
      study_(device, job, {}, monitor_),
      facts_(study_.worker.describe({})) {
  study_.take_reference(own);
}

// As in a sweep, a version that leaves its memory never reaches the device.
std::optional<Equality> Comparer::compare(const std::string& source) {
  Job changed = job;
  changed.kernel = std::make_shared<KernelFile>(expand_kernel("k.cl", source, {}));
  const JobLaunch launch{study_.worker.add_version(changed), own.size};
  try {
    study_.worker.describe(launch);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (const auto error = MemoryCheck(study_.prober).find(launch, job, facts_, 20))
    return Equality{Equality::Answer::not_compared, error->text};
  return study_.equality.compare(launch);
}

}  // namespace embers::test
