#include "cli/commands.hpp"

#ifdef _WIN32
// On a laptop, NVIDIA's and AMD's drivers give the faster GPU to a program that exports these.
extern "C" {
__declspec(dllexport) unsigned long NvOptimusEnablement = 1;
__declspec(dllexport) int AmdPowerXpressRequestHighPerformance = 1;
}
#endif

int main(int argc, char** argv) { return embers::run_command_line(argc, argv); }
