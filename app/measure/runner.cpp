#include "measure/runner.hpp"

#include "core/error.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

Stats measure(const Case& subject, const Budget& budget) {
  subject.run();
  if (subject.verify && !subject.verify()) {
    throw Error("{} gave a wrong result on this device, so it was not timed.", subject.name);
  }
  for (const Stopwatch warming; warming.elapsed_ms() < budget.warm_up_ms;) subject.run();

  std::vector<double> samples;
  const Stopwatch sampling;
  while (samples.size() < budget.min_samples ||
         (samples.size() < budget.max_samples && sampling.elapsed_ms() < budget.sampling_ms)) {
    samples.push_back(subject.run());
  }
  return summarise(std::move(samples));
}

}  // namespace embers
