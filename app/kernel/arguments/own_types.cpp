#include "kernel/arguments/own_types.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr size_t most_members = 256;
constexpr size_t most_lanes = 4096;  // past which an array becomes a run

// A part of a type that is no struct itself: ".mass", or "" for the whole. `first` leads on to the
// first element if it is an array.
struct Member {
  std::string path;
  std::string first;
};

// A union's members overlap, so it stays bytes.
void list_members(const Source& source, const Node* record, const Member& outer,
                  std::vector<Member>& members) {
  if (record == nullptr || !outer.first.empty() || members.size() > most_members ||
      source.text_of(*record).starts_with("union"))
    return members.push_back(outer);
  const Node* inner = nullptr;  // that was defined just before a member
  for (const Node* field : record->children) {
    if (field->is(Node::Kind::record)) inner = field;
    if (!field->is(Node::Kind::field)) continue;
    const Type& type = *field->type;
    const Node* own =
        type.has("(unnamed") || type.has("(anonymous") ? inner : source.record(type.written);
    if (field->name.empty() && (own == nullptr || source.text_of(*own).starts_with("union")))
      continue;
    Member member{field->name.empty() ? outer.path : fmt::format("{}.{}", outer.path, field->name)};
    for (auto n = type.is_array ? std::ranges::count(type.plain, '[') : 0; n > 0; --n)
      member.first += "[0]";
    list_members(source, type.is_pointer ? nullptr : own, member, members);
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

OwnTypes probe_types(const ClContext& context, const Source* source,
                     const std::vector<std::string>& names,
                     const std::function<Program(const std::string&)>& build) {
  OwnTypes types;
  for (const std::string& name : names) {
    const std::string bare(names_in(name).back());  // without "struct"
    if (types.contains(bare)) continue;
    std::vector<Member> members;
    if (source != nullptr) list_members(*source, source->record(name), {}, members);
    try {
      if (members.empty()) members.emplace_back();
      types[bare] = type_from(bare, members, ask_compiler(context, name, members, true, build));
    } catch (const InputError&) {
      // A member may have no address, or the compiler may not be Clang.
      members.assign(1, {});
      types[bare] = type_from(bare, members, ask_compiler(context, name, members, false, build));
    }
    types[name] = types[bare];
  }
  return types;
}

}  // namespace embers
