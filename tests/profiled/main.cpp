// profiled NAME [WORD]: one of the small OpenCL programs that `embers profile` is tried on.
#include <cstdio>

#include "profiled/rig.hpp"

int main(int argc, char** argv) {
  using namespace embers::profiled;
  Programs all = mistakes();
  all.merge(manners());
  all.merge(replays());
  if (argc > 1 && all.contains(argv[1])) {
    all[argv[1]](argc > 2 ? argv[2] : "");
    return 0;
  }
  for (const auto& [name, program] : all) std::puts(name.c_str());
  return 0;
}
