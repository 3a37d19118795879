#include "kernel/arguments/own_types.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr size_t most_members = 256;
constexpr size_t most_lanes = 4096;  // past which an array becomes a run

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    for (end = at; end < text.size() && is_name_letter(text[end]);) ++end;
    if (end > at) words.push_back(text.substr(at, end - at));
  }
  return words;
}

// What stands between the braces of `struct NAME {...}` or `typedef struct {...} NAME;`.
std::string_view struct_body(std::string_view code, std::string_view name) {
  for (size_t at = code.find("struct"); at != std::string_view::npos;
       at = code.find("struct", at + 1)) {
    const size_t open = code.find_first_of("{;*,=", at);
    const size_t close = code.find_first_of("{}", open + 1);
    if (open == std::string_view::npos || code[open] != '{' || close == std::string_view::npos ||
        code[close] != '}')
      continue;
    const std::string_view after = code.substr(close, code.find(';', close) - close);
    for (const std::string_view around : {code.substr(at, open - at), after}) {
      const auto words = words_of(around);
      if (std::ranges::count(words, name) > 0 &&
          (around.find(')') == std::string_view::npos ||
           around.find("__attribute__") != std::string_view::npos))
        return code.substr(open + 1, close - open - 1);
    }
  }
  return {};
}

// A part of a type that is no struct itself: ".mass", or "" for the whole. `first` leads on to the
// first element if it is an array.
struct Member {
  std::string path;
  std::string first;
};

void list_members(std::string_view code, std::string_view type, const Member& outer,
                  std::vector<Member>& members, int depth = 0) {
  const std::string_view body = outer.first.empty() && depth < 8 ? struct_body(code, type) : "";
  if (body.empty() || members.size() > most_members) return members.push_back(outer);
  for (const std::string_view declaration : split(body, ';')) {
    std::string_view member_type;
    for (const std::string_view part : split(declaration, ',')) {
      const auto words =
          words_of(part.substr(0, std::min(part.find('['), part.find("__attribute__"))));
      if (words.empty()) continue;
      if (words.size() > 1) member_type = words[words.size() - 2];
      Member member{fmt::format("{}.{}", outer.path, words.back())};
      for (auto n = std::ranges::count(part, '['); n > 0; --n) member.first += "[0]";
      list_members(code, member_type, member, members, depth + 1);
    }
  }
}

// For each member: its offset, its size, and one more than its place among the built-in types.
std::vector<cl_uint> ask_compiler(const ClContext& context, const std::string& type,
                                  const std::vector<Member>& members, bool asks_kinds,
                                  const std::function<Program(const std::string&)>& build) {
  std::string source = "\n#line 1 \"types\"\n#define EMBERS_KIND(x) (0";
  for (size_t i = 0; asks_kinds && i < built_in_types().size(); ++i) {
    const ElementType& known = built_in_types()[i];
    const std::string_view scalar = known.scalar().name;
    if ((scalar == "double" && !context.device.has_extension("cl_khr_fp64")) ||
        (scalar == "half" && known.lanes.size() > 1 &&
         !context.device.has_extension("cl_khr_fp16")))
      continue;
    source +=
        fmt::format(" + {} * __builtin_types_compatible_p(__typeof__(x), {})", i + 1, known.name);
  }
  source += fmt::format(
      ")\n__kernel void embers_types(__global uint* out, __global {}* p) {{\n*out++ = "
      "sizeof(*p);\n",
      type);
  for (const Member& member : members) {
    source += fmt::format(
        "*out++ = (__global char*)&(*p){0} - (__global char*)p; *out++ = sizeof((*p){0}); *out++ = "
        "EMBERS_KIND((*p){0}{1});\n",
        member.path, member.first);
  }
  const size_t count = 1 + 3 * members.size();
  const cl::Buffer out(context.handle, CL_MEM_READ_WRITE, count * sizeof(cl_uint));
  context.launch(make_kernel(build(source + "}\n").handle, "embers_types", out, out), 1, 1);
  return context.read<cl_uint>(out, count);
}

ElementType type_from(const std::string& name, const std::vector<Member>& members,
                      const std::vector<cl_uint>& answers) {
  if (members.front().path.empty() && answers[3] != 0) return built_in_types()[answers[3] - 1];
  ElementType type{name, answers[0], {}, true};
  for (size_t i = 0; i < members.size(); ++i) {
    const cl_uint* answer = &answers[1 + 3 * i];
    const ElementType part =
        answer[2] != 0 ? built_in_types()[answer[2] - 1] : *find_element_type("uchar");
    const size_t count = answer[1] / part.bytes;
    if (count > 1 && type.lanes.size() + count * part.lanes.size() > most_lanes) {
      for (const Lane& lane : part.lanes)
        type.lanes.push_back({answer[0] + lane.offset, lane.scalar,
                              members[i].path + "[]" + lane.member, count, part.bytes});
      continue;
    }
    for (size_t n = 0; n < count; ++n) {
      for (const Lane& lane : part.lanes) {
        type.lanes.push_back({answer[0] + n * part.bytes + lane.offset, lane.scalar,
                              members[i].path +
                                  (answer[1] > part.bytes ? fmt::format("[{}]", n) : "") +
                                  lane.member});
      }
    }
  }
  return type;
}

}  // namespace

OwnTypes probe_types(const ClContext& context, std::string_view code,
                     const std::vector<std::string>& names,
                     const std::function<Program(const std::string&)>& build) {
  OwnTypes types;
  for (const std::string& name : names) {
    const std::string bare(words_of(name).back());  // without "struct"
    if (types.contains(bare)) continue;
    std::vector<Member> members;
    list_members(code, bare, {}, members);
    try {
      if (members.empty()) members.emplace_back();
      types[bare] = type_from(bare, members, ask_compiler(context, name, members, true, build));
    } catch (const InputError&) {
      // Macros may hide the members, or the compiler may not be Clang.
      members.assign(1, {});
      types[bare] = type_from(bare, members, ask_compiler(context, name, members, false, build));
    }
    types[name] = types[bare];
  }
  return types;
}

}  // namespace embers
