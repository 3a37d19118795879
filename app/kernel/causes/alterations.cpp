#include "kernel/causes/alterations.hpp"

#include <bit>
#include <set>

#include "base/text.hpp"
#include "kernel/causes/pattern_words.hpp"
#include "kernel/counting/prices.hpp"
#include "kernel/source/accesses.hpp"

namespace embers {
namespace {

using Sites = std::span<const Site>;

// The site's own token, or those of the macro that stands there.
std::vector<size_t> tokens_of(const SourceText& text, const Site& site) {
  const auto token = text.find(site.file, site.line, site.column);
  return token ? text.with_macros(*token) : std::vector<size_t>();
}

bool is_atomic_call(const SourceText& text, size_t at) {
  const std::string_view name = text[at].text;
  return (name.starts_with("atomic_") || name.starts_with("atom_")) && text.is(at + 1, "(") &&
         std::ranges::count(text.functions, name, &SourceText::Function::name) == 0;
}

// `opening` gets a site, how many bytes its element has in use, and a number for its array.
template <class Opening>
Edits edit_accesses(const SourceText& text, Sites sites, Opening opening) {
  struct Element {
    Access access;
    const Site* site;
    uint64_t loaded = 0, stored = 0;
  };
  std::map<TokenSpan, Element> elements;
  for (const Site& site : sites) {
    for (const Access& access : accesses_of(text, site)) {
      Element& element = elements.try_emplace(access.span, Element{access, &site}).first->second;
      // The sites of one element are its members, or else copies of one that was unrolled.
      uint64_t& bytes = site.kind == Site::Kind::store ? element.stored : element.loaded;
      const bool is_whole_struct = site.in_struct && text.is(access.span.last, "]") &&
                                   text.partner(access.span.last) == access.span.first + 1;
      bytes = is_whole_struct ? bytes + site.bytes : std::max(bytes, site.bytes);
    }
  }
  Edits edits(text);
  std::map<std::string, size_t> slots;
  for (const auto& [span, element] : elements) {
    uint64_t unit = std::bit_ceil(std::max(element.loaded, element.stored));
    while (is_strided(*element.site) && element.site->stride % static_cast<int64_t>(unit) != 0)
      unit /= 2;
    const size_t slot = slots.try_emplace(element.site->name, slots.size() % 4).first->second;
    if (const std::string start = opening(*element.site, element.access, unit, slot);
        !start.empty())
      wrap_access(text, element.access, start, edits);
  }
  if (edits.empty()) return edits;
  for (const SourceText::Function& function : text.functions)
    edits.replace(function.body.first, "{ EMBERS_LOCALS ");
  return edits;
}

Edits coalesce(const SourceText& text, Sites sites) {
  return edit_accesses(
      text, sites, [](const Site& site, const Access&, uint64_t unit, size_t slot) {
        const std::string array = fmt::format("EMBERS_START_OF_{}, {}u", site.name,
                                              std::min<uint64_t>(site.array_bytes, INT32_MAX));
        return is_strided(site) ? fmt::format("EMBERS_TRANSPOSED({}, {}u, {}, ", array,
                                              std::abs(site.stride), unit)
                                : fmt::format("EMBERS_IN_ORDER({}, {}, {}, ", array, slot, unit);
      });
}

Edits spread_banks(const SourceText& text, Sites sites, bool by_stride) {
  return edit_accesses(text, sites, [&](const Site& site, const Access&, uint64_t unit, size_t) {
    return by_stride && is_strided(site) && site.stride > 0
               ? fmt::format("EMBERS_SIDE_BY_SIDE({}, {}, ", site.stride, unit)
               : fmt::format("EMBERS_STIRRED({}, ", unit);
  });
}

Edits keep_loads(const SourceText& text, Sites sites) {
  return edit_accesses(text, sites, [&](const Site&, const Access& access, uint64_t, size_t slot) {
    const bool is_value =
        !access.vector_call && !text.is(access.span.last + 1, "= += -= *= /= ++ --");
    return is_value ? fmt::format("EMBERS_KEPT({}, ", slot) : "";
  });
}

Edits shrink_arrays(const SourceText& text, Sites sites) {
  Edits edits(text);
  for (const Site& site : sites) {
    for (const Access& access : accesses_of(text, site)) {
      for (size_t at = access.span.first + 1; at < access.span.last;
           at = std::max(at, text.partner(at)) + 1) {
        if (text.is(at, "[")) edits.wrap({at + 1, text.partner(at) - 1}, "0 * (");
      }
    }
  }
  return edits;
}

Edits thin_atomics(const SourceText& text, Sites sites) {
  Edits edits(text);
  for (const Site& site : sites) {
    for (const size_t at : tokens_of(text, site)) {
      const std::vector<TokenSpan> arguments = text.arguments_of(at);
      if (!is_atomic_call(text, at) || arguments.empty()) continue;
      const bool exchanges = text[at].text.ends_with("cmpxchg") && arguments.size() == 3;
      edits.wrap(
          {at, text.partner(at + 1)},
          fmt::format("(EMBERS_LEADS({}, {}) ? ", text.text_of(arguments[0]),
                      arguments.size() > 1 ? text.text_of(arguments[exchanges ? 2 : 1]) : "0"),
          fmt::format(" : ({}))", exchanges ? text.text_of(arguments[1]) : "0"));
    }
  }
  return edits;
}

void cheapen_division(const SourceText& text, size_t at, bool is_real, Edits& edits) {
  const bool assigns = text[at].text.ends_with('=');
  TokenSpan right{at + 1, text.unary_end(at + 1)};
  while (assigns && right.last + 1 < text.size() && !text.is(right.last + 1, "; , )"))
    right.last = std::max(right.last + 1, text.partner(right.last + 1));
  const char* macro = text[at].text[0] == '%' ? "EMBERS_REMAINDER(" : "EMBERS_QUOTIENT(";
  if (is_real) {
    edits.replace(at, assigns ? "*=" : "*");
    edits.wrap(right, "native_recip(");
  } else if (assigns) {
    edits.replace(at, "=");
    edits.wrap(right, macro + text.text_of({text.postfix_start(at - 1), at - 1}) + ",");
  } else {
    edits.replace(at, ",");
    edits.wrap({text.product_start(at - 1), right.last}, macro);
  }
}

// Only then is the experiment what the remedy asks for.
bool has_native_form(const Site& site) {
  const CostlyFunction* function = find_costly(site.name);
  return is_division(site) ? site.is_real : function != nullptr && !function->native.empty();
}

Edits cheapen(const SourceText& text, Sites sites, bool by_native_forms) {
  Edits edits(text);
  for (const Site& site : sites) {
    const CostlyFunction* function = find_costly(site.name);
    for (const size_t at : tokens_of(text, site)) {
      if (is_division(site) && text.is(at, "/ % /= %="))
        cheapen_division(text, at, site.is_real, edits);
      if (function == nullptr || text[at].text != site.name || site.name == "sincos") continue;
      if (!by_native_forms || function->native.empty()) {
        edits.replace(at, fmt::format("EMBERS_CHEAP{}", function->arguments));
      } else {
        edits.replace(
            at, site.name.starts_with("pow") ? "EMBERS_POWER" : std::string(function->native));
      }
    }
  }
  return edits;
}

// Data keeps its type: only variables, casts and the values of functions change.
Edits narrow(const SourceText& text) {
  const auto narrowed = [](std::string_view type) {
    if (type.starts_with("convert_double")) return fmt::format("convert_float{}", type.substr(14));
    const bool is_double = type.starts_with("double") &&
                           type.find_first_not_of("0123456789", 6) == std::string_view::npos;
    return is_double ? fmt::format("float{}", type.substr(6)) : std::string();
  };
  std::map<std::string_view, std::string> aliases;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.is(at, "typedef") && !narrowed(text[at + 1].text).empty())
      aliases[text[at + 2].text] = narrowed(text[at + 1].text);
    if (text.is(at, "define") && !narrowed(text[at + 2].text).empty())
      aliases[text[at + 1].text] = narrowed(text[at + 2].text);
  }
  Edits edits(text);
  for (const SourceText::Function& function : text.functions) {
    for (size_t at = function.is_kernel ? function.body.first : function.parameters.first - 2;
         at < function.body.last; ++at) {
      const std::string type =
          aliases.contains(text[at].text) ? aliases[text[at].text] : narrowed(text[at].text);
      const bool is_data = text.is(at + 1, "*") || text.is(at + 2, "[") ||
                           (text.is(at + 1, "const") && text.is(at + 2, "*"));
      if (!type.empty() && !is_data) edits.replace(at, type);
    }
  }
  return edits;
}

std::optional<Cause> cause_at(const SourceText& text, size_t at) {
  const std::string_view word = text[at].text;
  if (is_atomic_call(text, at)) return Cause::atomics;
  if (find_costly(word) != nullptr && text.is(at + 1, "(")) return Cause::slow_math;
  const bool is_double_constant = !text[at].is_name() && word.size() > 1 && word[0] != '"' &&
                                  word[0] != '\'' && word.find('.') != std::string_view::npos &&
                                  word.find_first_of("fFh") == std::string_view::npos;
  return is_double_constant || word == "double" ? std::optional(Cause::doubles) : std::nullopt;
}

}  // namespace

std::vector<Alteration> alterations_of(const SourceText& text, Cause cause, Sites sites,
                                       size_t dimensions) {
  std::vector<Alteration> ways;
  const auto add = [&](const Edits& edits, std::string experiment) {
    if (!edits.empty())
      ways.push_back({edits.apply(),
                      std::move(experiment),
                      "",
                      {},
                      cause == Cause::slow_math && std::ranges::all_of(sites, has_native_form)});
  };
  switch (cause) {
    case Cause::uncoalesced:
      add(coalesce(text, sites), "with neighbours at neighbouring addresses");
      break;
    case Cause::bank_conflicts:
      for (const bool by_stride : {true, false})
        add(spread_banks(text, sites, by_stride), "with neighbours in different banks");
      break;
    case Cause::atomics:
      add(thin_atomics(text, sites), "with the atomics left to one work-item of each group");
      break;
    case Cause::private_memory:
      add(shrink_arrays(text, sites), "with the array cut down to one element");
      break;
    case Cause::slow_math:
      add(cheapen(text, sites, true),
          std::ranges::all_of(sites,
                              [](const Site& site) { return !site.is_real && is_division(site); })
              ? "with a mask or a shift in its place"
              : "with the hardware's approximations");
      // A CPU's native_ forms are often the full functions.
      if (const Edits bare = cheapen(text, sites, false);
          !ways.empty() && bare.apply() != ways.front().source)
        ways.push_back(
            {.source = bare.apply(),
             .experiment = "with one division in place of each function",
             .remedy =
                 "The native_ forms gain nothing here. Work it out less often, or use a short "
                 "polynomial that covers your range. For a small whole power, multiply."});
      break;
    case Cause::repeated_loads:
      add(keep_loads(text, sites), "with only each work-item's first load left");
      break;
    case Cause::doubles:
      if (const Edits edits = narrow(text); !edits.empty())
        ways.push_back({edits.apply(),
                        "with float variables and -cl-single-precision-constant",
                        "-cl-single-precision-constant",
                        {},
                        true});
      ways.push_back({std::string(text.source),
                      "with the build option -cl-single-precision-constant",
                      "-cl-single-precision-constant",
                      {},
                      ways.empty()});  // else the remedy asks for more
      break;
    default:
      ways.push_back({std::string(text.source),
                      "with the same work dealt out so that no warp diverges",
                      "",
                      {{"EMBERS_ALIKE_DIMENSIONS", std::to_string(dimensions)}}});
  }
  return ways;
}

std::string with_guard(const SourceText& text, std::string_view entry) {
  Edits edits(text);
  for (const SourceText::Function& function : text.functions) {
    if (function.name == entry) edits.replace(function.body.first, "{ EMBERS_GUARD ");
  }
  return edits.empty() ? "" : edits.apply();
}

Alteration with_swap(const SourceText& text, std::string_view entry) {
  const bool asks_size = std::ranges::any_of(
      text.reached_from(entry), [&](size_t at) { return text.is(at, "get_global_size"); });
  Alteration swap{std::string(text.source),
                  "Swap get_global_id(0) with get_global_id(1)",
                  "",
                  {{"EMBERS_SWAPPED", "1"}}};
  if (asks_size) {
    swap.experiment += ", and get_global_size(0) with get_global_size(1)";
    swap.switches.emplace_back("EMBERS_SWAPPED_SIZES", "1");
  }
  return swap;
}

std::vector<Pattern> patterns_in_source(const SourceText& text, std::string_view entry) {
  std::vector<Pattern> patterns;
  for (const size_t at : text.reached_from(entry)) {
    const std::optional<Cause> cause = cause_at(text, at);
    if (!cause) continue;
    const Place& place = text.place_of(at);
    Site site{.file = place.file,
              .line = place.line,
              .column = text[at].column,
              .name = std::string(text[at].text),
              .is_real = true};
    const std::string words =
        fmt::format("This line has {}{}.", site.name,
                    cause == Cause::doubles ? ", which is in double precision" : "()");
    if (cause == Cause::atomics) site.name = text[text.is(at + 2, "&") ? at + 3 : at + 2].text;
    if (patterns.empty() || patterns.back().cause != cause || patterns.back().place != place)
      patterns.push_back({*cause, place, words, remedy_for(*cause, site)});
    patterns.back().sites.push_back(site);
  }
  return patterns;
}

}  // namespace embers
