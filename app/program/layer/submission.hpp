// One command of the program's on its way to the driver, and the timing of it.
#pragma once

#include "program/layer/snapshot.hpp"

namespace embers::layer {

class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event);
  ~Submission();
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  // Copies what the region holds just before the command runs; or once that has been sent, just
  // after it. Null if it cannot. `then` is called when the copy has ended.
  using Taken = std::function<void(const std::shared_ptr<Snapshot>&)>;
  std::shared_ptr<Snapshot> snapshot(const Region& region, const Taken& then = {});

  // Whether later commands can be kept from writing before such a copy.
  bool can_look_after() const { return command.in_order || !Locked()->has_user_events; }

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
  std::function<void()> once_sent;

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
  bool is_sent_ = false;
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

inline uint64_t user_bit(uint64_t kind, uint64_t subject) {
  return uint64_t{1} << mixed(mixed(kind, 0), subject) % 64;
}

}  // namespace embers::layer
