// One command of the program's on its way to the driver, and the timing of it.
#pragma once

#include "layer/state.hpp"

namespace embers::layer {

// A part of a buffer in bytes, or of an image in pixels.
struct Region {
  cl_mem memory = nullptr;
  size_t bytes = 0;
  bool is_image = false;
  std::array<size_t, 3> origin{};
  std::array<size_t, 3> sides{};
};

struct Snapshot {
  std::unique_ptr<char[]> data;
  size_t bytes = 0;
};

class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event);
  ~Submission();
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  // Reads what the region holds just before the command runs, without blocking. Null if it cannot.
  // The data is there when `then` is called, or the command's own.
  std::shared_ptr<Snapshot> snapshot(const Region& region,
                                     std::function<void(const Snapshot&)> then = {});

  // `enqueue` takes the wait list and the event.
  template <class Enqueue>
  cl_int send(Enqueue enqueue) {
    begin();
    return end(enqueue(wait_count_, waits_, wanted_event()));
  }

  // For one that can only fail.
  template <class Enqueue>
  cl_int pass_on(Enqueue enqueue) const {
    return enqueue(wait_count_, waits_, event_);
  }

  // Null for a handle that is no queue.
  const Queue* queue() const { return queue_; }

  Command command;
  Series* series = nullptr;
  std::function<void(Nanoseconds)> then;  // see `Pending`

 private:
  void begin();
  cl_int end(cl_int status);
  cl_event* wanted_event() { return event_ != nullptr || !command.is_timed ? event_ : &own_event_; }

  cl_command_queue handle_;
  Queue* queue_;
  cl_uint wait_count_;
  const cl_event* waits_;
  cl_event* event_;
  cl_event own_event_ = nullptr;
  std::shared_lock<std::shared_mutex> unswitched_;
  std::vector<cl_event> snapshots_;
  std::vector<cl_event> all_waits_;
};

// For commands with this `key`, and about this `size`.
Series& series_of(State& own, uint64_t key, uint64_t size);

// Records the commands that have finished, and lets go of their events.
void harvest(cl_command_queue handle);
void harvest_all();

// Null for a handle that is no queue.
Queue* queue_of(cl_command_queue queue);

// Notes that a command uses the memory.
void touch(State& own, Memory& memory, Command& command);

}  // namespace embers::layer
