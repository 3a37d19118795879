#include "base/system/interrupt.hpp"
#include "base/text.hpp"
#include "kernel/job/tuning_space.hpp"
#include "kernel/source/edits.hpp"
#include "kernel/sweep/study.hpp"

namespace embers {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const size_t end = at + word.size();  // an x may stand between two sizes
    const auto joins = [&](size_t next) {
      return next < text.size() && is_name_letter(text[next]) && text[next] != 'x';
    };
    if (!joins(at - 1) && !joins(end)) return true;
  }
  return false;
}

bool shapes_launch(const Job& job, std::string_view name) {
  std::string sizes = fmt::format("{} {} {}", job.global, job.local, job.offset);
  for (const std::string& text : job.arguments)
    sizes += " " + text.substr(argument_name(text).size());
  return has_word(sizes, name);
}

// All of the file but the functions that the kernel does not call.
std::string code_of(const Source& source, std::string_view entry) {
  const std::vector<const Node*> reached = reached_from(source.kernel(entry));
  Edits others;
  for (const Node* node : source.file().children) {
    if (node->is(Node::Kind::function) && std::ranges::count(reached, node) == 0)
      others.replace(node->span, {});
  }
  return others.apply(source.text());
}

// Another macro may decide whether it does. Throws Error if the source cannot be read.
bool changes_code(Prober& prober, const TuningSpace& space, const std::string& name,
                  Job::List values, std::string_view entry) {
  if (values.size() == 1) values.push_back(values[0] + "1");
  std::set<Defines> tried;
  for (Defines defines : space.first_tries()) {
    std::string& own = std::ranges::find(defines, name, &Defines::value_type::first)->second;
    own = values[0];
    if (!tried.insert(defines).second) continue;
    const std::string first = code_of(*prober.source({.defines = defines}), entry);
    for (const std::string& value : std::span(values).subspan(1)) {
      own = value;
      if (code_of(*prober.source({.defines = defines}), entry) != first) return true;
    }
  }
  return false;
}

// The line that sets it, unless one before that asks whether it is set.
std::optional<Place> own_definition(const Job& job, std::string_view name) {
  for (const SourceLine& line : source_lines(job.kernel->source)) {
    const std::vector<std::string_view> words = names_in(line.text);
    if (!trim(line.text).starts_with('#') || words.size() < 2) continue;
    if ((words[0] == "define" || words[0] == "undef") && words[1] == name)
      return Place{std::filesystem::path(line.file).filename().string(), line.line};
    if (words[0].find("if") != std::string_view::npos && std::ranges::count(words, name) > 0) break;
  }
  return std::nullopt;
}

// If the compiler ever meets the macro, a value that is no C stops it. Another macro may decide
// that.
bool reaches_compiler(WorkerLink& worker, const TuningSpace& space, const std::string& name) {
  std::set<Defines> tried;
  for (Defines defines : space.first_tries()) {
    std::ranges::find(defines, name, &Defines::value_type::first)->second = "@";
    try {
      if (tried.insert(defines).second) worker.ask("entry", {.defines = defines});
    } catch (const InputError&) {
      return true;
    }
  }
  return false;
}

}  // namespace

void require_live_macros(Study& study, std::string_view entry) {
  const Job job = study.worker.version(0);
  const TuningSpace space(job);
  for (const auto& [name, values] : space.parameters) {
    const std::optional<Place> definition = own_definition(job, name);
    if (shapes_launch(job, name) && !definition) continue;
    try {
      if (changes_code(study.prober, space, name, values, entry)) continue;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      // A compiler may pass over what it cannot read in a #pragma.
      if (!definition && job.kernel->code.find("pragma") != std::string::npos) continue;
      if (!shapes_launch(job, name) && reaches_compiler(study.worker, space, name)) continue;
    }
    if (definition)
      throw InputError(
          "--tune: {} sets {} itself, so every value would build the same kernel. Put #ifndef {} "
          "around that line.",
          definition->name(), name, name);
    throw InputError(
        "--tune: nothing in {} or in its sizes uses the value of {}, so every value would build "
        "the same kernel. Check its spelling.",
        entry, name);
  }
}

}  // namespace embers
