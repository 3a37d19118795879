#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "demo/status/count_search.hpp"
#include "demo/status/history.hpp"
#include "demo/status/rates.hpp"
#include "demo/ui/graph_scale.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

void add_frames(History& history, uint64_t first, uint64_t count, double step_ms) {
  for (uint64_t number = first; number < first + count; ++number) {
    FrameSample sample{number};
    sample.ms[Timing::main_kernel] = step_ms;
    sample.ms[Timing::swap] = 1;
    sample.close(step_ms + 3);
    history.add(sample);
  }
  history.refresh();
}

using ChangeKind = SettingChange::Kind;

void change(History& history, uint64_t frame, SettingChange what) {
  if (what.what == "local size") what.kind = ChangeKind::local_size;
  history.mark({frame, {what}});
}

double step_of(const Summary& summary) { return summary[Timing::main_kernel].median; }

TEST(Stats, AreByNearestRank) {
  std::vector<double> samples(200);
  std::iota(samples.rbegin(), samples.rend(), 1);
  const Stats stats = summarise(samples);
  EXPECT_EQ(
      std::tuple(stats.count, stats.min, stats.median, stats.mean, stats.p95, stats.p99, stats.max),
      std::tuple(200U, 1, 100.5, 100.5, 190, 198, 200));
  EXPECT_EQ(summarise({}).count, 0U);

  Summary summary;
  summary[Timing::frame] = stats;
  EXPECT_DOUBLE_EQ(rates_of({.kernels = {{}}}, summary).one_percent_low_fps, 1000 / 199.5);
}

TEST(Timing, TheTableIsInTheEnumsOrder) {
  for (size_t i = 0; i < timing_table.size(); ++i) EXPECT_EQ(index_of(timing_table.at(i).id), i);
}

TEST(History, LeavesOutWarmUpAndWhatCameBeforeAChange) {
  History history;
  add_frames(history, 0, 50, 1);
  change(history, 50, {"local size", "128", "16"});
  add_frames(history, 50, History::warm_up_frames, 99);
  add_frames(history, 55, 20, 2);
  EXPECT_EQ(history.summary()[Timing::main_kernel].count, 20U);
  EXPECT_EQ(history.summary()[Timing::main_kernel].max, 2);
  const Mark& mark = history.marks().back();
  EXPECT_EQ(mark.label(), "local size 128 to 16");
  EXPECT_EQ(std::tuple(step_of(mark.before), step_of(mark.after), mark.after[Timing::work].median),
            std::tuple(1, 2, 4));
}

TEST(History, OneDragLeavesOneMark) {
  History history;
  add_frames(history, 0, 50, 1);
  change(history, 50, {"local size", "128", "64"});
  add_frames(history, 50, 2, 5);
  change(history, 52, {"local size", "64", "32"});
  ASSERT_EQ(history.marks().size(), 1U);
  EXPECT_EQ(history.marks()[0].label(), "local size 128 to 32");
  EXPECT_EQ(step_of(history.marks()[0].before), 1);
}

TEST(History, SwitchingToTheOverlayKeepsTheComparison) {
  History history;
  change(history, 0, {"local size", "128", "64"});
  add_frames(history, 0, 50, 3);
  change(history, 50, {"ui", "panel", "overlay", ChangeKind::incidental});
  change(history, 50, {"paused", "", "", ChangeKind::pause});
  ASSERT_NE(history.last_experiment(), nullptr);
  EXPECT_EQ(step_of(history.last_experiment()->after), 3);
}

TEST(History, AWalkThroughTheLocalSizesComparesWithWhereItBegan) {
  History history;
  add_frames(history, 0, 50, 1);
  uint64_t frame = 50;
  int now = 256;
  const auto walk = [&](std::initializer_list<int> sizes, uint64_t frames_each) {
    for (const int size : sizes) {
      change(history, frame,
             {"local size", std::to_string(std::exchange(now, size)), std::to_string(size)});
      add_frames(history, std::exchange(frame, frame + frames_each), frames_each, 256.0 / size);
    }
    add_frames(history, std::exchange(frame, frame + 50), 50, 256.0 / now);
    const Mark& mark = *history.last_experiment();
    return mark.label() + ": " + mark.effect_on(Timing::main_kernel).words;
  };
  EXPECT_EQ(walk({128, 64, 32}, 50), "local size 256 to 32: 8.0 times slower");
  EXPECT_EQ(walk({64, 128, 256}, 50), "local size 32 to 256: 8.0 times faster");
  EXPECT_EQ(walk({512, 1024}, 50), "local size 256 to 1024: 4.0 times faster");
  EXPECT_EQ(walk({512, 1024, 2048}, 0), "local size 1024 to 2048: 2.0 times faster");
}

TEST(History, NamesAChangeThatCameBeforeTheLastWasTimed) {
  History history;
  add_frames(history, 0, 50, 1);
  change(history, 50, {"build", "release", "debug"});
  change(history, 50, {"local size", "256", "1024"});
  add_frames(history, 50, 20, 97);
  EXPECT_EQ(history.last_experiment()->label(), "build release to debug, local size 256 to 1024");
}

TEST(History, ANewSceneHasNoneOfTheOldOnesTimes) {
  History history;
  change(history, 0, {"local size", "128", "64"});
  add_frames(history, 0, 50, 3);
  change(history, 50, {"scene", "fountain", "fluid", ChangeKind::scene});
  history.refresh();
  EXPECT_EQ(history.latest()[Timing::main_kernel].count, 0U);
  EXPECT_TRUE(history.frames().empty());
  EXPECT_EQ(history.last_experiment(), nullptr);
}

TEST(Graph, ReachesAFewSlowFramesAndLabelsEachStretchWithItsOwnSetting) {
  History history;
  add_frames(history, 0, 900, 2);
  change(history, 900, {"build", "release", "debug"});
  add_frames(history, 900, 3, 63);
  const GraphScale scale(history);
  EXPECT_GT(scale.top_ms, 65);
  ASSERT_EQ(scale.stretches.size(), 2U);
  EXPECT_EQ(scale.stretches[0].label + " " + scale.stretches[1].label, "release debug");
  for (const GraphColumn& column : scale.columns)
    EXPECT_EQ(column.frame->sample.number >= 900, column.start_ms >= scale.stretches[1].start_ms);
}

TEST(History, IsBounded) {
  History history;
  add_frames(history, 0, 5000, 1);
  EXPECT_EQ(history.summary()[Timing::frame].count, History::window_frames);
  for (int n = 0; n < 100; ++n) {
    add_frames(history, 5000, 20, 1);
    change(history, 5000, {std::to_string(n)});
  }
  EXPECT_EQ(history.marks().size(), History::max_marks);
}

uint64_t search(uint64_t start, uint64_t most, double fixed_ms, double ms_each) {
  CountSearch search(start, most, 16);
  for (int tries = 0; search.candidate(); ++tries) {
    const double ms = fixed_ms + ms_each * static_cast<double>(*search.candidate());
    if (tries == 30) throw Error("the search does not end");
    search.record(ms);
  }
  return search.best();
}

TEST(CountSearch, EndsJustUnderTheTarget) {
  for (const uint64_t start : {uint64_t{1}, mebi, 4 * gibi}) {
    const uint64_t best = search(start, 5 * gibi, 2, 1e-6);
    EXPECT_LE(best, 14'000'000U);
    EXPECT_GE(best, 13'100'000U);
  }
  EXPECT_EQ(search(mebi, 3'000'001, 2, 1e-9), 3'000'001U);
  EXPECT_EQ(search(mebi, gibi, 20, 0), 0U);
}

TEST(History, LeavesDisturbedFramesOutOfItsStatistics) {
  History history;
  for (uint64_t number = 0; number < 40; ++number) {
    FrameSample sample{.number = number, .disturbed = number >= 15};
    sample.close(sample.disturbed ? 50 : 10);
    history.add(sample);
  }
  history.refresh();
  EXPECT_EQ(history.frames().size(), 40U);
  EXPECT_EQ(history.summary()[Timing::frame].count, 10U);
  EXPECT_EQ(history.summary()[Timing::frame].max, 10);
}

}  // namespace
}  // namespace embers::test
