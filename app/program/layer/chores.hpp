// Work of the layer's that the program need not wait for. A thread does it some time later, so that
// a short loop has ended by then.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

#include "program/layer/records.hpp"

namespace embers::layer {

// Call none of these with the state locked: a chore may hold OpenCL objects.
class Chores {
 public:
  // The more `bytes` it has to read from the device, the longer it is put off.
  void add(uint64_t number, uint64_t bytes, std::function<void()> work);
  void cancel(uint64_t number);
  uint64_t new_number() { return ++numbers_; }

  // Starts all of them now.
  void hurry();

  // The same, and it waits for them.
  void finish();

 private:
  struct Chore {
    Nanoseconds due = 0;
    std::function<void()> work;
  };

  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint64_t, Chore> waiting_;
  std::atomic<uint64_t> numbers_ = 0;
  uint64_t done_ = 0;
  bool has_thread_ = false;
};

}  // namespace embers::layer
