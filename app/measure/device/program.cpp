#include "measure/device/program.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files/kernel_file.hpp"
#include "base/system/interrupt.hpp"
#include "base/text.hpp"
#include "measure/stopwatch.hpp"

namespace embers {

namespace {

// One mistake can cause hundreds of errors, and the first is the one to read.
std::string first_lines(std::string_view log) {
  std::string start;
  for (size_t line = 0; !log.empty(); ++line) {
    if (line == 12) return start + "\n...";
    const std::string_view text = log.substr(0, log.find('\n'));
    start += fmt::format("\n{}", text.substr(0, 400));
    log.remove_prefix(std::min(text.size() + 1, log.size()));
  }
  return start;
}

}  // namespace

std::string with_source_places(std::string log, std::string_view source) {
  constexpr std::string_view unnamed = "<kernel>:";
  if (log.find(unnamed) == std::string::npos) return log;
  // An error at the very end is put on the line after the last.
  const std::string whole = std::string(source) + "\n";
  const std::vector<SourceLine> lines = source_lines(whole);
  for (size_t at = log.find(unnamed); at != std::string::npos; at = log.find(unnamed, at + 1)) {
    size_t number = 0;
    const char* end =
        std::from_chars(&log[at + unnamed.size()], log.data() + log.size(), number).ptr;
    if (number == 0 || number > lines.size()) continue;
    const SourceLine& place = lines[number - 1];
    log.replace(at, end - &log[at],
                fmt::format("{}:{}", place.file.empty() ? "preamble" : place.file, place.line));
  }
  return log;
}

std::string kernel_source(std::string_view path, std::string_view text) {
  return fmt::format("#line 1 \"{}\"\n{}\n", path, text.empty() ? embedded_file(path) : text);
}

Program build_program(const ClContext& context, const std::string& source, Build build,
                      std::string_view options, std::string_view users_file,
                      std::string_view own_options, bool is_unit) {
  // Only -cl-opt-disable is accepted everywhere; some drivers refuse -g.
  const std::vector<std::string_view> attempts =
      build == Build::debug ? std::vector<std::string_view>{"-cl-opt-disable -g", "-cl-opt-disable"}
                            : std::vector<std::string_view>{""};
  static std::mutex one_at_a_time;  // Oclgrind's compiler crashes in two threads
  const std::lock_guard lock(one_at_a_time);
  Program program;
  cl_int status = CL_SUCCESS;
  for (const std::string_view flags : attempts) {
    const Stopwatch watch;
    program.facts.options =
        trim(fmt::format("{} {}", trim(fmt::format("{} {}", flags, own_options)), options));
    const auto attempt = [&] {
      program.handle = cl::Program(context.handle, source);
      if (is_unit)
        return clCompileProgram(program.handle(), 1, &context.device.handle(),
                                program.facts.options.c_str(), 0, nullptr, nullptr, nullptr,
                                nullptr);
      return clBuildProgram(program.handle(), 1, &context.device.handle(),
                            program.facts.options.c_str(), nullptr, nullptr);
    };
    status = attempt();
    // A driver's LLVM answers Ctrl-C by deleting the files of the build in hand.
    if (status != CL_SUCCESS && interrupted()) status = attempt();
    // These are no fault of the source or the options.
    if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
      check_cl(status, "clBuildProgram");
    program.facts.log = trim(with_source_places(
        program.handle.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device.handle), source));
    program.facts.ms = watch.elapsed_ms();
    if (status == CL_SUCCESS) return program;
  }
  const std::string log = missing_features(context.device, source, options, program.facts.log) +
                          first_lines(program.facts.log);
  if (!users_file.empty() && status != CL_INVALID_BUILD_OPTIONS) {
    throw InputError(
        "{} does not build:{}{}", users_file, log.empty() ? " " + cl_error_name(status) : log,
        log.find("file not found") != std::string::npos ? "\nName the header's folder with -I."
                                                        : "");
  }
  if (!options.empty()) {
    throw InputError("the kernels do not build with the options '{}': {}. Change or remove them.{}",
                     one_line(options), cl_error_name(status), log);
  }
  throw Error("the kernels do not build on this driver: {}.{}", cl_error_name(status), log);
}

cl::Program link_units(const ClContext& context, std::span<const cl::Program> units,
                       std::string_view users_file) {
  std::vector<cl_program> handles(units.size());
  std::ranges::transform(units, handles.begin(), [](const cl::Program& unit) { return unit(); });
  cl_int status = CL_SUCCESS;
  cl::Program whole(clLinkProgram(context.handle(), 1, &context.device.handle(), nullptr,
                                  static_cast<cl_uint>(handles.size()), handles.data(), nullptr,
                                  nullptr, &status));
  if (status == CL_SUCCESS) return whole;
  if (status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
    check_cl(status, "clLinkProgram");
  throw InputError(
      "{} does not link with its other units: {}.{}", users_file, cl_error_name(status),
      whole() == nullptr
          ? ""
          : first_lines(trim(whole.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device.handle))));
}

}  // namespace embers
