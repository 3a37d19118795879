#pragma once

namespace embers {

// An address space. What a generic pointer leads to has none.
enum class Space { none, global, constant, local, own };

}  // namespace embers
