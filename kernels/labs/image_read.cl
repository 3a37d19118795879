// A linear array of uint4, folded into an RGBA image 2048 wide. Every kernel reads one element a
// work-item, 16 bytes, and writes 4. The host defines PATTERN, and IMAGES if the device has them.

#define WIDTH 2048u
#define SEQUENTIAL 0
#define TILED 1
#define RANDOM 2

// Which element work-item `i` of `count` reads. Tiled takes squares of 16x16, one after another.
static inline uint element_for(uint i, uint count) {
#if PATTERN == TILED
  const uint element = (i >> 15 << 4 | (i >> 4 & 15)) * WIDTH + ((i >> 8 & 127) << 4 | (i & 15));
  return element < count ? element : i;
#elif PATTERN == RANDOM
  const uint mixed = i * 0x9e3779b1u;
  return (uint)((ulong)((mixed ^ mixed >> 15) * 0x85ebca6bu) * count >> 32);
#else
  return i;
#endif
}

static inline uint fold(uint4 v) { return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }

// A plain buffer, in groups of 256.
__kernel void from_buffer(__global const uint4* in, __global uint* out, uint count) {
  const uint i = get_global_id(0);
  if (i < count) out[i] = fold(in[element_for(i, count)]);
}

#if IMAGES

__constant sampler_t nearest =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

static inline int2 place_of(uint element) { return (int2)(element % WIDTH, element / WIDTH); }

// A 1D launch, which unpacks its index into coordinates.
__kernel void unpacked_sampled(__read_only image2d_t in, __global uint* out, uint count) {
  const uint i = get_global_id(0);
  if (i < count) out[i] = fold(read_imageui(in, nearest, place_of(element_for(i, count))));
}

// A 1D launch, which unpacks its index into coordinates.
__kernel void unpacked(__read_only image2d_t in, __global uint* out, uint count) {
  const uint i = get_global_id(0);
  if (i < count) out[i] = fold(read_imageui(in, place_of(element_for(i, count))));
}

// A 2D launch: in sequence, the work-item's own coordinates are the element's.
__kernel void squares_sampled(__read_only image2d_t in, __global uint* out, uint count) {
  const int2 own = (int2)(get_global_id(0), get_global_id(1));
  const uint i = own.y * WIDTH + own.x;
  if (i >= count) return;
  const int2 at = PATTERN == SEQUENTIAL ? own : place_of(element_for(i, count));
  out[i] = fold(read_imageui(in, nearest, at));
}

// A 2D launch: in sequence, the work-item's own coordinates are the element's.
__kernel void squares(__read_only image2d_t in, __global uint* out, uint count) {
  const int2 own = (int2)(get_global_id(0), get_global_id(1));
  const uint i = own.y * WIDTH + own.x;
  if (i >= count) return;
  const int2 at = PATTERN == SEQUENTIAL ? own : place_of(element_for(i, count));
  out[i] = fold(read_imageui(in, at));
}

// OpenCL's own 1D fetch: an image that is a view of the buffer.
__kernel void from_image_buffer(__read_only image1d_buffer_t in, __global uint* out, uint count) {
  const uint i = get_global_id(0);
  if (i < count) out[i] = fold(read_imageui(in, (int)element_for(i, count)));
}

#endif
