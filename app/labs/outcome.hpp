// A lab's question, options and results, as plain data for the panel and the report.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/files/png.hpp"
#include "base/range.hpp"
#include "measure/runner.hpp"

namespace embers {

struct LabInfo {
  std::string_view name;
  std::string_view question;
  std::string_view size_help;
  bool takes_picture = false;
};

struct LabOptions {
  std::optional<Range> size;
  std::optional<double> seconds;  // of sampling, for each group of variants
  std::filesystem::path picture;
  int threshold = 20;
};

struct LabVariant {
  Result result;
  double rate = 0;  // in its group's unit
  std::string about;
  std::string source;                                    // the kernel, or the host's calls
  std::vector<std::pair<std::string, uint64_t>> counts;  // further keys of its report
};

// Variants that were timed against each other.
struct LabGroup {
  enum class Shape { bars, waterfall, curves };

  std::string title;
  std::string unit;
  Shape shape = Shape::bars;
  std::vector<LabVariant> variants;  // for curves, named SERIES/POINT, with their "bytes"
};

struct Corner {
  uint32_t x;
  uint32_t y;
};

struct LabOutcome {
  const LabInfo* lab = nullptr;
  std::string subject;  // the size and kind of the work
  std::vector<LabGroup> groups;
  std::string finding;  // empty until the lab has ended
  std::vector<Warning> warnings;
  std::string compiled_code;  // where the driver's is text
  std::vector<Corner> corners;
  std::shared_ptr<const Picture> picture;

  // Null unless it was timed.
  const LabVariant* timed(std::string_view name) const {
    for (const LabGroup& group : groups) {
      for (const LabVariant& variant : group.variants) {
        if (variant.result.name == name && variant.result.timed() && variant.result.ms.median > 0)
          return &variant;
      }
    }
    return nullptr;
  }
};

constexpr std::string_view compiled_code_note =
    "This is the driver's intermediate code. The final instructions are made from it later, and "
    "may differ.";

// The rate, and in a waterfall what the variant gained over the last one that was timed.
std::string variant_note(const LabGroup& group, size_t index);

}  // namespace embers
