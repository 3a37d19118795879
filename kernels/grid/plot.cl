// Draws shaded spheres. A pixel is one word, so that the least of them is the
// nearest sphere: 16 bits of depth, 9 of light and 7 of colour. The word after the last pixel
// counts down from NOTHING, once for each sphere that is out of view.
//
// The scene defines `tint`: a sphere's colour from 0 to 1, or less than 0 to leave it undrawn.

#define NOTHING UINT_MAX
#define HALF_DEPTH 1.8f  // the scene lies within this of the depth view.sd

typedef struct {
  float x, y;    // in pixels
  float extent;  // the radius in pixels
  float depth;   // these two in units of the 16 bits
  float bulge;
  uint colour;
  bool hidden;
  int left, right, bottom, top;  // the pixels around it; empty if it is out of view
} Disc;

typedef struct {
  Row to_column, to_row, to_depth;
  float focal_pixels;
  uint width, height;
  float lead;  // seconds from the last step to the picture
  float centre_depth;
} Lens;

#define LENS                                                                                 \
  {                                                                                          \
    ROW(view.s0123), ROW(view.s4567), ROW(view.s89ab), focal_pixels, width, height, view.sc, \
        view.sd                                                                              \
  }
#define PLOT_ARGUMENTS                                                                        \
  CHUNK_ARGUMENTS, uint count, uint lattice, float radius, PARAMETER_ARGUMENTS, float16 view, \
      float focal_pixels, uint width, uint height, __global uint *pixels
#define DISC(i) disc_of(stored[i], stored[capacity + i], lattice, radius, scene, lens)

INLINE int pixel_within(float place, uint size) {
  return place > 0.0f ? (place < size ? (int)place : size) : 0;
}

INLINE Disc disc_of(float4 at, float4 velocity, uint lattice, float radius, Parameters scene,
                    Lens lens) {
  at.x += velocity.x * lens.lead;
  at.y += velocity.y * lens.lead;
  at.z += velocity.z * lens.lead;
  const float depth = apply_row(lens.to_depth, at.x, at.y, at.z);
  const float scale = 1.0f / depth;
  const float depth_units = 65535.0f / (2.0f * HALF_DEPTH);
  const float hot = tint(at, velocity, lattice, scene);
  Disc disc;
  disc.x = apply_row(lens.to_column, at.x, at.y, at.z) * scale;
  disc.y = apply_row(lens.to_row, at.x, at.y, at.z) * scale;
  // However far away, a sphere covers the centre of some pixel.
  disc.extent = 0.71f + positive(radius * lens.focal_pixels * scale - 0.71f);
  disc.depth = (depth - lens.centre_depth + HALF_DEPTH) * depth_units;
  disc.bulge = radius * depth_units;
  disc.colour = (int)(127.0f * (hot < 1.0f ? positive(hot) : 1.0f));
  disc.hidden = hot < 0.0f;
  // One at the lens would fill the picture, and keep its few work-items for milliseconds.
  const bool visible = depth > NEAR_PLANE + 4.0f * radius;
  disc.left = pixel_within(disc.x - disc.extent + 0.5f, lens.width);
  disc.right = visible ? pixel_within(disc.x + disc.extent + 0.5f, lens.width) : 0;
  disc.bottom = pixel_within(disc.y - disc.extent + 0.5f, lens.height);
  disc.top = pixel_within(disc.y + disc.extent + 0.5f, lens.height);
  return disc;
}

INLINE bool out_of_view(Disc disc) { return disc.left >= disc.right || disc.bottom >= disc.top; }

// A lamp above the viewer's left shoulder, light from the sky, and a highlight past 3/4.
INLINE uint word_at(Disc disc, int column, int row) {
  const float x = (column + 0.5f - disc.x) * (1.0f / disc.extent);
  const float y = (row + 0.5f - disc.y) * (1.0f / disc.extent);
  const float facing = 1.0f - x * x - y * y;
  if (PLOT_WITHOUT_ARITHMETIC) return facing > 0.0f ? (uint)(int)disc.depth << 16 : NOTHING;
  const float z = native_sqrt(positive(facing));
  float gleam = -0.22f * x + 0.34f * y + 0.914f * z;
  gleam = gleam > 0.25f ? gleam : 0.25f;  // its 32nd power would be denormal, and slow
  gleam *= gleam;
  gleam *= gleam;
  gleam *= gleam;
  gleam *= gleam;
  const float light = 0.07f + 0.05f * y + 0.64f * positive(-0.4f * x + 0.62f * y + 0.675f * z) +
                      0.25f * gleam * gleam;
  const uint word = (uint)(int)(disc.depth - disc.bulge * z) << 16 | (int)(light * 510.0f) << 7;
  return facing > 0.0f ? word | disc.colour : NOTHING;
}

#if ON_CPU

// Whether its disc may have rows from `bottom` to `top`. This takes no division, and no colour.
INLINE bool disc_may_reach(float4 at, float4 velocity, float radius, Lens lens, int bottom,
                           int top) {
  at += velocity * lens.lead;
  const float depth = apply_row(lens.to_depth, at.x, at.y, at.z);
  const float from_middle =
      apply_row(lens.to_row, at.x, at.y, at.z) - 0.5f * (bottom + top) * depth;
  return fabs(from_middle) < radius * lens.focal_pixels + (0.5f * (top - bottom) + 1.0f) * depth;
}

// Whether these rows of it lie behind what is drawn already, as most spheres of a pile do.
INLINE bool disc_is_covered(Disc disc, __global const uint* pixels, uint width, int bottom,
                            int top) {
  if (disc.right + 7 > (int)width) return false;
  const uint nearest = (uint)(int)(disc.depth - disc.bulge - 1.0f) << 16;
  int8 open = 0;
  for (int column = disc.left; column < disc.right; column += 8) {
    for (int row = bottom; row < top; ++row)
      open |= (vload8(0, pixels + row * width + column) >= nearest) &
              (column + (int8)(0, 1, 2, 3, 4, 5, 6, 7) < disc.right);
  }
  const long4 four = as_long4(open);
  return (four.x | four.y | four.z | four.w) == 0;
}

// One work-item a band of rows, which it alone owns, so it needs no atomics. It clears them first.
__kernel void plot(PLOT_ARGUMENTS, uint bands) {
  const Parameters scene = PARAMETERS;
  const Lens lens = LENS;
  // A driver hands neighbouring work-items to one thread, so these take bands that lie far apart.
  const uint band = get_global_id(0) % BANDS_PER_UNIT * (bands / BANDS_PER_UNIT) +
                    get_global_id(0) / BANDS_PER_UNIT;
  const int bottom = height * band / bands, top = height * (band + 1) / bands;
  // For timing only, PLOT_WITHOUT_MEMORY draws every row into the band's first.
  for (size_t i = bottom * width; i < (PLOT_WITHOUT_MEMORY ? bottom : top) * width; ++i)
    pixels[i] = NOTHING;
  uint unseen = 0;
  for (uint i = 0; i < count; ++i) {
    if (band != 0 && !disc_may_reach(stored[i], stored[capacity + i], radius, lens, bottom, top))
      continue;
    const Disc disc = DISC(i);
    const int first = disc.bottom > bottom ? disc.bottom : bottom,
              end = disc.top < top ? disc.top : top;
    unseen += out_of_view(disc);
    if (disc.hidden || (!PLOT_WITHOUT_MEMORY && disc_is_covered(disc, pixels, width, first, end)))
      continue;
    for (int row = first; row < end; ++row) {
      __global uint* line = pixels + (PLOT_WITHOUT_MEMORY ? bottom : row) * width;
      // In whole eights where the row has room, which leaves the vector code no remainder.
      const int padded = disc.left + ((disc.right - disc.left + 7) & ~7);
      const int right = padded <= (int)width ? padded : disc.right;
      for (int column = disc.left; column < right; ++column) {
        const uint word = word_at(disc, column, row);
        line[column] = word < line[column] ? word : line[column];
      }
    }
  }
  if (band == 0) pixels[width * height] = NOTHING - unseen;
}

#else

// `lanes` work-items a sphere, which take its columns in turn. It reads 32 bytes a sphere.
__kernel void plot(PLOT_ARGUMENTS, uint lanes) {
  const Parameters scene = PARAMETERS;
  const Lens lens = LENS;
  const uint i = get_global_id(0) / lanes, lane = get_global_id(0) % lanes;
  if (i >= count) return;
  const Disc disc = DISC(i);
  if (lane == 0 && out_of_view(disc)) atomic_dec(pixels + width * height);
  if (disc.hidden) return;
  for (int column = disc.left + lane; column < disc.right; column += lanes) {
    for (int row = disc.bottom; row < disc.top; ++row) {
      const uint word = word_at(disc, column, row);
      // For timing only, PLOT_WITHOUT_MEMORY waits for a word that never comes.
      if (PLOT_WITHOUT_MEMORY ? word == 1 : word != NOTHING)
        atomic_min(pixels + row * width + column, word);
    }
  }
}

// One work-item a word.
__kernel void clear_pixels(__global uint* pixels, uint count) {
  if (get_global_id(0) < count) pixels[get_global_id(0)] = NOTHING;
}

#endif
