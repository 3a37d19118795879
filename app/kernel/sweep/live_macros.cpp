#include "base/text.hpp"
#include "kernel/job/tuning_space.hpp"
#include "kernel/source/source_text.hpp"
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

// It stands only in the bodies of functions that the kernel does not call.
bool serves_others(const SourceText& text, std::string_view entry, std::string_view name) {
  const std::vector<size_t> reached = text.reached_from(entry);
  const bool pastes_names = text.source.find("##") != std::string_view::npos;
  bool is_seen = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at].text != name) continue;
    is_seen = true;
    if (std::ranges::count(reached, at) > 0 ||
        std::ranges::none_of(text.functions, [&](const SourceText::Function& function) {
          return (function.is_kernel || !pastes_names) && function.body.first < at &&
                 at < function.body.last;
        }))
      return false;
  }
  return is_seen;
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

void require_live_macros(WorkerLink& worker, std::string_view entry) {
  const Job& job = worker.version(0);
  const TuningSpace space(job);
  const SourceText text(job.kernel->source);
  for (const auto& [name, values] : space.parameters) {
    std::optional<Place> own_definition;
    bool is_guarded = false;
    bool is_in_pragma = false;  // where a compiler may pass over what it cannot read
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at].text != name) continue;
      is_guarded |= text.is(at - 1, "ifndef ifdef defined") || text.is(at - 2, "defined");
      is_in_pragma |= text.is(at - 2, "pragma") || text.is(at - 3, "pragma");
      if (text.is(at - 1, "define undef") && !own_definition) own_definition = text.place_of(at);
    }
    const bool is_overridden = own_definition && !is_guarded;
    if (shapes_launch(job, name) && !is_overridden) continue;
    // Sizes are worked out before the build, and cannot take the probe's value.
    const bool is_live =
        !shapes_launch(job, name) && !serves_others(text, entry, name) &&
        ((is_in_pragma && !is_overridden) || reaches_compiler(worker, space, name));
    if (is_live) continue;
    if (is_overridden)
      throw InputError(
          "--tune: {} sets {} itself, so every value would build the same kernel. Put #ifndef {} "
          "around that line.",
          own_definition->name(), name, name);
    throw InputError(
        "--tune: nothing in {} or in its sizes uses the value of {}, so every value would build "
        "the same kernel. Check its spelling.",
        entry, name);
  }
}

}  // namespace embers
