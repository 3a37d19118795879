#include "measure/background_job.hpp"

#include <chrono>
#include <utility>

namespace embers {

BackgroundJob::BackgroundJob(std::function<void(Monitor&)> work)
    : work_(std::move(work)), thread_([this] {
        try {
          await_turn();
          work_(*this);
        } catch (const std::exception&) {
          failure_ = std::current_exception();
        }
        enter(State::ended);
      }) {}

BackgroundJob::~BackgroundJob() {
  {
    const std::lock_guard lock(mutex_);
    cancel();
  }
  changed_.notify_all();
  thread_.join();
}

bool BackgroundJob::lend(double ms, const std::function<void()>& attend) {
  std::unique_lock lock(mutex_);
  const Stopwatch lending;
  const auto has_news = [&] {
    return errand_.valid() || state_ == State::waiting || state_ == State::ended;
  };
  do {
    if (errand_.valid()) std::exchange(errand_, {})();
    if (state_ == State::waiting) {
      turn_ = lending;
      turn_ms_ = ms;
      state_ = State::running;
    }
    changed_.notify_all();
    while (!changed_.wait_for(lock, attend_period,
                              [&] { return state_ != State::running || errand_.valid(); })) {
      lock.unlock();
      attend();
      lock.lock();
    }
    // Most work aside is brief, and a whole frame's wait after each would make a sweep crawl.
  } while (
      state_ == State::running ||
      (lending.elapsed_ms() < ms &&
       changed_.wait_for(lock, std::chrono::duration<double, std::milli>(ms - lending.elapsed_ms()),
                         has_news) &&
       state_ != State::ended));
  if (state_ != State::ended) return true;
  if (failure_ && !cancelled_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return false;
}

bool BackgroundJob::checkpoint() {
  if (turn_.elapsed_ms() < turn_ms_) return false;
  await_turn();
  return true;
}

void BackgroundJob::aside(const std::function<void()>& work) {
  enter(State::aside);
  try {
    work();
  } catch (const std::exception&) {
    await_turn();
    throw;
  }
  await_turn();
}

void BackgroundJob::on_owners_thread(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  errand_ = std::packaged_task<void()>(work);
  std::future<void> done = errand_.get_future();
  changed_.notify_all();
  changed_.wait(lock, [&] { return !errand_.valid() || cancelled_; });
  if (std::exchange(errand_, {}).valid()) throw Cancelled();
  done.get();
}

void BackgroundJob::begin_stage(std::string_view what) {
  stage_ = what;
  share_ = 0;
}

void BackgroundJob::enter(State state) {
  const std::lock_guard lock(mutex_);
  state_ = state;
  changed_.notify_all();
}

void BackgroundJob::await_turn() {
  enter(State::waiting);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return state_ == State::running || cancelled_; });
  if (cancelled_) {
    state_ = State::aside;  // tidying up need not hold up the frame
    changed_.notify_all();
    throw Cancelled();
  }
}

}  // namespace embers
