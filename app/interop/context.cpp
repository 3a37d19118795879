#include <map>

#include "trial.hpp"
#include "way.hpp"

namespace embers::interop {
namespace {

std::shared_ptr<Way> way_of(Path path, Link link) {
  constexpr std::array ways{way_by_gl_sharing, way_by_external_memory, way_by_mapping,
                            way_by_copying};
  return ways.at(static_cast<size_t>(path))(std::move(link));
}

template <class Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some values are handles
  check(clGetCommandQueueInfo(queue, what, sizeof(Value), &value, nullptr),
        "clGetCommandQueueInfo");
  return value;
}

void require_order(cl_command_queue_properties properties) {
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    throw Error("a release must follow the kernels, so the queue must be in order.");
}

std::string reason_against(const GlLoader& loader, cl_device_id device, Path path) {
  return path == Path::gl_sharing ? risk_of_gl_sharing(loader, device)
                                  : obstacle(loader, device, path);
}

std::string why_passed_over(Path other, Path taken, bool was_asked_for, bool was_tried) {
  const std::string name = path_name(taken);
  if (was_asked_for) return "not tried, as " + name + " was asked for.";
  if (was_tried) return "it works, but is not clearly quicker than " + name + ".";
  if (other == Path::mapped && taken == Path::copy)
    return "not tried, as this GPU has memory of its own, and each write might cross the bus.";
  return "not tried, as " + name + " works.";
}

}  // namespace

const char* path_name(Path path) {
  return std::array{"gl-sharing", "external", "mapped", "copy"}.at(static_cast<size_t>(path));
}

Path path_named(const std::string& name) {
  for (const Path path : all_paths) {
    if (name == path_name(path)) return path;
  }
  throw Error("'" + name + "' is not a path. Choose gl-sharing, external, mapped or copy.");
}

Link link_for(const GlLoader& loader, cl_device_id device, Path path,
              cl_command_queue_properties queue_properties) {
  std::vector<cl_context_properties> properties;
  if (path == Path::gl_sharing) properties = sharing_properties();
  const auto platform = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  properties.insert(properties.end(),
                    {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0});
  const auto context = make("clCreateContext", clReleaseContext, clCreateContext, properties.data(),
                            1, &device, nullptr, nullptr);
  return {Gl(loader), device, context,
          make("clCreateCommandQueue", clReleaseCommandQueue, clCreateCommandQueue, context.get(),
               device, queue_properties)};
}

Context::Context(const GlLoader& loader, const Options& options) {
  require_order(options.queue_properties);
  const GlFacts gl = gl_facts(loader);
  cl_device_id device = options.device != nullptr ? options.device : best_device(gl);
  const DeviceTraits traits = traits_of(device);

  std::map<Path, Trial> trials;
  const auto trial_of = [&](Path path) {
    if (!trials.contains(path)) {
      const std::string against = reason_against(loader, device, path);
      trials[path] = against.empty() ? try_path(loader, device, path) : Trial{against};
    }
    return trials[path];
  };
  const std::optional<Path> chosen =
      options.path ? options.path : choose_path(traits.shares_host_memory, trial_of);
  if (!chosen || !trial_of(*chosen).failure.empty()) {
    std::string text = "OpenGL cannot get the output of " + traits.name + ".";
    for (const auto& [path, trial] : trials)
      text += std::string("\n  ") + path_name(path) + ": " + trial.failure;
    throw Error(text);
  }

  path_ = *chosen;
  way_ = way_of(path_, link_for(loader, device, path_, options.queue_properties));
  for (const Path path : all_paths) {
    const bool was_tried = trials.contains(path);
    reasons_.at(static_cast<size_t>(path)) =
        was_tried && !trials[path].failure.empty()
            ? trials[path].failure
            : why_passed_over(path, path_, options.path.has_value(), was_tried);
  }
}

Context::Context(const GlLoader& loader, cl_command_queue queue, Path path, bool tried_elsewhere)
    : path_(path) {
  require_order(queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES));
  const auto device = queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE);
  const auto context = queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
  const std::string against = tried_elsewhere ? "" : reason_against(loader, device, path);
  if (!against.empty()) throw Error(std::string(path_name(path)) + " cannot work: " + against);
  Link link{Gl(loader), device};
  check(clRetainContext(context), "clRetainContext");
  link.context.reset(context, clReleaseContext);
  check(clRetainCommandQueue(queue), "clRetainCommandQueue");
  link.queue.reset(queue, clReleaseCommandQueue);
  way_ = way_of(path, std::move(link));
  reasons_.fill(why_passed_over(path, path, true, false));
}

cl_device_id Context::device() const { return way_->device; }
cl_context Context::context() const { return way_->context.get(); }
cl_command_queue Context::queue() const { return way_->queue.get(); }

std::string Context::why_not(Path other) const {
  return other == path_ ? "" : reasons_.at(static_cast<size_t>(other));
}

std::string Context::report() const {
  std::string text = traits_of(device()).name + "\n";
  for (const Path path : all_paths)
    text += std::string("  ") + path_name(path) + ": " + (path == path_ ? "taken" : why_not(path)) +
            "\n";
  return text;
}

}  // namespace embers::interop
