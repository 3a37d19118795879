#include "cli/commands.hpp"

int main(int argc, char** argv) { return embers::run_command_line(argc, argv); }
