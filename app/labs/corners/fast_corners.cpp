#include "labs/corners/fast_corners.hpp"

#include <algorithm>

namespace embers {
namespace {

template <class Test>
void for_each_centre(const GreyPicture& picture, std::span<uint8_t> map, Test is_corner) {
  std::ranges::fill(map, 0);
  for (size_t y = ring_radius; y + ring_radius < picture.height; ++y) {
    const uint8_t* row = &picture.pixels[y * picture.width];
    uint8_t* marks = &map[y * picture.width];
    for (size_t x = ring_radius, end = picture.width; x + ring_radius < end; ++x)
      marks[x] = is_corner(row + x) ? 1 : 0;
  }
}

bool has_nine_in_a_row(uint32_t ring) {
  const uint32_t twice = ring | ring << 16;
  uint32_t run = twice & twice >> 1;
  run &= run >> 2;
  run &= run >> 4;
  return (run & twice >> 8) != 0;
}

}  // namespace

std::array<ptrdiff_t, 16> ring_offsets(size_t pitch) {
  constexpr std::array<ptrdiff_t, 16> across{0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
  std::array<ptrdiff_t, 16> offsets{};
  for (size_t i = 0; i < 16; ++i)
    offsets[i] = across[i] + across[(i + 12) % 16] * static_cast<ptrdiff_t>(pitch);
  return offsets;
}

std::vector<uint8_t> reference_corners(const GreyPicture& picture, int threshold) {
  const auto ring = ring_offsets(picture.width);
  std::vector<uint8_t> map(picture.pixels.size());
  for_each_centre(picture, map, [&](const uint8_t* centre) {
    for (const int sign : {1, -1}) {
      // An arc is tried from its far end. Where it breaks, so would every arc that starts before.
      for (int first = 0; first < 16;) {
        int step = 8;
        while (step >= 0 && sign * (centre[ring[(first + step) % 16]] - *centre) > threshold)
          --step;
        if (step < 0) return true;
        first += step + 1;
      }
    }
    return false;
  });
  return map;
}

void find_corners(const GreyPicture& picture, int threshold, std::span<uint8_t> map) {
  const auto ring = ring_offsets(picture.width);
  for_each_centre(picture, map, [=](const uint8_t* centre) {
    const int high = *centre + threshold;
    const int low = *centre - threshold;
    const auto stands_out = [&](size_t i) {
      return centre[ring[i]] > high || centre[ring[i]] < low;
    };
    // Any 9 in a row include one of each pair of opposites.
    if (!(stands_out(0) || stands_out(8)) || !(stands_out(4) || stands_out(12))) return false;
    uint32_t brighter = 0;
    uint32_t darker = 0;
    for (size_t i = 0; i < 16; ++i) {
      brighter |= uint32_t{centre[ring[i]] > high} << i;
      darker |= uint32_t{centre[ring[i]] < low} << i;
    }
    return has_nine_in_a_row(brighter) || has_nine_in_a_row(darker);
  });
}

}  // namespace embers
