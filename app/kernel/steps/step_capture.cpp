#include "kernel/steps/step_capture.hpp"

#include "base/files/output_file.hpp"
#include "kernel/arguments/data_file.hpp"

namespace embers {
namespace {

std::string spec_text(const ArgumentSpec& spec) {
  const size_t equals = argument_name(spec.text).empty() ? std::string::npos : spec.text.find('=');
  return spec.text.substr(equals + 1);
}

std::string captured_value(const ArgumentSpec& spec, const ArgumentSpec& at_start) {
  if (spec.value == at_start.value && spec.feed == ArgumentSpec::Feed::none) return spec_text(spec);
  const bool is_whole = spec.type.numbers() == 1 && !spec.type.has_reals();
  return is_whole ? spec.type.scalar().text_at(spec.value.data()) : bytes_spec(spec.value);
}

std::string captured_memory(const StepProgram& program, const KernelArguments& memory,
                            std::span<const ArgumentSpec> arguments, size_t index,
                            std::filesystem::path file) {
  const ArgumentSpec& spec = arguments[index];
  const KernelArguments::Region region = memory.region(spec);
  const auto owner = std::ranges::find(arguments, region.owner, &ArgumentSpec::place);
  if (owner != arguments.end() && &*owner != &spec && spec.kind == ArgumentSpec::Kind::buffer) {
    const size_t each = owner->type.bytes;
    return fmt::format("sub:{}:{}:{}", owner->name, region.start / each, region.bytes / each);
  }
  ArgumentSpec whole = program.arguments[region.owner];
  const std::string content = memory.read(spec);
  if (spec.kind == ArgumentSpec::Kind::buffer) whole.extent = {content.size() / whole.type.bytes};
  if (whole.type.is_struct) {
    write_file(file += ".bin", content);
    return "buffer:auto:@" + file.string();
  }
  save_npy(file += ".npy", whole, content);
  const bool is_image = spec.kind == ArgumentSpec::Kind::image;
  return fmt::format("{}:{}:{}:@{}", is_image ? "image" : (spec.is_scratch ? "scratch" : "buffer"),
                     is_image ? whole.format.name() : whole.type.name, whole.extent.name(),
                     file.string());
}

}  // namespace

std::map<size_t, Job> capture_steps(const ClContext& context, const StepProgram& program,
                                    StepMemory& memory, const Feeds& feeds,
                                    std::span<const size_t> sizes, const std::set<size_t>& wanted,
                                    const std::filesystem::path& folder) {
  std::map<size_t, Job> jobs;
  memory.walk(program, false, feeds, [&](size_t index, std::span<const ArgumentSpec> arguments) {
    const BuiltStep& step = program.steps[index];
    if (wanted.contains(index) && !jobs.contains(index)) {
      Job& job = jobs[index] = program.builds.versions[index];
      job.entry = step.name();
      job.local = step.shape(sizes[index]).name();
      job.arguments = job.sliders = job.expected = {};
      if (program.job.has_steps()) job.bytes = job.flops = "";
      for (size_t i = 0; i < arguments.size(); ++i) {
        const ArgumentSpec& spec = arguments[i];
        const std::string text = spec.has_memory() || !spec.parent.empty()
                                     ? captured_memory(program, memory.memory, arguments, i,
                                                       folder / fmt::format("{}-{}", index, i))
                                     : captured_value(spec, step.build->arguments[i]);
        job.arguments.push_back(spec.name + "=" + text);
      }
    }
    if (jobs.size() == wanted.size()) return;
    cl::Kernel kernel(step.build->program.handle, step.function.c_str());
    memory.enqueue(context, step, kernel, arguments, sizes[index]);
  });
  context.queue.finish();
  return jobs;
}

}  // namespace embers
