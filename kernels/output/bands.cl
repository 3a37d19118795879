// Splatting for CPUs, without atomics. The step only writes a fragment for each particle (its pixel
// above 8 bits of heat), so the driver can vectorise it. Then each work-item of gather_bands adds
// up the fragments of a band of pixels that it alone owns. Bytes a particle in the step: its state
// read and written, and 4 written.

#define OFF_SCREEN UINT_MAX

// With shadows, the last 3 bits are the weight less one, and the heat is rounded to 5 by luck.
INLINE uint embers_fragment_bits(Spark spark, uint weight) {
  if (!EMBERS_SHADOWED) return heat_level(spark);
  return (int)(spark.heat * 31.0f + (int)(spark.luck & 255) * 0x1p-8f) << 3 | (weight - 1);
}

// The particles and their heat.
INLINE ulong embers_fragment_sums(uint fragment) {
  const uint weight = EMBERS_SHADOWED ? (fragment & 7) + 1 : 1;
  const uint heat = EMBERS_SHADOWED ? (fragment & 248) | (fragment >> 5 & 7) : fragment & 255;
  return weight * as_ulong((uint2)(1, 0)) + weight * heat * as_ulong((uint2)(0, 1));
}

INLINE void show(const Frame* frame, __global uint* fragments, bool guarded) {
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(frame, item);
    if (guarded && i >= frame->end) return;
    Spark spark = update(frame, i, load(frame->chunk, i));
    const uint weight = embers_weight(frame, &spark);
    uint x, y;
    const bool visible = project(frame, spark, &x, &y) & (weight > 0);
    const uint pixel = y * frame->width + x;
    const bool drawn = visible & in_bounds(frame->chunk, i, pixel, frame->width * frame->height);
    fragments[i - frame->output_begin] =
        drawn ? pixel << 8 | embers_fragment_bits(spark, weight) : OFF_SCREEN;
  }
}

// The bounds guard turns every store into a masked one, which is several times slower on AMD. So
// whole work-groups run this kernel, and step_particles takes only what is left over.
__kernel void step_whole_groups(FRAME_ARGUMENTS, __global uint* restrict fragments) {
  const Frame frame = FRAME(true);
  show(&frame, fragments, false);
}

// Vector code takes both sides of every branch, so it would work out the force with no button held.
__kernel void step_whole_groups_idle(FRAME_ARGUMENTS, __global uint* restrict fragments) {
  Frame frame = FRAME(true);
  leave_alone(&frame);
  show(&frame, fragments, false);
}

__kernel void step_particles(FRAME_ARGUMENTS, __global uint* restrict fragments) {
  const Frame frame = FRAME(true);
  show(&frame, fragments, true);
}

__kernel void redraw_particles(FRAME_ARGUMENTS, __global uint* restrict fragments) {
  const Frame frame = FRAME(false);
  show(&frame, fragments, true);
}

// The span of pixels that each block of fragments touches, as [x, y), so that bands can skip most
// blocks. One work-item a block, 4 bytes read a fragment.
__kernel void bound_blocks(__global const uint* restrict fragments, uint count,
                           __global uint2* restrict spans) {
  const size_t begin = get_global_id(0) * BLOCK;
  if (begin >= count) return;
  const size_t end = begin + BLOCK < count ? begin + BLOCK : count;
  uint low = UINT_MAX;
  uint high = 0;
  for (size_t i = begin; i < end; ++i) {
    const uint next_pixel = fragments[i] + 256;  // OFF_SCREEN wraps to pixel 0
    low = fragments[i] < low ? fragments[i] : low;
    high = next_pixel > high ? next_pixel : high;
  }
  spans[get_global_id(0)] = (uint2)(low >> 8, high >> 8);
}

// One work-item a band. A pixel is a uint2, added to in one go: particles, and their heat.
__kernel void gather_bands(__global const uint* restrict fragments, uint count,
                           __global const uint2* restrict spans, __global uint2* restrict pixels,
                           uint pixel_count, uint bands, uint clear) {
  // A driver hands neighbouring work-items to one thread, so these take bands that lie far apart.
  const uint band = get_global_id(0) % BANDS_PER_UNIT * (bands / BANDS_PER_UNIT) +
                    get_global_id(0) / BANDS_PER_UNIT;
  const uint top = (ulong)pixel_count * band / bands;
  const uint bottom = (ulong)pixel_count * (band + 1) / bands;
  if (!GATHER_WITHOUT_MEMORY && clear) {
    __global uint* words = (__global uint*)pixels;
    for (size_t word = 2 * (size_t)top; word < 2 * (size_t)bottom; ++word) words[word] = 0;
  }
#if GATHER_WITHOUT_ARITHMETIC
  // For timing only: as many additions, but of an even share of the fragments, with none picked
  // out.
  for (uint i = (ulong)count * band / bands; i < (ulong)count * (band + 1) / bands; ++i) {
    if (fragments[i] != OFF_SCREEN) *(__global ulong*)(pixels + (fragments[i] >> 8)) += 1;
  }
  return;
#endif
  for (uint begin = 0; begin < count; begin += BLOCK) {
    const uint2 span = spans[begin / BLOCK];
    if (span.x >= bottom || span.y <= top) continue;

    // Picking out the band's own first, with no branch, avoids a misprediction per fragment.
    uint own[BLOCK];
    uint owned = 0;
    const uint end = min(begin + BLOCK, count);
    for (uint i = begin; i < end; ++i) {
      own[owned] = fragments[i];
      owned += (fragments[i] >> 8) - top < bottom - top;
    }
    for (uint i = 0; i < owned; ++i) {
      // For timing only, GATHER_WITHOUT_MEMORY folds the band into a stretch that stays in cache.
      const uint place = own[i] >> 8;
      __global uint2* pixel = pixels + (GATHER_WITHOUT_MEMORY ? top + (place - top) % 1024 : place);
      if (MAY_SATURATE && pixel->x >= PIXEL_CEILING) continue;
      *(__global ulong*)pixel += embers_fragment_sums(own[i]);
    }
  }
}
