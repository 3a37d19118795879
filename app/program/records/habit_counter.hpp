// Adds one process's records to the `Habits`.
#pragma once

#include <unordered_map>

#include "program/records/profile.hpp"
#include "program/records/queue_history.hpp"

namespace embers {

class HabitCounter {
 public:
  explicit HabitCounter(Habits& habits) : habits_(habits) {}

  void add(const layer::Called& called);
  void add(const layer::Built& built);
  void add(const layer::MadeAgain& made);
  void add(const layer::Compared& compared);
  void add(const PlacedCommand& command);

  // Some habits are known only at the end.
  void close();

 private:
  // Of a queue, since its last launch.
  struct Stretch {
    bool follows_launch = false;
    size_t transfers = 0;
    layer::Nanoseconds longest_wait = 0;
    Amount small_run;
    size_t small_in_a_row = 0;
  };

  struct Suspect {
    Amount amount;
    std::array<Amount, 2> pageable;
    bool is_confirmed = false;
    bool is_refuted = false;
  };

  struct Family {
    uint64_t members = 0;
    Amount later;
  };

  struct Build {
    uint64_t count = 0;
    bool is_variant = false;
  };

  void add_launch(const PlacedCommand& launch, Stretch& stretch);
  void add_transfer(const PlacedCommand& transfer, Stretch& stretch);
  Suspect* suspect(layer::Suspicion suspicion, uint32_t subject);

  Habits& habits_;
  std::unordered_map<uint64_t, Stretch> stretches_;
  std::map<std::pair<layer::Suspicion, uint32_t>, Suspect> suspects_;
  std::deque<PlacedCommand> reads_;
  std::unordered_map<uint64_t, Build> builds_;
  std::unordered_map<uint64_t, Family> families_;
  layer::Nanoseconds kernels_end_ = 0;
};

}  // namespace embers
