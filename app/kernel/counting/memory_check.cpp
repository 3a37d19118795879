#include "kernel/counting/memory_check.hpp"

#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

// Oclgrind runs about two million a second.
constexpr int64_t instructions_in_all = 6'000'000;

std::string local_remedy(const Message& fault, const KernelFacts& facts) {
  if (fault["space"] == "global" && fault.value("offset", int64_t{-1}) >= 0)
    return " If the kernel is right, give that argument more elements.";
  const auto remedy = facts.local_remedies.find(fault["name"]);
  if (remedy == facts.local_remedies.end() || fault.value("offset", int64_t{-1}) < 0) return "";
  return fmt::format(" If it needs an element for each work-item, give {}:1/item.", remedy->second);
}

}  // namespace

std::string fault_text(const Message& fault) {
  const std::string name = fault["name"];
  const int64_t offset = fault.value("offset", int64_t{0});
  std::string text = fmt::format(
      "it {} {} {}", fault["writes"] ? "writes" : "reads",
      !fault.contains("offset") ? "outside"
                                : (offset < 0 ? "before the start of" : "past the end of"),
      name.empty() ? fmt::format("an array in {} memory", fault["space"].get<std::string>())
                   : fmt::format("'{}'", one_line(name)));
  if (fault.value("line", 0) > 0)
    text += fmt::format(" at {}:{}", one_line(fault["file"].get<std::string>()),
                        fault["line"].get<int>());
  if (fault.contains("offset"))
    text += fmt::format(" (bytes {} to {} of {})", offset, offset + fault.value("size", 1) - 1,
                        fault["bytes"].get<uint64_t>());
  return text + ".";
}

std::optional<MemoryError> MemoryCheck::find(const JobLaunch& launch, Range global,
                                             const KernelFacts& facts, size_t launches) try {
  if (!obstacle.empty() || launch.size.by_driver()) return std::nullopt;
  const auto instructions = std::clamp<int64_t>(
      instructions_in_all / static_cast<int64_t>(2 * launches), 60'000, 1'000'000);
  for (const auto& group :
       std::set<std::array<size_t, 3>, std::greater<>>{last_group(global, launch.size), {}}) {
    for (const Message& record : simulator_.run_group(launch, {group, instructions})) {
      was_cut_short |= record["record"] == "budget";
      if (record["record"] != "fault") continue;
      const int64_t beyond =
          record.value("offset", int64_t{-1}) - record.value("bytes", int64_t{0});
      return MemoryError{fault_text(record), local_remedy(record, facts),
                         record["writes"] && record["space"] == "global" && beyond >= 0 &&
                             static_cast<uint64_t>(beyond) < 16 * global.total()};
    }
  }
  return std::nullopt;
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  obstacle = error.what();
  return std::nullopt;
}

}  // namespace embers
