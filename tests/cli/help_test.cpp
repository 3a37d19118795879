#include <fmt/format.h>

#include <regex>

#include "base/files/output_file.hpp"
#include "cli/commands.hpp"
#include "support/program.hpp"

namespace embers::test {
namespace {

using Help = ProgramTest;

TEST_F(Help, GivesEachCommandItsOwnFlagsAndExamples) {
  for (const Subcommand& command : subcommands()) {
    const Outcome outcome = embers(fmt::format("{} --help", command.name));
    EXPECT_EQ(outcome.status, 0);
    for (const auto& [purpose, arguments] : command.examples) {
      const std::string example(arguments);
      EXPECT_TRUE(has(outcome.out, "embers " + example));
      const std::regex flag("--[a-z-]+");
      for (std::sregex_iterator found(example.begin(), example.end(), flag);
           found != std::sregex_iterator(); ++found)
        EXPECT_TRUE(has(outcome.out, "\n  " + found->str()));
    }
  }
  const std::string sweep = embers("sweep --help").out;
  EXPECT_TRUE(has(sweep, "--exhaustive"));
  for (const char* flag : {"--vsync", "--annotate", "--fail-if-slower", "--image"})
    EXPECT_FALSE(has(sweep, flag));
}

// Each shell's own machinery completes the line.
TEST_F(Help, CompletesInEachShell) {
  for (const std::string_view name : {"bash", "zsh", "fish"})
    write_file(file(std::string(name)), embers(fmt::format("completions {}", name)).out);
  write_file(file("try.zsh"), R"(zmodload zsh/zpty
zpty z zsh -f -i
zpty -w z 'autoload compinit; compinit -u -D; source ./zsh; LISTMAX=0'
zpty -w -n z "$1"$'\t\C-a'"echo "$'\C-e'" EN''D"$'\n'
zpty -r z seen '*END*'
print -r -- $seen)");
  const auto completions = [&](const std::string& line) {
    return std::array{
        shell(fmt::format("bash -c '. ./bash; COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - "
                          "1)); _embers; echo ${{COMPREPLY[@]}}'",
                          line))
            .out,
        shell(fmt::format("timeout 60 zsh try.zsh '{}'", line)).out,
        shell(fmt::format("HOME=$PWD fish -c 'source fish; complete -C \"{}\"'", line)).out};
  };
  for (const auto& [line, word] : {std::pair{"embers swe", "sweep"},
                                   {"embers sweep --exh", "--exhaustive"},
                                   {"embers --scene gal", "galaxy"},
                                   {"embers lab corn", "corners"},
                                   {"embers --build deb", "debug"}}) {
    for (const std::string& offered : completions(line)) EXPECT_TRUE(has(offered, word)) << line;
  }
  for (const std::string& offered : completions("embers compare --exh"))
    EXPECT_FALSE(has(offered, "--exhaustive"));
  expect_refused({{"csh", "Choose from: bash, zsh, fish"}}, "completions ");
}

}  // namespace
}  // namespace embers::test
