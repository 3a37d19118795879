#pragma once

#include "kernel/arguments/element_type.hpp"

namespace embers {

// A cl_image_format. The functions that make one throw InputError.
struct PixelFormat {
  uint32_t order = 0;
  uint32_t type = 0;

  // The plain format that holds such elements: CL_R, CL_RG or CL_RGBA.
  static PixelFormat of(const ElementType& element);

  // "unorm4", or OpenCL's own names in lower case, as in "bgra/unorm_int8".
  static PixelFormat named(std::string_view name);

  // As --arg spells it. Throws Error for a format that is some driver's own.
  std::string name() const;

  // One pixel, as it lies in memory.
  ElementType storage() const;

  // What a kernel reads its channels as.
  Scalar::Kind kind() const;
};

}  // namespace embers
