#include "program/layer/chores.hpp"

#include <algorithm>
#include <thread>

#include "program/layer/state.hpp"

namespace embers::layer {

void Chores::add(uint64_t number, uint64_t bytes, std::function<void()> work) {
  // Only now, so that it comes before whatever the driver does at the exit.
  static const bool can_wait = call_at_exit([] { state().chores.finish(); });
  const auto delay =
      static_cast<Nanoseconds>(std::min<uint64_t>(20'000'000 + 30 * bytes, 2'000'000'000));
  const std::lock_guard lock(mutex_);
  waiting_[number] = {now() + (can_wait ? delay : 0), std::move(work)};
  try {
    if (!has_thread_) std::thread([this] { serve(); }).detach();
    has_thread_ = true;
  } catch (const std::system_error&) {
    // The program has used up its threads. The next chore tries again.
  }
  changed_.notify_all();
}

void Chores::cancel(uint64_t number) {
  std::unique_lock lock(mutex_);
  const auto chore = waiting_.extract(number);
  changed_.notify_all();
  lock.unlock();
}

void Chores::hurry() {
  const std::lock_guard lock(mutex_);
  for (auto& [number, chore] : waiting_) chore.due = 0;
  changed_.notify_all();
}

// A kernel that never ends would hold the reads up, and must not hold up the exit too.
void Chores::finish() {
  const Nanoseconds begin = now();
  hurry();
  std::unique_lock lock(mutex_);
  if (!has_thread_) return;
  for (uint64_t seen = done_; has_thread_ && changed_.wait_for(lock, std::chrono::seconds(20), [&] {
         return !has_thread_ || done_ != seen;
       });)
    seen = done_;
  lock.unlock();
  Locked()->journal.write(Worked{{begin, now()}});
}

void Chores::serve() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty()) {
    const auto first =
        std::ranges::min_element(waiting_, {}, [](const auto& entry) { return entry.second.due; });
    if (const Nanoseconds left = first->second.due - now(); left > 0) {
      changed_.wait_for(lock, std::chrono::nanoseconds(left));
      continue;
    }
    std::function<void()> work = std::move(waiting_.extract(first).mapped().work);
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    ++done_;
    changed_.notify_all();
  }
  has_thread_ = false;
  changed_.notify_all();
}

}  // namespace embers::layer
