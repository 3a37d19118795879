#include "kernel/counting/simulator.hpp"

#include "base/embedded.hpp"
#include "base/files/output_file.hpp"
#include "base/system/system.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr const char* install_advice = "Install the package oclgrind.";

// Oclgrind knows no vendor's options, and no OpenCL C 3.0.
std::string simulated_options(std::string_view given) {
  std::string options;
  for (const std::string_view word : split(given, ' ')) {
    if (!word.starts_with("-cl-nv") && !word.starts_with("-cl-intel"))
      options += fmt::format("{} ", word == "-cl-std=CL3.0" ? "-cl-std=CL2.0" : word);
  }
  return options;
}

Job simulated(Job job, Build build) {
  job.build_options = simulated_options(job.build_options);
  for (Job::Unit& unit : job.units) unit.build_options = simulated_options(unit.build_options);
  job.build = build;
  return job;
}

}  // namespace

std::array<size_t, 3> last_group(Range global, LocalSize size) {
  std::array<size_t, 3> group{};
  for (size_t d = 0; d < 3; ++d)
    group.at(d) = (global.sides().at(d) - 1) / size.range().sides().at(d);
  return group;
}

void Simulator::start() {
  namespace fs = std::filesystem;
  std::string_view plugin;
  try {
    const ChildProcess probe("oclgrind", {"--version"});
  } catch (const Error&) {
    throw Error("Oclgrind is not installed. {}", install_advice);
  }
  try {
    plugin = embedded_file("embers_oclgrind");
  } catch (const std::exception&) {
    throw Error(
        "this Embers was built without Oclgrind's headers. Install liboclgrind-dev and llvm-dev, "
        "and build it again.");
  }
  const fs::path folder = folder_.emplace().path();
  write_file(folder / "plugin.so", plugin);
  const auto most = [](uint64_t bytes) {
    return std::to_string(std::min<uint64_t>(bytes, UINT32_MAX));
  };
  link_.emplace(
      "oclgrind",
      std::vector<std::string>{"--plugins", (folder / "plugin.so").string(), "--max-wgsize",
                               most(device_.max_local_size), "--global-mem-size", most(UINT32_MAX),
                               "--constant-mem-size", most(UINT32_MAX), "--local-mem-size",
                               most(device_.local_memory_bytes),
                               fs::canonical(own_executable()).string(), "child", "simulator", "0"},
      std::vector{simulated(real_.version(0), Build::release)});
  versions_[{0, Build::release}] = 0;
  if (real_.versions() > 1) own_version(1, Build::release);  // some arguments may be for it
}

size_t Simulator::own_version(size_t version, Build build) {
  const auto [entry, fresh] = versions_.try_emplace({version, build});
  if (fresh) entry->second = link_->add_version(simulated(real_.version(version), build));
  return entry->second;
}

std::vector<Message> Simulator::run_group(JobLaunch launch, const GroupPlan& plan, Build build) {
  if (!link_) start();
  const size_t version = launch.version;
  for (;; build_ = Build::debug) {  // it lacks some instructions that only the optimiser makes
    launch.version = own_version(version, build == Build::debug ? build : build_);
    std::string trouble;
    try {
      if (!plugin_answered_) link_->describe(launch);
      for (const Message& record : link_->take_records())
        plugin_answered_ |= record["record"] == "ready";
      if (!plugin_answered_)
        throw Error(
            "Oclgrind did not load Embers' plugin. Build Embers again, against the installed "
            "Oclgrind.");
      link_->ask("group", launch, {{"plan", plan}});
    } catch (const Loss& loss) {
      if (loss.failure == Failure::refused) return {};
      trouble = loss.failure == Failure::crash ? "it crashed." : "it took too long.";
    } catch (const InputError& error) {
      throw Error("Oclgrind cannot run this kernel: {}", one_line(error.what()));
    }
    std::vector<Message> records = link_->take_records();
    for (const Message& record : records) {
      if (record["record"] == "unsupported")
        trouble = one_line(split(record["text"].get_ref<const std::string&>(), '\n').at(1));
    }
    if (trouble.empty()) return records;
    if (build_ == Build::debug || build == Build::debug)
      throw Error("Oclgrind cannot run this kernel: {}", trouble);
  }
}

}  // namespace embers
