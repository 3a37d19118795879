#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "demo/settings/palette.hpp"
#include "labs/labs.hpp"

namespace embers {
namespace {

// What may follow a flag or a command.
struct Offer {
  std::string words;
  bool files = false;
};

// In "N|driver|auto" the lower-case parts are words, and the others stand for a value.
Offer offer_for(std::string_view name, std::string_view values, Scenes scenes) {
  std::set<std::string> words;
  for (const std::string_view part : split(values, '|')) {
    if (!part.empty() && std::islower(static_cast<unsigned char>(part[0])) != 0 &&
        std::ranges::none_of(part, [](unsigned char letter) { return std::isupper(letter) != 0; }))
      words.emplace(part);
  }
  for (const Scene* scene : scenes) {
    if (name == "--scene") words.emplace(scene->name);
    for (const Preset& preset : scene->presets) {
      if (name == "--preset") words.emplace(preset.name);
    }
    for (const Parameter& parameter : scene->parameters) {
      if (name == "--set") words.emplace(fmt::format("{}=", parameter.name));
    }
  }
  for (const std::string_view palette : palette_names()) {
    if (name == "--palette") words.emplace(palette);
  }
  for (const Lab* lab : all_labs()) {
    if (name == "lab") words.emplace(lab->info.name);
  }
  for (const Subcommand& command : subcommands().subspan(1)) {
    if (name.empty()) words.emplace(command.name);
  }
  return {fmt::format("{}", fmt::join(words, " ")),
          values.starts_with('F') || values.ends_with(".cl") || name == "compare" ||
              name == "profile" || name == "--capture"};
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string command_names(std::string_view separator) {
  std::vector<std::string_view> names;
  for (const Subcommand& command : subcommands().subspan(1)) names.emplace_back(command.name);
  return fmt::format("{}", fmt::join(names, separator));
}

std::string bash_script(Scenes scenes) {
  std::string cases;
  const auto add = [&](std::string_view command, std::string_view previous, const Offer& offer) {
    cases += fmt::format("    {}:{}) words='{}'{} ;;\n", command, previous, offer.words,
                         offer.files ? " files=1" : "");
  };
  for (const Subcommand& command : subcommands()) {
    std::string names = "--help";
    for (const Flag& flag : flags_of(command)) {
      names += " " + flag.name;
      if (!flag.values.empty())
        add(command.name, flag.name + ":*", offer_for(flag.name, flag.values, scenes));
    }
    add(command.name, "*:-*", {names});
    add(command.name, "*", offer_for(command.name, command.operands, scenes));
  }
  return fmt::format(R"(_embers() {{
  local now=${{COMP_WORDS[COMP_CWORD]}} command='' word words='' files=''
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in {}) command=${{command:-$word}} ;; esac
  done
  word=${{COMP_WORDS[COMP_CWORD - 1]}}
  [[ $word == = ]] && word=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $now == = ]] && now=''
  case $command:$word:$now in
{}  esac
  COMPREPLY=()
  for word in $words; do [[ $word == "$now"* ]] && COMPREPLY+=("$word"); done
  [[ ${{COMPREPLY[0]-}} == *= ]] && compopt -o nospace 2>/dev/null
  [[ -z $files ]] || compopt -o default 2>/dev/null
  return 0
}}
complete -F _embers embers
)",
                     command_names("|"), cases);
}

std::string zsh_script(Scenes scenes) {
  const auto action = [](const Offer& offer) {
    if (offer.files) return std::string("_files");
    if (offer.words.ends_with('=')) return fmt::format("{{compadd -S '' {}}}", offer.words);
    return offer.words.empty() ? " " : fmt::format("({})", offer.words);
  };
  std::string cases;
  for (const Subcommand& command : subcommands()) {
    cases += fmt::format("    '{}') _arguments '--help[Show the help]'", command.name);
    for (const Flag& flag : flags_of(command)) {
      std::string spec =
          fmt::format("*{}{}[{}]", flag.name, flag.values.empty() || flag.name == "-I" ? "" : "=",
                      with_backslashes(flag.help, "[]:"));
      if (!flag.values.empty())
        spec += fmt::format(":{}:{}", with_backslashes(flag.values, ":"),
                            action(offer_for(flag.name, flag.values, scenes)));
      cases += fmt::format(" \\\n      \"{}\"", with_backslashes(spec, "\"$`"));
    }
    cases += fmt::format(" \\\n      '*: :{}' ;;\n",
                         action(offer_for(command.name, command.operands, scenes)));
  }
  return fmt::format(R"(#compdef embers
_embers() {{
  local command=${{words[1,CURRENT-1][(r)({})]}}
  case $command in
{}  esac
}}
if [[ $funcstack[1] == _embers ]]; then
  _embers "$@"
else
  (($+functions[compdef])) || {{ autoload -U compinit && compinit; }}
  compdef _embers embers
fi
)",
                     command_names("|"), cases);
}

std::string fish_script(Scenes scenes) {
  std::string script = "complete -c embers -f\ncomplete -c embers -l help -d 'Show the help'\n";
  for (const Subcommand& command : subcommands()) {
    const bool is_window = command.name.empty();
    const std::string start = fmt::format(
        "complete -c embers -n '{}__fish_seen_subcommand_from {}'", is_window ? "not " : "",
        is_window ? command_names(" ") : std::string(command.name));
    const auto rest = [](const Offer& offer) {
      return offer.files ? std::string(" -F") : fmt::format(" -f -a '{}'", offer.words);
    };
    script += start + rest(offer_for(command.name, command.operands, scenes)) + "\n";
    for (const Flag& flag : flags_of(command)) {
      const bool is_long = flag.name.starts_with("--");
      script += fmt::format(
          "{} -{} {}{} -d '{}'\n", start, is_long ? 'l' : 's', flag.name.substr(is_long ? 2 : 1),
          flag.values.empty() ? "" : " -r" + rest(offer_for(flag.name, flag.values, scenes)),
          with_backslashes(flag.help, "'\\"));
    }
  }
  return script;
}

void read_shell(Arguments& arguments, Words names) {
  constexpr auto shells = name_list("bash", "zsh", "fish");
  arguments.shell = names.size() == 1 ? canonical_name(names[0]) : "";
  if (std::ranges::count(shells, arguments.shell) == 0)
    throw InputError("completions takes a shell's name. {}", suggest("", shells));
}

void print_completions(const Arguments& arguments) {
  const auto script = arguments.shell == "bash"
                          ? bash_script
                          : (arguments.shell == "zsh" ? zsh_script : fish_script);
  print_result(script(arguments.scenes));
}

}  // namespace

const Subcommand completions_command{
    .name = "completions",
    .operands = "bash|zsh|fish",
    .help = "Print a script that completes commands and flags in your shell",
    .run = print_completions,
    .examples = {{{"Complete in bash, from the next shell on",
                   "completions bash > ~/.local/share/bash-completion/completions/embers"},
                  {"Complete in fish, now", "completions fish | source"}}},
    .read_operands = read_shell};

}  // namespace embers
