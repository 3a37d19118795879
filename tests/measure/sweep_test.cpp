// The runner and the sweep, on made-up times.
#include "measure/sweep.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <map>
#include <random>
#include <thread>

#include "measure/background_job.hpp"

namespace embers::test {
namespace {

constexpr Budget thirty_rounds{
    .warm_up_ms = 0, .sampling_ms = 1e9, .min_samples = 30, .max_samples = 30};

KernelSweep sweep_of(const std::function<double(size_t)>& ms,
                     const Budget& budget = thirty_rounds) {
  Monitor monitor;
  return run_sweep({"k", 32, padded_sizes(1024, 32, false),
                    [&](LocalSize size) {
                      return Case{size.name(), [&, size] { return ms(size.x); }};
                    },
                    budget},
                   monitor);
}

std::string names(const std::vector<LocalSize>& sizes) {
  std::string list;
  for (const LocalSize size : sizes) list += size.name() + " ";
  return list;
}

TEST(Runner, GivesAWrongAnswerNoTiming) {
  Monitor monitor;
  int wrong_runs = 0;
  const std::vector<Case> cases{
      {"wrong", [&] { return ++wrong_runs; }, [] { return false; }},
      {"absent", []() -> double { throw NotTimed(CaseStatus::skipped, "no {such} thing."); }},
      {"right", [] { return 2.0; }, [] { return true; }}};
  const std::vector<Result> results = race(cases, thirty_rounds, monitor);
  EXPECT_EQ(std::tuple(results[0].status, results[0].ms.count, wrong_runs),
            std::tuple(CaseStatus::failed, 0U, 1));
  EXPECT_EQ(std::tuple(results[1].status, results[1].reason),
            std::tuple(CaseStatus::skipped, "no {such} thing."));
  EXPECT_EQ(std::tuple(results[2].ms.count, results[2].ms.median), std::tuple(30U, 2));
  EXPECT_THROW(measure(cases[0], thirty_rounds, monitor), Error);
}

TEST(Runner, StopsOnLowNoiseAndOnlyThen) {
  Monitor monitor;
  const Budget budget{.warm_up_ms = 0, .sampling_ms = 1e9, .max_samples = 200, .precision = 0.003};
  std::minstd_rand random;
  EXPECT_LT(measure({"steady", [] { return 1.0; }}, budget, monitor).count, 15U);
  EXPECT_EQ(measure({"noisy", [&] { return 1.0 + static_cast<double>(random() % 1000) / 1000; }},
                    budget, monitor)
                .count,
            200U);
}

TEST(Sweep, DriftFavoursNoSize) {
  double slowdown =
      1;  // it triples over the sweep; timed one after another, the first size would win
  const KernelSweep sweep =
      sweep_of([&](size_t size) { return (size == 8 ? 0.9 : 1.0) * (slowdown += 0.004); });
  EXPECT_EQ(sweep.best()->size.x, 8U);
}

TEST(Sweep, SeesASmallLeadThroughLargeSwingsOfTheMachine) {
  size_t runs = 0;
  const size_t sizes = padded_sizes(1024, 32, false).size();
  const KernelSweep sweep = sweep_of(
      [&](size_t size) { return (size == 64 ? 0.95 : 1.0) * (runs++ / sizes % 2 == 0 ? 1 : 1.8); });
  EXPECT_EQ(sweep.best()->size.x, 64U);
  EXPECT_EQ(std::ranges::count(sweep.candidates, true, &Candidate::ties), 0);
}

TEST(Sweep, MarksTiesAndNeverCrownsTheDriver) {
  const KernelSweep sweep = sweep_of([](size_t size) {
    const std::map<size_t, double> times{{driver_local_size, 0.998}, {96, 1.0}, {128, 1.004}};
    return times.contains(size) ? times.at(size) : 1.1;
  });
  EXPECT_EQ(sweep.best()->size.x, 96U);
  for (const Candidate& candidate : sweep.candidates) {
    EXPECT_EQ(candidate.ties, candidate.size.x == 128 || candidate.size.by_driver())
        << candidate.size.name();
  }
}

TEST(Sweep, GivesUpOnLosersAndOnLaunchesThatWouldFreezeTheDesktop) {
  const KernelSweep sweep = sweep_of(
      [](size_t size) {
        return size == driver_local_size || size >= 32 ? 60.0 : 1920.0 / static_cast<double>(size);
      },
      {.warm_up_ms = 0, .sampling_ms = 1e9, .max_samples = 40, .drops_losers = true});
  EXPECT_EQ(sweep.find({64})->result.ms.count, 40U);
  EXPECT_EQ(sweep.find({8})->result.ms.count, 5U);
  EXPECT_EQ(sweep.find({4}), nullptr);
  EXPECT_EQ(sweep.candidates.at(1).result.status, CaseStatus::skipped);
}

TEST(Sweep, OffersSensibleSizes) {
  EXPECT_EQ(names(padded_sizes(256, 32, false)), "driver 1 2 4 8 16 32 64 96 128 192 256 ");
  EXPECT_EQ(names(padded_sizes(1, 1, false)), "driver 1 ");
  EXPECT_EQ(padded_sizes(1024, 32, true).size(), 1U + 5 + 32);
  EXPECT_EQ(names(dividing_sizes({1000}, 256, 32, false)),
            "1 2 4 8 10 20 25 40 50 100 125 200 250 driver ");
  EXPECT_EQ(names(dividing_sizes({1'000'003}, 256, 32, false)), "1 driver ");
  const std::vector<LocalSize> shapes = dividing_sizes({1920, 1080}, 1024, 32, false);
  EXPECT_LE(shapes.size(), 49U);
  for (const LocalSize size : {LocalSize{16, 8}, LocalSize{8, 8}, LocalSize{128, 1}})
    EXPECT_EQ(std::ranges::count(shapes, size), 1);
  for (const LocalSize size : shapes) {
    EXPECT_TRUE(size.by_driver() ||
                (1920 % size.x == 0 && 1080 % size.y == 0 && size.total() <= 1024))
        << size.name();
  }
}

TEST(Job, RunsOnlyInItsTurnsExceptAside) {
  std::atomic<bool> owner_busy = false;
  std::atomic<bool> frame_during_aside = false;
  int overlaps = 0;
  int steps = 0;
  BackgroundJob job([&](Monitor& monitor) {
    monitor.aside([&] {
      while (!owner_busy) std::this_thread::yield();
      frame_during_aside = true;
    });
    for (; steps < 50; ++steps, monitor.checkpoint()) {
      // Windows would round so short a sleep down to none.
      for (const Stopwatch watch; watch.elapsed_ms() < 0.3;) std::this_thread::yield();
      overlaps += owner_busy ? 1 : 0;
    }
  });
  int frames = 0;
  for (; job.lend(1); ++frames) {
    owner_busy = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    owner_busy = false;
  }
  EXPECT_EQ(std::tuple(steps, overlaps, frame_during_aside.load()), std::tuple(50, 0, true));
  EXPECT_GE(frames, 10);
}

TEST(Job, RunsErrandsOnItsOwnersThreadAndIsDestroyedThere) {
  std::vector<std::thread::id> threads;
  const auto note = [&](void* /*nothing*/ = nullptr) {
    threads.push_back(std::this_thread::get_id());
  };
  {
    BackgroundJob job([&, captured = std::shared_ptr<void>(nullptr, note)](Monitor& monitor) {
      monitor.on_owners_thread(note);
      monitor.aside([&] { monitor.on_owners_thread(note); });
      monitor.on_owners_thread([] { throw InputError("planted"); });
    });
    EXPECT_THROW(while (job.lend(0)){}, InputError);
  }
  EXPECT_EQ(threads, std::vector(3, std::this_thread::get_id()));

  BackgroundJob abandoned([&](Monitor& monitor) {
    monitor.aside([&] {
      for (;;) monitor.on_owners_thread([] {});
    });
  });
  abandoned.lend(5);  // and it must still end
}

TEST(Job, EndsWhenCancelledAndHandsOnAFailure) {
  int steps = 0;
  BackgroundJob endless([&](Monitor& monitor) {
    for (;; ++steps) monitor.checkpoint();
  });
  while (steps == 0) endless.lend(1);
  endless.cancel();
  const int before = steps;
  while (endless.lend(1)) {
  }
  EXPECT_EQ(steps, before);

  BackgroundJob failing(
      [](Monitor& monitor) { monitor.aside([] { throw InputError("planted"); }); });
  EXPECT_THROW(while (failing.lend(1)){}, InputError);
  const BackgroundJob never_lent([](Monitor& /*monitor*/) { ADD_FAILURE(); });
}

}  // namespace

}  // namespace embers::test
