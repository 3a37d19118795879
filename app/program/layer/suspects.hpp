// Uploads that may be needless. A fingerprint raises the suspicion, and from then on the host's
// data is hashed whole. Now and then it is also compared with what the device really held.
#pragma once

#include "program/layer/submission.hpp"

namespace embers::layer {

// For a region that lies within `memory`, and is packed at `host`.
void before_write(Submission& submission, Memory& memory, const Region& region, const void* host);
ReadBack before_read(Submission& submission, const Region& region, const void* host);
void after_read(ReadBack read, bool has_arrived);

}  // namespace embers::layer
