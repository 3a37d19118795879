#include "measure/lab.hpp"

#include <fmt/core.h>

namespace embers {

std::string variant_note(const LabGroup& group, size_t index) {
  const LabVariant& variant = group.variants.at(index);
  std::string note =
      fmt::format("{:.{}f} {}", variant.rate,
                  variant.rate < 9.995 ? 2 : (variant.rate < 99.95 ? 1 : 0), group.unit);
  while (group.shape == LabGroup::Shape::waterfall && index-- > 0) {
    const Result& earlier = group.variants[index].result;
    if (earlier.timed())
      return fmt::format("{}, {:.2f}× as fast", note, earlier.ms.median / variant.result.ms.median);
  }
  return note;
}

}  // namespace embers
