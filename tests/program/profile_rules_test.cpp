// The arithmetic and the rules of `embers profile`, on made-up records.
#include <gtest/gtest.h>

#include "program/records/habit_counter.hpp"
#include "program/records/ledger.hpp"
#include "program/records/timeline.hpp"
#include "program/replay/savings.hpp"

namespace embers::test {
namespace {

constexpr layer::Nanoseconds microsecond = 1000;
constexpr layer::Nanoseconds millisecond = 1000 * microsecond;

TEST(Timeline, CountsEachMomentOnceHoweverManyPeriodsCome) {
  constexpr int rounds = 400'000;
  Timeline timeline(0);
  for (layer::Nanoseconds at = 0; at < rounds * millisecond; at += millisecond) {
    timeline.add(Activity::waiting, {at + 100 * microsecond, at + 900 * microsecond});
    timeline.add(Activity::transfers, {at + 500 * microsecond, at + 700 * microsecond});
    timeline.add(Activity::kernels, {at, at + 600 * microsecond});
  }
  const Profile profile{.split = timeline.finish((rounds + 5) * millisecond)};
  EXPECT_NEAR(profile.ms_in(Activity::kernels), 0.6 * rounds, 1e-3);
  EXPECT_NEAR(profile.ms_in(Activity::transfers), 0.1 * rounds, 1e-3);
  EXPECT_NEAR(profile.ms_in(Activity::waiting), 0.2 * rounds, 1e-3);
  EXPECT_NEAR(profile.ms_in(Activity::host), 0.1 * rounds + 5, 1e-3);
}

TEST(QueueHistory, FitsEstimatesIntoTheRoomThatAWaitLeaves) {
  std::vector<PlacedCommand> placed;
  QueueHistory history([&](const PlacedCommand& command) { placed.push_back(command); });
  history.add(layer::Command{.call = {0, 1000}, .serial = 1, .is_timed = true});
  for (const uint64_t serial : {2, 3, 4})
    history.add(layer::Command{.call = {1000, 2000}, .serial = serial, .estimate_ns = 5000});
  history.add(layer::Waited{{2000, 20'000}, 0, true});
  EXPECT_TRUE(placed.empty());
  history.add(layer::Finished{.serial = 1, .since_queued = {3000, 8000}});
  ASSERT_EQ(placed.size(), 4U);
  EXPECT_EQ(placed[1].run.begin, 8000);
  EXPECT_EQ(placed[2].length, 5000);
  EXPECT_EQ(placed[3].length, 2000);
}

// A hundred launches of `kernel`, each followed by `work` on the host, with or without a wait.
Profile loop_of(layer::Nanoseconds kernel, layer::Nanoseconds work, bool waits) {
  Profile profile;
  HabitCounter counter(profile.habits);
  QueueHistory history([&](const PlacedCommand& command) { counter.add(command); });
  layer::Nanoseconds host = millisecond;
  layer::Nanoseconds device = 0;
  for (uint64_t serial = 1; serial <= 100; ++serial, host += work) {
    const layer::Nanoseconds start = std::max(host, device);
    device = start + kernel;
    history.add(layer::Command{.call = {host, host}, .serial = serial, .is_timed = true});
    history.add(layer::Finished{.serial = serial, .since_queued = {start - host, device - host}});
    if (waits) history.add(layer::Waited{{std::exchange(host, device), device}, 0, true});
  }
  profile.wall_ms = in_ms(std::max(host, device));
  profile.split[0] = in_ms(100 * kernel);
  return profile;
}

TEST(HostRules, AWaitCostsWhatTheLoopGainsWithoutIt) {
  for (const auto& [kernel, work] :
       {std::pair(3 * millisecond, millisecond), {millisecond, 3 * millisecond}}) {
    const Profile waiting = loop_of(kernel, work, true);
    const Profile mended = loop_of(kernel, work, false);
    const std::vector<Finding> found = host_mistakes(waiting);
    ASSERT_EQ(found.size(), 1U);
    EXPECT_EQ(found[0].id, "wait-per-launch");
    EXPECT_NEAR(found[0].cost_ms.value_or(0), waiting.wall_ms - mended.wall_ms, 3);
    EXPECT_TRUE(host_mistakes(mended).empty());
  }
  EXPECT_TRUE(host_mistakes(loop_of(10 * millisecond, 20 * microsecond, true)).empty());
}

TEST(HostRules, PageableMemoryCountsOnlyWherePinnedMeasuresFaster) {
  Profile profile{.wall_ms = 1500};
  profile.habits.pageable[to_device] = {100, 4'000'000'000, 1000};
  profile.alternatives.transfers[to_device] = {4, 40, false};
  EXPECT_TRUE(host_mistakes(profile).empty());
  profile.alternatives.transfers[to_device].pinning_pays = true;
  EXPECT_NEAR(host_mistakes(profile).at(0).cost_ms.value_or(0), 900, 1e-6);
  profile.habits.pageable[to_device].ms = 105;  // as fast as pinned memory already
  EXPECT_TRUE(host_mistakes(profile).empty());
}

// Each habit in a run of one second: at a cost that matters, and at a hundredth of it.
TEST(HostRules, EachMistakeIsToldWithItsCostOnlyWhereThatMatters) {
  struct Habit {
    const char* id;
    void (*add)(Profile&, double ms);
  };
  for (const auto& [id, add] :
       std::vector<Habit>{{"rebuilds",
                           [](Profile&run, double ms) {
                             run.habits.rebuilds = {20, 0, ms};
                             run.split[static_cast<size_t>(Activity::builds)] = ms;
                           }},
                          {"allocation-in-loop",
                           [](Profile&run, double ms) {
                             run.habits.buffers[20].calls = {50, 50 * mebi, ms};
                           }},
                          {"repeated-upload",
                           [](Profile&run, double ms) {
                             run.habits.repeated_uploads = {50, gibi, ms};
                           }},
                          {"round-trip",
                           [](Profile&run, double ms) {
                             run.habits.round_trips = {50, gibi, ms};
                           }},
                          {"small-transfers",
                           [](Profile&run, double ms) {
                             run.habits.small_transfers = {5000, 20'000, ms};
                           }},
                          {"small-launches", [](Profile&run, double ms) {
                             run.alternatives.launch_ms = 0.01;
                             run.habits.launches[0] = {{5000, 0, ms + 1}, 1};
                           }}}) {
    for (const double ms : {300.0, 3.0}) {
      Profile run{.wall_ms = 1000};
      add(run, ms);
      const auto found = host_mistakes(run);
      ASSERT_EQ(found.size(), ms > 100 ? 1U : 0U) << id;
      EXPECT_TRUE(found.empty() || (found[0].id == id && found[0].cost_ms == ms)) << id;
    }
  }
}

TEST(HostRules, ASetUpThatSpoilsTheTimesIsToldWhateverItCosts) {
  Profile run{.wall_ms = 1000};
  run.devices = {{"a CPU", "", true}};
  ProfiledKernel& kernel = run.kernels.emplace_back(ProfiledKernel{"k"});
  kernel.launches = kernel.unoptimised = {10, 0, 400};
  std::tie(kernel.optimised_share, kernel.gpu_share) = std::pair(0.5, 0.25);
  run.habits.debugger_ms = 0;
  run.habits.failures["clFinish"] = {1, 0, 1};
  std::string told;
  for (const auto& mistake : host_mistakes(run))
    told += fmt::format("{} {}; ", mistake.id, mistake.cost_ms.value_or(-1));
  EXPECT_EQ(told, "cpu-device 300; debug-kernel 200; failed-calls 1; debugger -1; ");
}

// The captures that are kept of launches with these times, where those of `specimens` were taken.
std::vector<Capture> kept_of(const std::vector<double>& launches_ms,
                             const std::vector<layer::Specimen>& specimens) {
  Profile profile;
  Ledger ledger(profile, 0, {});
  const size_t kernel = ledger.kernel_called("gather", 0);
  PlacedCommand launch;
  launch.is_timed = true;
  for (const double ms : launches_ms) {
    launch.length = static_cast<layer::Nanoseconds>(ms * millisecond);
    ledger.add_launch(kernel, launch);
  }
  for (const layer::Specimen& specimen : specimens) ledger.add_capture(kernel, {}, specimen);
  ledger.close(100 * millisecond);
  return profile.kernels.at(0).captures;
}

TEST(Ledger, WeighsCapturesByWhereTheTimeGoes) {
  std::vector<double> launches(1000, 0.1);
  launches.insert(launches.end(), 300, 1);
  launches.push_back(20);
  const std::vector<Capture> kept =
      kept_of(launches, {{1e5, true, 1}, {2e7, true, 2}, {1e6, true, 3}, {1e3, true, 4}});
  ASSERT_EQ(kept.size(), 3U);
  EXPECT_EQ(kept[0].ms, 1);
  EXPECT_NEAR(kept[1].share, 100.0 / 420, 1e-6);
}

TEST(LaunchTimes, TellsRangesApartThatTakeTheSameTime) {
  layer::LaunchTimes times;
  const auto step = [](double items) { return static_cast<uint8_t>(layer::step_of(items)); };
  for (int items = 256; items <= 2048; items += 256) times.add(1e6, step(items));
  const std::vector<layer::Specimen> specimens{{1e6, false, 1, step(1536)},
                                               {1e6, false, 2, step(256)}};
  EXPECT_EQ(times.spare(specimens, 1, false), 1U);
  EXPECT_EQ(times.spare(specimens, 2, false), std::nullopt);
  EXPECT_EQ(times.shares(specimens), (std::vector{0.75, 0.25}));
}

TEST(LaunchTimes, KeepsTheMiddleOfAShrinkingSeries) {
  layer::LaunchTimes times;
  std::vector<layer::Specimen> kept;
  const auto thin = [&](size_t most, bool is_running) {
    while (const auto spare = times.spare(kept, most, is_running))
      kept.erase(kept.begin() + static_cast<ptrdiff_t>(*spare));
  };
  for (uint64_t left = 500, due = 0; left > 0; --left) {
    const layer::Specimen launch{1000.0 * static_cast<double>(left), false, left,
                                 static_cast<uint8_t>(layer::step_of(static_cast<double>(left)))};
    times.add(launch.ns, launch.items_step);
    if (500 - left < due && left != 250 && left != 60) continue;
    due = (500 - left) * 3 / 2 + 2;
    kept.push_back(launch);
    thin(4, true);
  }
  thin(3, false);
  double mean = 0;  // by time, which makes it 333
  for (size_t i = 0; i < kept.size(); ++i)
    mean += times.shares(kept)[i] * static_cast<double>(kept[i].shape);
  EXPECT_GT(kept.size(), 1U);
  EXPECT_NEAR(mean, 333, 40);
}

TEST(Savings, AGainIsWeighedOverTheRunAndMustHoldForEveryLaunch) {
  const auto weighed = [](Rematch other, uint64_t divisor = 256) {
    Explanation explanation;
    TimedChange& change = explanation.findings.emplace_back().change;
    change.must_divide = {256};
    change.gain = {10, 1, true};
    change.size = {256};
    change.output.answer = Equality::Answer::same;
    ProfiledKernel kernel;
    kernel.launches = {50, 0, 400};
    kernel.range_divisors = {divisor, 1, 1};
    const std::vector<OtherLaunch> others{{0.4, {std::move(other)}}};
    weigh_gains(explanation, kernel, others);
    return explanation.findings;
  };
  const Finding finding = weighed({2}).at(0);
  EXPECT_NEAR(finding.factor(), 1 / 0.26, 1e-9);
  EXPECT_NEAR(finding.change.saving.value().ms, 296, 1e-9);
  EXPECT_TRUE(finding.change.is_safe());
  EXPECT_FALSE(weighed({2}, 32).at(0).change.is_safe());
  EXPECT_TRUE(weighed({2, {Equality::Answer::differs}}).empty());
  EXPECT_TRUE(weighed({0.4}).empty());
}

TEST(Ledger, KeepsAFirstLaunchOnlyIfItsRepeatIsFarFromTypical) {
  const auto keeps_first = [](double later_ms, const char* later_size) {
    return kept_of(std::vector(20, 3.0),
                   {{3.4e6, true, 1024}, {later_ms * 1e6, false, std::stoul(later_size)}})
               .at(0)
               .ms == 3.4;
  };
  EXPECT_FALSE(keeps_first(1.2, "1024")) << "a busy device slowed the others";
  EXPECT_FALSE(keeps_first(7.9, "1024")) << "a busy device slowed this one";
  EXPECT_TRUE(keeps_first(0.1, "1024")) << "the repeat has next to nothing to do";
  EXPECT_TRUE(keeps_first(1.2, "512"));
  EXPECT_FALSE(keeps_first(3, "512"));
}

}  // namespace
}  // namespace embers::test
