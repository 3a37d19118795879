#include "compute/program.hpp"

#include "core/embedded.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

std::string kernel_source(std::string_view path) {
  return fmt::format("#line 1 \"{}\"\n{}\n", path, embedded_file(path));
}

Program build_program(const ClContext& context, const std::string& source, Build build,
                      std::string_view options) {
  // Only -cl-opt-disable is accepted everywhere; some drivers refuse -g.
  const std::vector<std::string_view> attempts =
      build == Build::debug ? std::vector<std::string_view>{"-cl-opt-disable -g", "-cl-opt-disable"}
                            : std::vector<std::string_view>{""};
  Program program;
  cl_int status = CL_SUCCESS;
  for (const std::string_view flags : attempts) {
    const Stopwatch watch;
    program.facts.options = trim(fmt::format("{} {}", flags, options));
    program.handle = cl::Program(context.handle, source);
    status = clBuildProgram(program.handle(), 1, &context.device.handle(),
                            program.facts.options.c_str(), nullptr, nullptr);
    program.facts.log =
        trim(program.handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device.handle));
    program.facts.ms = watch.elapsed_ms();
    if (status == CL_SUCCESS) return program;
  }
  const std::string log = program.facts.log.empty() ? "" : "\n" + program.facts.log;
  if (!options.empty()) {
    throw InputError("the kernels do not build with the options '{}': {}. Change or remove them.{}",
                     one_line(options), cl_error_name(status), log);
  }
  throw Error("the kernels do not build on this driver: {}.{}", cl_error_name(status), log);
}

}  // namespace embers
