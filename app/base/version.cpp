#include "base/version.hpp"

namespace embers {

std::string_view version() { return EMBERS_VERSION; }

bool host_is_debug_build() {
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(_DEBUG))
  return false;
#else
  return true;
#endif
}

}  // namespace embers
