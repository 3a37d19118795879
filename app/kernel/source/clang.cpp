#include "kernel/source/clang.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/error.hpp"
#include "base/files/kernel_file.hpp"
#include "base/numbers.hpp"
#include "base/system/child_process.hpp"
#include "base/text.hpp"
#include "measure/stopwatch.hpp"

namespace embers {
namespace {

constexpr int oldest_clang = 14;
constexpr size_t most_dump_bytes = 1024 * mebi;
constexpr double longest_clang_ms = 60'000;
// Clang expands no macros in a #pragma that it only copies.
constexpr std::string_view unroll_mark = "EMBERS_UNROLL";

ChildResult run_program(const std::string& program, const std::vector<std::string>& arguments,
                        std::string_view input) {
  ChildProcess child(program, arguments, true);
  std::string output;
  child.deliver(input, output);
  child.close_input();
  for (const Stopwatch watch; watch.elapsed_ms() < longest_clang_ms;) {
    if (const std::optional<ChildResult> end = child.poll(output))
      return {end->end, end->code, std::move(output)};
    if (output.size() > most_dump_bytes) break;
  }
  throw Error("the source is too large for Clang. The limits are a minute, and {} of syntax.",
              format_bytes(most_dump_bytes));
}

std::string find_clang() {
  const char* chosen = std::getenv("EMBERS_CLANG");
  std::vector<std::string> names{chosen != nullptr ? chosen : "clang"};
  for (int version = 40; chosen == nullptr && version >= oldest_clang; --version)
    names.push_back(fmt::format("clang-{}", version));
  for (const std::string& name : names) {
    try {
      if (std::atoi(run_program(name, {"-dumpversion"}, "").output.c_str()) >= oldest_clang)
        return name;
    } catch (const Error&) {
      continue;
    }
  }
  if (chosen != nullptr)
    throw Error("EMBERS_CLANG names '{}', which is not Clang {} or newer.", one_line(chosen),
                oldest_clang);
  throw Error("Clang {} or newer is not on the PATH. Install the package clang.", oldest_clang);
}

ChildResult run_clang(std::vector<std::string> arguments, std::string_view input) {
  static const std::string program = find_clang();
  arguments.insert(arguments.begin(), {"-x", "cl", "-target", "spir64", "-Wno-everything",
                                       "-fno-color-diagnostics", "-fbracket-depth=1024"});
  arguments.emplace_back("-");
  return run_program(program, arguments, input);
}

bool has_succeeded(const ChildResult& result) {
  return result.end == ChildResult::End::exited && result.code == 0;
}

Error complaint_of(const ChildResult& result) {
  const std::string_view output = result.output;
  const size_t start = output.rfind('\n', output.find("error:")) + 1;
  return Error("Clang cannot read it: {}",
               one_line(output.substr(start, output.find('\n', start) - start)));
}

// With -D, -U and -I joined to their values.
std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char letter : options) {
    std::string& word = words.back();
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      word += letter;
    } else if (!word.empty() && word != "-D" && word != "-U" && word != "-I") {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

// Those that an #if may depend on, and that the source cannot know by itself.
std::set<std::string> names_to_ask(std::string_view source) {
  std::string code = kernel_file_of("", std::string(source)).code;
  for (size_t at = 0; (at = code.find("\\\n", at)) != std::string::npos;) code.replace(at, 2, "  ");
  std::set<std::string> tested;
  std::set<std::string> reserved;
  for (const std::string_view line : split(code, '\n')) {
    const std::vector<std::string_view> words = names_in(line);
    const bool is_directive = line.starts_with('#') && !words.empty();
    const bool is_test = is_directive && (words[0].starts_with("if") || words[0] == "elif");
    if (is_directive && words[0] == "include")  // Clang follows it, so its tests are not in sight
      tested.insert({"__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "cl_khr_fp64", "cl_khr_fp16"});
    for (const std::string_view word : std::span(words).subspan(is_directive ? 1 : 0)) {
      const bool is_preprocessors =
          word.starts_with("__has_") || word.starts_with("__VA_") || word.starts_with("EMBERS_") ||
          std::ranges::count(
              name_list("defined", "__LINE__", "__FILE__", "__COUNTER__", "__DATE__", "__TIME__"),
              word) > 0;
      if (is_preprocessors) continue;
      if (is_test || word.starts_with("__OPENCL_")) tested.emplace(word);
      if (is_directive && (word.starts_with("__") || word.starts_with("cl_")))
        reserved.emplace(word);
    }
  }
  if (!tested.empty()) tested.merge(reserved);
  return tested;
}

// Any value but a whole number is left for the device's compiler to put in. With `keeps_standard`,
// it is left as Clang's own header has it.
std::string device_definitions(std::string_view source, const DeviceMacros& device_macros,
                               bool keeps_standard) {
  const std::set<std::string> names = names_to_ask(source);
  std::string text;
  if (names.empty() || !device_macros) return text;
  const std::map<std::string, std::string> values = device_macros(names);
  for (const std::string& name : names) {
    const std::string value = values.contains(name) ? values.at(name) : "";
    const bool is_whole = names_in(value).empty() && value.find('.') == std::string::npos;
    if (is_whole || !keeps_standard) text += fmt::format("#undef {}\n", name);
    if (values.contains(name) && (is_whole || !keeps_standard))
      text += fmt::format("#define {} {}\n", name, is_whole ? value : name);
  }
  return text;
}

// The parts of a macro's use have no place of their own, so those that take code are expanded too.
std::string standard_definitions() {
  std::string text =
      "#define ATOMIC_VAR_INIT(x) (x)\n#define __kernel_exec(x, type) __kernel\n"
      "#define kernel_exec(x, type) __kernel\n";
  const auto add = [&](const std::string& type) {
    text += fmt::format("#define as_{0}(x) __builtin_astype((x), {0})\n", type);
  };
  for (const std::string_view scalar :
       split("char uchar short ushort int uint long ulong half float double", ' ')) {
    for (const char* width : {"", "2", "3", "4", "8", "16"}) add(std::string(scalar) + width);
  }
  for (const char* type : {"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"}) add(type);
  return text;
}

// Clang is to count the lines as they stand, whatever #line says.
std::string unmarked(std::span<const SourceLine> lines) {
  std::string text = "#line 1\n";
  for (const SourceLine& line : lines) {
    const std::vector<std::string_view> words =
        trim(line.text).starts_with('#') ? names_in(line.text) : std::vector<std::string_view>();
    if (words.size() > 1 && words[0] == "pragma" && words[1] == "unroll") {
      text.append(unroll_mark).append(line.text.substr(line.text.find("unroll") + 6));
    } else if (words.empty() || words[0] != "line") {
      text += line.text;
    }
    text += '\n';
  }
  return text;
}

// With the places of `lines` for Clang's own marks.
std::string marked(std::string_view output, std::span<const SourceLine> lines) {
  std::string text;
  SourceLine next;
  SourceLine expected{.line = -1};
  for (std::string_view line : split(output, '\n')) {
    if (line.starts_with("# ")) {
      const size_t quote = line.find('"') + 1;
      std::from_chars(line.data() + 2, line.data() + line.size(), next.line);
      next.file = line.substr(quote, line.rfind('"') - quote);
      continue;
    }
    SourceLine place = next;
    if (next.file == "<stdin>" && next.line >= 1 && next.line <= std::ssize(lines))
      place = lines[static_cast<size_t>(next.line) - 1];
    ++next.line;
    if (line.empty()) continue;
    if (place.file != expected.file || place.line != expected.line)
      text += fmt::format("#line {} \"{}\"\n", place.line, place.file);
    expected = {.file = place.file, .line = place.line + 1};
    if (line.starts_with(unroll_mark)) {
      text += "#pragma unroll";
      line.remove_prefix(unroll_mark.size());
    }
    text.append(line).append("\n");
  }
  return text;
}

}  // namespace

Preprocessed preprocess(std::string_view source, std::string_view options,
                        const DeviceMacros& device_macros, bool has_doubles) {
  Preprocessed result{.options = {"-cl-std=CL1.2"}};
  std::vector<std::string> arguments{"-E", "-undef", "-cl-no-stdinc"};
  std::string start;
  for (const std::string& word : option_words(options)) {
    const size_t equals = std::min(word.find('='), word.size());
    if (word.starts_with("-D") || word.starts_with("-U"))
      start += fmt::format("#undef {}\n", word.substr(2, std::min(equals, word.find('(')) - 2));
    if (word.starts_with("-D"))
      start += fmt::format("#define {} {}\n", word.substr(2, equals - 2),
                           equals < word.size() ? word.substr(equals + 1) : "1");
    if (word.starts_with("-I")) result.options.push_back(word);
    if (word == "-cl-std=CL2.0" || word == "-cl-std=CL3.0") result.options[0] = word;
    if (word == "-cl-single-precision-constant") result.options.push_back(word);
  }
  if (!has_doubles) result.options.emplace_back("-cl-single-precision-constant");
  arguments.insert(arguments.end(), result.options.begin(), result.options.end());

  const std::vector<SourceLine> lines = source_lines(source);
  const ChildResult output = run_clang(
      arguments, standard_definitions() + device_definitions(source, device_macros, false) + start +
                     unmarked(lines));
  if (!has_succeeded(output)) throw complaint_of(output);
  result.text = marked(output.output, lines);
  result.macros = standard_definitions() + device_definitions(source, device_macros, true) + start;
  return result;
}

// A driver may take more than the standard that it is asked for, and only Clang's long header has
// every maker's functions.
std::string dump_syntax(std::string_view text, const std::vector<std::string>& options) {
  std::optional<Error> first;
  for (const std::vector<std::string>& more : std::vector<std::vector<std::string>>{
           {},
           {"-cl-std=CL2.0"},
           {"-cl-no-stdinc", "-Xclang", "-finclude-default-header"},
           {"-cl-std=CL2.0", "-cl-no-stdinc", "-Xclang", "-finclude-default-header"}}) {
    std::vector<std::string> arguments{"-fsyntax-only", "-Xclang", "-ast-dump=json"};
    for (const auto* list : {&options, &more})
      arguments.insert(arguments.end(), list->begin(), list->end());
    ChildResult result = run_clang(arguments, text);
    if (has_succeeded(result)) return std::move(result.output);
    if (!first) first = complaint_of(result);
  }
  throw Error(first.value());
}

std::string options_without_macros(std::string_view options) {
  std::vector<std::string> words = option_words(options);
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I") ||
           word.starts_with("-cl-std=CL1.") || word == "-Werror";
  });
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace embers
