#include "labs/outcome.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"

namespace embers {

std::string variant_note(const LabGroup& group, size_t index) {
  const LabVariant& variant = group.variants.at(index);
  std::string note = fmt::format("{} {}", three_digits(variant.rate), group.unit);
  while (group.shape == LabGroup::Shape::waterfall && index-- > 0) {
    const Result& earlier = group.variants[index].result;
    if (earlier.timed())
      return fmt::format("{}, {}", note,
                         format_change(variant.result.ms.median / earlier.ms.median));
  }
  return note;
}

}  // namespace embers
