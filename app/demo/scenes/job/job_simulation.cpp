#include "demo/scenes/job/job_simulation.hpp"

#include "demo/scenes/declarations.hpp"
#include "demo/scenes/finish.hpp"
#include "demo/scenes/job/job_scene.hpp"
#include "demo/scenes/output_stage.hpp"

namespace embers {
namespace {

// The program that takes a job's points to the output stages.
const Scene& plotting_scene() {
  static constexpr auto range = std::to_array<Parameter>({{"least"}, {"slope"}});
  static const Scene scene =
      with_output_stage({.code = {.file = "kernels/job/points.cl",
                                  .before = {"kernels/job/numbers.cl", "kernels/view.cl"},
                                  .after = {"kernels/schedule.cl"}},
                         .parameters = range});
  return scene;
}

Program build_painter(const ClContext& context, const Defines& macros) {
  std::string source;
  for (const auto& [name, value] : macros) source += fmt::format("#define {} {}\n", name, value);
  for (const char* file : {"kernels/picture.cl", "kernels/job/numbers.cl", "kernels/job/paint.cl"})
    source += kernel_source(file);
  return build_program(context, source);
}

// OpenGL takes floats that lie side by side.
bool is_attribute(const DrawnNumbers& numbers) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i].scalar.name != "float" || numbers[i].place != numbers[0].place ||
        numbers[i].offset != numbers[0].offset + 4 * i || numbers[i].stride > 2048)
      return false;
  }
  return true;
}

// Empty if OpenGL cannot draw the arguments themselves.
std::vector<size_t> shareable_places(const StepProgram& program, const KernelArguments& memory,
                                     const Drawing& drawing) {
  if (!is_attribute(drawing.position) || !is_attribute(drawing.tint)) return {};
  std::set<size_t> places;
  for (const size_t place : drawing.places()) places.merge(program.swapped_with(place));
  for (const ArgumentSpec& spec : program.arguments) {
    const bool is_shared = places.contains(spec.place);
    if (!spec.parent.empty() && (is_shared || places.contains(memory.region(spec).owner)))
      return {};
    if (is_shared && (spec.kind != ArgumentSpec::Kind::buffer || memory.region(spec).bytes > gibi))
      return {};
  }
  return {places.begin(), places.end()};
}

}  // namespace

void JobSimulation::build(const Simulation* earlier, const Simulation* other) {
  if (earlier == nullptr || earlier->spec.job != spec.job || earlier->spec.build != spec.build ||
      earlier->spec.options != spec.options) {
    program_ = std::make_shared<StepProgram>(context, spec.job->built_as(spec.build, spec.options));
    launcher = std::make_shared<Launcher>(program_->steps.front().build->program);
  }
  if (earlier == nullptr) plotter = nullptr;
  if (earlier == nullptr || !starts_like(*earlier)) {
    // What is drawn depends on the sizes of the memory, so that is made here and not in `fill`.
    state = nullptr;
    fresh_ = std::make_shared<JobState>(JobState{StepMemory(context, *program_)});
  }
  drawing_ = drawing_of(*program_, (state ? job_state() : *fresh_).steps.memory);
  prepare_drawing();
  finisher = nullptr;
  if (!drawing_.is_picture()) provide_finisher(*this, other);
  declared_home_ = declarations_of(spec.users_file.get(), true).settings.camera;
  declared_light_ = style.light_m2;
  if (state) take_fit();
}

void JobSimulation::prepare_drawing() {
  shared_places_.clear();
  if (spec.output == OutputStage::points)
    shared_places_ =
        shareable_places(*program_, (state ? job_state() : *fresh_).steps.memory, drawing_);
  // It is Embers' own, so no debug build and no option of the user's touches it.
  const ProgramSpec wanted{.scene = &plotting_scene(),
                           .output = spec.output,
                           .items_per_work_item = spec.items_per_work_item,
                           .tile_side = spec.tile_side,
                           .wide_atomics = spec.wide_atomics,
                           .on_cpu = spec.on_cpu,
                           .may_saturate = spec.may_saturate,
                           .is_coloured = spec.is_coloured,
                           .is_shadowed = spec.is_shadowed,
                           .is_defocused = spec.is_defocused,
                           .spares = 3,
                           .macros = drawing_.macros()};
  if (std::exchange(plotter_spec_, wanted) == wanted && plotter) return;
  plotter = std::make_shared<Launcher>(drawing_.is_picture() ? build_painter(context, wanted.macros)
                                                             : build_scene(context, wanted));
}

bool JobSimulation::starts_like(const Simulation& other) const {
  const auto* job = dynamic_cast<const JobSimulation*>(&other);
  return job != nullptr && count == other.count &&
         spec.users_file->path == other.spec.users_file->path &&
         (program_ == job->program_ || program_->has_memory_of(*job->program_));
}

bool JobSimulation::fill(const Simulation* /*earlier*/) {
  state = std::make_shared<ParticleState>(context, 0, 1, std::vector<size_t>(), 1);
  state->chunks.push_back({0, static_cast<cl_uint>(count), static_cast<cl_uint>(count)});
  state->job = fresh_ ? std::exchange(fresh_, nullptr)
                      : std::make_shared<JobState>(JobState{StepMemory(context, *program_)});
  step_number = 0;
  return populate();
}

bool JobSimulation::populate() {
  job_state().feeds = {.sliders = parameters};
  launch_steps(true);
  take_sample(false);
  follow_view();
  return true;
}

size_t JobSimulation::usual_local_size(size_t row) const {
  return row < program_->frame_steps().size() ? program_->steps[row].usual_size
                                              : Simulation::usual_local_size(row);
}

std::string_view JobSimulation::function_of(size_t row) const {
  return row < program_->frame_steps().size() ? program_->steps[row].function
                                              : Simulation::function_of(row);
}

// Any size that might not run has been through the dry run.
void JobSimulation::try_local_sizes() const {
  for (const KernelWork& kernel : kernels(true)) {
    const size_t row = scene().kernel_index(kernel.name);
    if (row < program_->frame_steps().size()) {
      program_->steps[row].shape(kernel.local_size);
    } else if (const size_t limit = context.size_limit(kernel_object(kernel.name));
               kernel.local_size > limit) {
      throw InputError(
          "the driver promises {} work-items a group for the {} kernel: choose that or less.",
          limit, kernel.name);
    }
  }
}

std::vector<KernelWork> JobSimulation::work(bool moving) const {
  std::vector<KernelWork> list;
  for (size_t row = 0; moving && row < program_->frame_steps().size(); ++row) {
    KernelWork& kernel = list.emplace_back(KernelWork{{}, scene().kernels[row].name});
    const BuiltStep& step = program_->steps[row];
    kernel.work_items = step.build->global.total() * step.times * program_->repeats;
    for (const auto& [size, shape] : step.shapes) {
      if (size != driver_local_size) kernel.sizes.push_back(size);
      if (size == local_sizes[row]) kernel.shape = shape.range();
    }
  }
  if (drawing_.is_picture()) {
    list.push_back({{}, "paint"});
  } else if (shared_places_.empty()) {
    for (const KernelWork& kernel : stage_work(*this, "plot"))
      list.push_back(kernel.name == "plot" ? KernelWork{{}, "plot"} : kernel);
  } else if (!moving) {
    list.push_back({{}, "sample"});
  }
  return list;
}

std::vector<size_t> JobSimulation::output_bytes() const {
  if (shared_places_.empty()) return Simulation::output_bytes();
  std::vector<size_t> sizes;
  for (const size_t place : shared_places_)
    sizes.push_back(job_state().steps.memory.region(program_->arguments[place]).bytes);
  return sizes;
}

std::optional<VertexLayout> JobSimulation::vertex_layout() const {
  if (shared_places_.empty()) return std::nullopt;
  const auto floats = [&](const DrawnNumbers& numbers) -> VertexLayout::Floats {
    if (numbers.empty()) return {};
    const auto buffer =
        std::ranges::find(shared_places_, job_state().steps.holder(numbers[0].place));
    return {static_cast<size_t>(buffer - shared_places_.begin()), numbers[0].offset,
            numbers[0].stride, numbers.size()};
  };
  return VertexLayout{floats(drawing_.position), floats(drawing_.tint), tint_range()};
}

void JobSimulation::begin_frame(Outputs outputs) {
  JobState& job = job_state();
  shared_.clear();
  for (size_t i = 0; i < shared_places_.size(); ++i) {
    shared_[shared_places_[i]] = outputs[i];
    if (!job.is_in_outputs)
      job.steps.memory.copy_to(program_->arguments[shared_places_[i]], outputs[i]);
  }
  job.is_in_outputs = !shared_places_.empty();
}

void JobSimulation::take_back(Outputs outputs) const {
  JobState& job = job_state();
  const std::vector<size_t> sizes = output_bytes();
  for (size_t i = 0; i < shared_places_.size(); ++i)
    context.queue.enqueueCopyBuffer(outputs[i],
                                    job.steps.memory.buffer(program_->arguments[shared_places_[i]]),
                                    0, 0, sizes[i]);
  job.is_in_outputs = false;
}

void JobSimulation::launch_steps(bool is_start) {
  JobState& job = job_state();
  job.steps.walk(
      *program_, is_start, job.feeds, [&](size_t index, std::span<const ArgumentSpec> arguments) {
        const BuiltStep& step = program_->steps[index];
        const Enqueued work =
            job.steps.enqueue(context, step, launcher->kernel(step.function), arguments,
                              is_start ? step.usual_size : local_sizes[index], shared_);
        if (!is_start)
          add_launch({work, kernel_timing(index), scene().kernels[index].name, step.function});
      });
}

void JobSimulation::advance(const FrameInput& input) {
  job_state().feeds = {step_number - 1, mouse_of(input), parameters};
  launch_steps(false);
}

void JobSimulation::draw(const FrameInput& input, Outputs outputs) {
  const bool is_direct = !shared_places_.empty();
  if (is_direct && !input.moving) take_sample(true);
  if (input.moving && is_sample_due()) take_sample(false);
  if (drawing_.is_picture() && input.shown) paint(input, outputs[0]);
  if (!drawing_.is_picture() && !is_direct) {
    const std::array<cl::Buffer, 4> from = sources();
    state->chunks.front().stored = from[0];
    data = {from[1], from[2], from[3]};
    launch_stage(*this, "plot", false, input, outputs);
  }
  shared_.clear();  // it must not outlive them
}

std::array<cl::Buffer, 4> JobSimulation::sources() const {
  JobState& job = job_state();
  std::array<cl::Buffer, 4> buffers;
  size_t source = 0;
  for (const size_t place : drawing_.places()) {
    const ArgumentSpec drawn = job.steps.held(program_->arguments[place]);
    cl::Buffer& buffer = buffers.at(source++);
    buffer =
        shared_.contains(drawn.place) ? shared_.at(drawn.place) : job.steps.memory.buffer(drawn);
    if (buffer() != nullptr) continue;
    buffer = ParticleState::sized(job.pixels[place], context, job.steps.memory.region(drawn).bytes);
    job.steps.memory.copy_to(drawn, buffer);
  }
  return buffers;
}

std::vector<Reading> JobSimulation::readings() {
  const auto [low, high] = drawing_.range.value_or(job_state().fit.tints());
  std::string text = fmt::format("Drawing '{}'", one_line(drawing_.name, 40));
  if (!drawing_.tint.empty() && !drawing_.is_coloured)
    text += fmt::format(", with colours from {:.3g} to {:.3g}", low, high);
  return {{"drawn", static_cast<double>(count), text}};
}

std::vector<Warning> JobSimulation::take_faults() const {
  std::vector<Warning> warnings = type_warnings(program_->signature, program_->arguments);
  append(warnings, program_->builds.warnings);
  for (const BuiltStep& step : program_->frame_steps()) {
    const uint64_t items = step.build->global.total();
    if (step.shapes.size() > 1 && items > 1024 && step.usual_size < 8 &&
        step.shapes.lower_bound(8) == step.shapes.upper_bound(256))
      warnings.push_back(
          {"local-size", fmt::format("No sensible local size divides the global size of {}. Guard "
                                     "the range in the kernel, and add --pad.",
                                     step.name())});
  }
  if (const std::string name = job_state().steps.memory.overrun(); !name.empty())
    warnings.push_back(
        {"kernel-index",
         fmt::format("A kernel has written past the end of '{}', by step {}.", name, step_number)});
  return warnings;
}

}  // namespace embers
