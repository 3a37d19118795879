// FAST-9 on the host: 9 pixels in a row of the ring of 16, wrapping round, all strictly above the
// centre + threshold or all strictly below the centre - threshold.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "labs/corners/grey_picture.hpp"

namespace embers {

constexpr size_t ring_radius = 3;

// Where each pixel of the ring lies in memory, from the centre.
std::array<ptrdiff_t, 16> ring_offsets(size_t pitch);

// Straight from the definition, to check the others by. A byte a pixel, 1 for a corner.
std::vector<uint8_t> reference_corners(const GreyPicture& picture, int threshold);

// Ordinary code for one core: early rejection, then bit masks.
void find_corners(const GreyPicture& picture, int threshold, std::span<uint8_t> map);

}  // namespace embers
