// The tests, or with `as-embers` first, Embers itself with the tests' own scene added.
#include <gtest/gtest.h>

#include "cli/commands.hpp"
#include "support/swing_scene.hpp"

int main(int argc, char** argv) {
  const std::string_view first = argc > 1 ? argv[1] : "";
  if (first == "child") return embers::run_command_line(argc, argv);  // its own child
  if (first == "as-embers")
    return embers::run_command_line(argc - 1, argv + 1, embers::test::scenes_with_swing());
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
