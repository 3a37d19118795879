#include "measure/attendant.hpp"

#include <utility>

namespace embers {

Attendant::~Attendant() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (helper_.joinable()) helper_.join();
}

void Attendant::aside(const std::function<void()>& work) {
  if (!attend_) return work();
  if (!helper_.joinable()) helper_ = std::thread([this] { serve(); });
  std::future<void> done;
  {
    const std::lock_guard lock(mutex_);
    work_ = std::packaged_task<void()>(work);
    done = work_.get_future();
  }
  changed_.notify_one();
  try {
    while (done.wait_for(attend_period) != std::future_status::ready) attend_();
  } catch (...) {
    done.wait();  // the work uses the caller's variables
    throw;
  }
  stage_.clear();
  done.get();
}

void Attendant::serve() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return work_.valid() || closing_; });
    if (closing_) return;
    std::packaged_task<void()> work = std::move(work_);
    lock.unlock();
    work();
  }
}

}  // namespace embers
