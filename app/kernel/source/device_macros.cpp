#include "kernel/source/device_macros.hpp"

#include "base/text.hpp"
#include "measure/device/program.hpp"

namespace embers {

DeviceMacros MacroAsker::under(std::string_view build_options) {
  return
      [this, options = options_without_macros(build_options)](const std::set<std::string>& names) {
        if (!known_.contains({options, names})) known_[{options, names}] = ask(names, options);
        return known_.at({options, names});
      };
}

MacroAsker::Answers MacroAsker::ask(const std::set<std::string>& names,
                                    const std::string& options) const {
  constexpr size_t room = 64 * kibi;
  // The brackets keep a value with commas in one piece.
  std::string source =
      "#define EMBERS_QUOTE(x) #x\n#define EMBERS_SPELL(x) EMBERS_QUOTE(x)\n__constant char "
      "embers_text[] = \"\"\n";
  for (const std::string& name : names)
    source += fmt::format("#ifdef {0}\n\"{0}\" EMBERS_SPELL(({0})) \"\\n\"\n#endif\n", name);
  source += fmt::format(
      ";\n__kernel void embers_macros(__global char* out) {{\n"
      "for (uint i = 0; i < sizeof embers_text && i < {}; ++i) out[i] = embers_text[i]; }}\n",
      room);

  const cl::Buffer out(context_.handle, CL_MEM_READ_WRITE, room);
  context_.launch(make_kernel(build_program(context_, source, Build::release, options).handle,
                              "embers_macros", out),
                  1, 1);
  const std::vector<char> text = context_.read<char>(out, room);
  Answers answers;
  for (const std::string_view line : split({text.begin(), std::ranges::find(text, '\0')}, '\n')) {
    if (const size_t open = line.find('('); open != std::string_view::npos)
      answers.emplace(line.substr(0, open), line.substr(open + 1, line.size() - open - 2));
  }
  return answers;
}

}  // namespace embers
