// Splatting for GPUs: the step adds each particle to its pixel.
// Bytes a particle: its state read and written. A pixel is a uint2: particles, and their heat.
//
// With TILE_SIDE set, a work-group first gathers its run of particles in a square of local memory
// placed over them, and then adds each lit pixel of the square once. Strays go straight to the
// buffer, so the result never depends on the tile.

#if WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// An addition that finds the pixel full takes itself back, so neither half can wrap.
INLINE void deposit(__global uint2* pixel, uint count, uint heat_sum) {
#if WIDE_ATOMICS
  const ulong both = upsample(heat_sum, count);
  const uint before = (uint)atom_add((__global ulong*)pixel, both);
  if (MAY_SATURATE && before >= PIXEL_CEILING) atom_sub((__global ulong*)pixel, both);
#else
  __global uint* halves = (__global uint*)pixel;
  const uint before = atomic_add(halves, count);
  if (MAY_SATURATE && before >= PIXEL_CEILING) {
    atomic_sub(halves, count);
  } else {
    atomic_add(halves + 1, heat_sum);
  }
#endif
}

INLINE void deposit_at(const Frame* frame, size_t particle, __global uint2* pixels, uint x, uint y,
                       uint count, uint heat_sum) {
  const uint pixel = y * frame->width + x;
  if (in_bounds(frame->chunk, particle, pixel, frame->width * frame->height))
    deposit(pixels + pixel, count, heat_sum);
}

#if TILE_SIDE

// A cell packs a 12-bit count above a 20-bit heat sum, so a particle costs one local atomic.
// Whoever finds CELL_SPILL in a cell empties it before adding again; with at most MAX_TILED_GROUP
// work-items, the count stays below 4096.
#define CELL_ONE (1u << 20)
#define CELL_SPILL (2000u * CELL_ONE)
#define MAX_TILED_GROUP 2048
#define TILE_CELLS (TILE_SIDE * TILE_SIDE)
#define SCOUTS 32

typedef struct {
  uint cells[TILE_CELLS];
  uint sum_x, sum_y, scouts_seen;
} Tile;

INLINE void deposit_cell(const Frame* frame, __global uint2* pixels, uint x, uint y, uint cell) {
  if (cell != 0)
    deposit_at(frame, particle_index(frame, 0), pixels, x, y, cell / CELL_ONE, cell % CELL_ONE);
}

// Clears the tile and centres it on a few particles from all over the run. Returns its corner,
// which may wrap below zero.
INLINE uint2 place_tile(const Frame* frame, __local Tile* tile, uint side) {
  const uint lane = get_local_id(0);
  const uint lanes = get_local_size(0);
  if (lane == 0) tile->sum_x = tile->sum_y = tile->scouts_seen = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint run_begin = particle_index(frame, 0) - lane;
  for (uint scout = lane; scout < SCOUTS; scout += lanes) {
    const uint i = run_begin + (2 * scout + 1) * lanes * ITEMS / (2 * SCOUTS);
    if (i >= frame->end) break;
    const Particle p = load(frame->chunk, i);
    const Spark soon = {p.x + p.vx * DT, p.y + p.vy * DT, p.z + p.vz * DT, 0.0f, 0};
    uint x, y;
    if (project(frame, soon, &x, &y)) {
      atomic_add(&tile->sum_x, x);
      atomic_add(&tile->sum_y, y);
      atomic_inc(&tile->scouts_seen);
    }
  }
  for (uint cell = lane; cell < side * side; cell += lanes) tile->cells[cell] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);  // the scouts read before anyone writes
  return (uint2)(tile->sum_x, tile->sum_y) / max(tile->scouts_seen, 1u) - TILE_SIDE / 2;
}

INLINE void show(const Frame* frame, __global uint2* pixels, __local Tile* tile) {
  const uint lanes = get_local_size(0);
  // A short run would spend far longer clearing and scanning the tile than filling it.
  const uint side = lanes <= MAX_TILED_GROUP && 6 * lanes * ITEMS >= TILE_CELLS ? TILE_SIDE : 0;
  const uint2 corner = place_tile(frame, tile, side);

  const uint begin = particle_index(frame, 0);
  const uint end = min(frame->end, begin + lanes * ITEMS);
  // Each load is issued a round ahead, so that memory stays busy during the arithmetic.
  Fetched ahead;
  if (begin < end) ahead = fetch(frame->chunk, begin);
  for (uint i = begin; i < end; i += lanes) {
    const Particle p = decode(ahead);
    if (i + lanes < end) ahead = fetch(frame->chunk, i + lanes);
    Spark spark = update(frame, i, p);
    uint x, y;
    if (!project(frame, spark, &x, &y) || embers_weight(frame, &spark) == 0) continue;
    if (x - corner.x < side && y - corner.y < side) {
      __local uint* cell = &tile->cells[(y - corner.y) * TILE_SIDE + (x - corner.x)];
      if (atomic_add(cell, CELL_ONE + heat_level(spark)) >= CELL_SPILL) {
        deposit_cell(frame, pixels, x, y, atomic_xchg(cell, 0));
      }
    } else {
      deposit_at(frame, i, pixels, x, y, 1, heat_level(spark));
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint cell = get_local_id(0); cell < side * side; cell += lanes) {
    deposit_cell(frame, pixels, corner.x + cell % TILE_SIDE, corner.y + cell / TILE_SIDE,
                 tile->cells[cell]);
  }
}

#else

typedef uint Tile;  // unused

INLINE void show(const Frame* frame, __global uint2* pixels, __local Tile* tile) {
  for (uint item = 0; item < ITEMS; ++item) {
    const size_t i = particle_index(frame, item);
    if (i >= frame->end) return;
    Spark spark = update(frame, i, load(frame->chunk, i));
    uint x, y;
    if (!project(frame, spark, &x, &y)) continue;
    const uint weight = embers_weight(frame, &spark);
    if (weight > 0) deposit_at(frame, i, pixels, x, y, weight, weight * heat_level(spark));
  }
}

#endif

__kernel void step_particles(FRAME_ARGUMENTS, __global uint2* pixels) {
  __local Tile tile;
  const Frame frame = FRAME(true);
  show(&frame, pixels, &tile);
}

__kernel void redraw_particles(FRAME_ARGUMENTS, __global uint2* pixels) {
  __local Tile tile;
  const Frame frame = FRAME(false);
  show(&frame, pixels, &tile);
}

// One work-item a pixel, 8 bytes written.
__kernel void clear_pixels(__global uint2* pixels, uint count) {
  if (get_global_id(0) < count) pixels[get_global_id(0)] = (uint2)(0);
}
