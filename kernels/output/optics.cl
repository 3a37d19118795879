// What a shadow and a lens do to one particle. Each particle draws its own lots, so that the many
// on a pixel add up to the exact light and the exact circle of blur. The prefix keeps clear of
// users' names.

// As optics_lanes in demo/scenes/optics.cpp fills it.
typedef struct {
  float blur_pixels;  // the radius for a point at infinity
  float focus;        // a depth
  uint seed;
  // The veil of shadow.cl: slices of cells, from the eye outwards.
  float nearest, slices_per_depth, cells_per_pixel;
  int columns, rows;
  __global const uint* veil;
} EmbersOptics;

#define OPTICS_ARGUMENTS float8 embers_optics, __global const uint *restrict embers_veil
#define OPTICS                                                                                \
  {                                                                                           \
    embers_optics.s0, embers_optics.s1, embers_optics.s2, embers_optics.s3, embers_optics.s4, \
        embers_optics.s5, embers_optics.s6, embers_optics.s7, embers_veil                     \
  }

// Moves a point to anywhere in its circle of blur, with even odds.
INLINE void embers_defocus(EmbersOptics optics, uint luck, float per_depth, float* column,
                           float* row) {
  const float radius = optics.blur_pixels * (1.0f - optics.focus * per_depth) *
                       native_sqrt((int)(luck & 0xffff) * 0x1p-16f);
  const float turns = (int)(luck >> 16) * 0x1p-16f;
#if WHOLE_GROUPS
  *column += radius * cosine(turns);
  *row += radius * sine(turns);
#else
  *column += radius * native_cos(TURN * turns);
  *row += radius * native_sin(TURN * turns);
#endif
}

// The cell at `place` or the next, at random, which on average blends them.
INLINE int embers_cell_near(float place, uint luck, int cells) {
  const float moved = place + ((int)(luck & 1023) * 0x1p-10f - 0.5f);
  return moved > 0.0f ? (moved < cells - 1 ? moved : cells - 1) : 0.0f;
}

// In its low half the share of a particle's light that reaches the eye, and in its high half the
// share of the sun that reaches the particle.
INLINE uint embers_veil_at(EmbersOptics optics, uint luck, float column, float row, float depth) {
  // Blended over three slices, or a thin sheet would show them as bands.
  const float along = (depth - optics.nearest) * optics.slices_per_depth;
  const int slice =
      embers_cell_near(along + ((int)(luck & 31) - 15.5f) * 0x1p-5f, luck, EMBERS_VEIL_SLICES);
  const int y = embers_cell_near(row * optics.cells_per_pixel, luck >> 10, optics.rows);
  const int x = embers_cell_near(column * optics.cells_per_pixel, luck >> 20, optics.columns);
  return optics.veil[(slice * optics.rows + y) * optics.columns + x];
}
