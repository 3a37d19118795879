#include "measure/runner.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "measure/stopwatch.hpp"

namespace embers {
namespace {

// Fewer samples cannot bound a median.
constexpr size_t samples_to_judge = 9;
constexpr double far_behind = 1.5;
constexpr size_t cases_to_show_drift = 4;
// A run this short is thrown by what the window left in the caches.
constexpr double brief_run_ms = 10;

// Whatever slows a whole round, such as another program, is divided out of it. A case's samples
// start at round 0 and end when it drops out.
std::vector<std::vector<double>> without_drift(const std::vector<std::vector<double>>& samples) {
  std::vector<std::vector<double>> levelled = samples;
  for (int pass = 0; pass < 2; ++pass) {
    std::vector<std::vector<double>> paces;  // of each case in each round, against its own median
    for (size_t i = 0; i < samples.size(); ++i) {
      const double median = summarise(levelled[i]).median;
      paces.resize(std::max(paces.size(), samples[i].size()));
      for (size_t round = 0; median > 0 && round < samples[i].size(); ++round)
        paces[round].push_back(samples[i][round] / median);
    }
    for (size_t round = 0; round < paces.size() && paces[round].size() >= cases_to_show_drift;
         ++round) {
      const double pace = summarise(paces[round]).median;
      for (size_t i = 0; pace > 0 && i < samples.size(); ++i) {
        if (round < samples[i].size()) levelled[i][round] = samples[i][round] / pace;
      }
    }
  }
  return levelled;
}

class Race {
 public:
  Race(std::span<const Case> cases, const Budget& budget, Monitor& monitor, const ShowResults& show)
      : cases_(cases),
        budget_(budget),
        monitor_(monitor),
        show_(show),
        samples_(cases.size()),
        run_ms_(cases.size()) {
    for (const Case& subject : cases) results_.push_back({subject.name});
  }

  std::vector<Result> run() {
    for (size_t i = 0; i < cases_.size(); ++i) admit(i);
    while (!racing_.empty() && spent_ms_ < budget_.warm_up_ms) round(false);
    spent_ms_ = 0;
    for (size_t rounds = 1, next_stock = 1; !racing_.empty(); ++rounds) {
      round(true);
      // Where slow cases use up the time on their fewest samples, the quick ones still get theirs.
      if (budget_.spares_slow_cases && rounds == budget_.min_samples)
        spent_ms_ = std::min(spent_ms_, budget_.sampling_ms * 0.6);
      const bool last = rounds >= budget_.min_samples &&
                        (rounds >= budget_.max_samples || spent_ms_ >= budget_.sampling_ms);
      if (last || rounds >= next_stock) {
        take_stock();
        next_stock = rounds + 1 + rounds / 8;  // it sorts, so ever less often
      }
      if (last) break;
    }
    return results_;
  }

 private:
  // Aside, because a driver may compile at the first launch.
  void admit(size_t i) {
    monitor_.checkpoint();
    try {
      monitor_.aside([&] {
        const double ms = cases_[i].run();
        if (cases_[i].verify && !cases_[i].verify())
          throw NotTimed(CaseStatus::failed, "its result is wrong.");
        // Long runs need no more warming than this one gave.
        spent_ms_ += run_ms_[i] = ms;
      });
      racing_.push_back(i);
    } catch (const NotTimed& reason) {
      results_[i] = reason.result(cases_[i].name);
    }
    monitor_.progress(0.5 * static_cast<double>(i + 1) / static_cast<double>(cases_.size()));
    if (show_) show_(results_);
  }

  void round(bool counted) {
    std::shuffle(racing_.begin(), racing_.end(), random_);
    std::erase_if(racing_, [&](size_t i) {
      try {
        if (monitor_.checkpoint() && run_ms_[i] < brief_run_ms) cases_[i].run();
        const Stopwatch watch;
        const double ms = cases_[i].run();
        spent_ms_ += run_ms_[i] = watch.elapsed_ms();
        if (counted) samples_[i].push_back(ms);
        return false;
      } catch (const NotTimed& reason) {
        results_[i] = reason.result(cases_[i].name);
        samples_[i].clear();
        return true;
      }
    });
  }

  void take_stock() {
    double fastest_ms = HUGE_VAL;
    const auto levelled = without_drift(samples_);
    for (size_t i = 0; i < results_.size(); ++i) {
      Stats& ms = results_[i].ms = summarise(samples_[i]);
      const Stats steady = summarise(levelled[i]);
      for (const auto figure :
           {&Stats::median, &Stats::median_low, &Stats::median_high, &Stats::p25, &Stats::p75}) {
        ms.*figure = std::clamp(steady.*figure, ms.min, ms.p95);
      }
    }
    for (const Result& result : results_) {
      if (result.timed()) fastest_ms = std::min(fastest_ms, result.ms.median_high);
    }
    if (budget_.drops_losers) {
      std::erase_if(racing_, [&](size_t i) {
        return samples_[i].size() >= budget_.min_samples &&
               results_[i].ms.median_low > far_behind * fastest_ms;
      });
    }
    if (budget_.spares_slow_cases) {
      std::erase_if(racing_, [&](size_t i) {
        const auto runs = static_cast<double>(samples_[i].size());
        return samples_[i].size() >= budget_.min_samples &&
               runs * run_ms_[i] > 2 * budget_.sampling_ms / static_cast<double>(cases_.size());
      });
    }
    // The rest stop together, or drift could set them apart.
    const auto precise = [&](size_t i) {
      const Stats& ms = results_[i].ms;
      return ms.count >= std::max(samples_to_judge, budget_.min_samples) &&
             ms.median_high - ms.median_low < 2 * budget_.precision * ms.median;
    };
    if (std::ranges::all_of(racing_, precise)) racing_.clear();
    monitor_.progress(spent_ms_ < budget_.sampling_ms ? 0.5 + 0.5 * spent_ms_ / budget_.sampling_ms
                                                      : 1);
    if (show_) show_(results_);
  }

  std::span<const Case> cases_;
  const Budget& budget_;
  Monitor& monitor_;
  const ShowResults& show_;
  std::vector<Result> results_;
  std::vector<std::vector<double>> samples_;
  std::vector<double> run_ms_;  // on the host, of each case's last run
  std::vector<size_t> racing_;
  double spent_ms_ = 0;
  std::minstd_rand random_;
};

}  // namespace

std::vector<Result> race(std::span<const Case> cases, const Budget& budget, Monitor& monitor,
                         const ShowResults& show) {
  return Race(cases, budget, monitor, show).run();
}

Stats measure(const Case& subject, const Budget& budget, Monitor& monitor) {
  const Result result = race({&subject, 1}, budget, monitor).front();
  if (!result.timed())
    throw Error("{} was not timed on this device: {}", subject.name, result.reason);
  return result.ms;
}

}  // namespace embers
