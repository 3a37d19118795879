#pragma once

namespace embers {

// Makes Ctrl-C and SIGTERM ask for a clean end. A second one ends the process at once.
void catch_interrupts();
bool interrupted();

}  // namespace embers
