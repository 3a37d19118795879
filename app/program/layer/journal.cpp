#include "program/layer/journal.hpp"

#include <cstdlib>
#include <thread>
#include <utility>

namespace embers::layer {

std::string Journal::new_file(const char* extension) {
  static Nanoseconds last = 0;
  last = std::max(now(), last + 1);
  return variable_in_utf8(folder_variable) + "/" + std::to_string(own_process()) + "-" +
         std::to_string(last) + extension;
}

Ring* Journal::ring() {
  if (!std::exchange(is_opened_, true) && std::getenv(folder_variable) != nullptr) {
    const std::string path = new_file(ring_extension);
    if (create_private_file(path, nullptr, sizeof(Ring))) file_.map(path, sizeof(Ring));
  }
  auto* ring = static_cast<Ring*>(file_.data());
  return ring == nullptr || ring->is_abandoned ? nullptr : ring;
}

void Journal::write(const Record& record) {
  Ring* to = ring();
  if (to == nullptr) return;
  const uint64_t place = to->written.load(std::memory_order_relaxed);
  // Counted in sleeps, as the clock runs on while both processes are stopped.
  for (int sleeps = 0; place - to->read.load(std::memory_order_acquire) == Ring::capacity;
       ++sleeps) {
    if (sleeps == 5000) to->is_abandoned = true;
    if (to->is_abandoned) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  to->records[place % Ring::capacity] = record;
  to->written.store(place + 1, std::memory_order_release);
}

void Journal::write(const Record& record, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    TextPiece piece;
    for (size_t at = 0; !piece.is_last; at += piece.count) {
      piece.count = static_cast<uint8_t>(text.copy(piece.letters.data(), piece.letters.size(), at));
      piece.is_last = at + piece.count == text.size();
      write(piece);
    }
  }
  write(record);
}

void Journal::count_call() {
  if (Ring* to = ring()) to->calls.fetch_add(1, std::memory_order_relaxed);
}

uint16_t thread_number() {
  static std::atomic<uint16_t> threads = 0;
  thread_local const uint16_t own = ++threads;
  return own;
}

}  // namespace embers::layer
