// The writing end of the ring.
#pragma once

#include <string>
#include <vector>

#include "base/system/shared_file.hpp"
#include "program/layer/ring.hpp"

namespace embers::layer {

class Journal {
 public:
  // It waits while the ring is full, and gives up for good if nobody reads.
  void write(const Record& record);
  void write(const Record& record, const std::vector<std::string>& texts);

  void count_call();
  bool is_read() { return ring() != nullptr; }

  // A new path in Embers' private folder.
  std::string new_file(const char* extension);

 private:
  Ring* ring();

  bool is_opened_ = false;
  SharedFile file_;
};

// Small, and counted from 1.
uint16_t thread_number();

}  // namespace embers::layer
