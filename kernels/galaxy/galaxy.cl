// Galaxy: every body pulls on every other, with Plummer softening. A step is drift, gravity and
// integrate: the leapfrog in its drift-kick-drift form, which is symplectic.
//
// `bodies` holds x, y, z and mass, padded with massless ones to a multiple of TILE. A launch of
// gravity covers sources [first, last), split into `parts`; `pulls` has a plane for each part.
// The state's seventh plane holds the masses.

#define NAIVE 0
#define TILED 1
#define FAST 2
#define TREE 3

#define GRAVITY_ARGUMENTS                                                                \
  __global const float4 *restrict bodies, uint count, uint first, uint last, uint parts, \
      float softening_squared, __global float4 *restrict pulls

// One interaction, for a float or a vector of them. A body's pull on itself comes to zero.
// With denormals off, NVIDIA's rsqrt is one instruction; its native_rsqrt still checks for them.
#define INTERACT(Type, source)                                                        \
  {                                                                                   \
    const Type dx = source.x - x, dy = source.y - y, dz = source.z - z;               \
    const Type strength =                                                             \
        source.w * inverse_cube(dx * dx + (dy * dy + (dz * dz + softening_squared))); \
    ax += dx * strength;                                                              \
    ay += dy * strength;                                                              \
    az += dz * strength;                                                              \
  }

// The verdict's experiments build this file with a part taken out.
#if WITHOUT_ARITHMETIC
#undef INTERACT
#define INTERACT(Type, source) ax += (source.x + source.y) + (source.z + source.w)
#endif

INLINE float4 source_at(__global const float4* bodies, uint index) {
  return bodies[WITHOUT_MEMORY ? index % 64 : index];
}

INLINE void add_pull(__global float4* pull, float4 more, uint first) {
  *pull = first == 0 ? more : *pull + more;
}

// All of a work-group's items copy one tile, whatever their number.
INLINE void load_tile(__local float4* tile, __global const float4* bodies, uint start) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint n = get_local_id(0); n < TILE; n += get_local_size(0))
    tile[n] = source_at(bodies, start + n);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The fast way at a small count. A work-item keeps ITEMS bodies in registers, so that
// each source is loaded once for all of them; on a CPU they are the lanes of a vector. Splitting
// the sources into parts gives every compute unit work, even at a small count.
#if ON_CPU && defined(__clang__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"  // about passing a float16, which is all inlined
#endif
#if ITEMS == 1
typedef float Floats;
#define LOAD_FLOATS(from) from[0]
#define STORE_FLOATS(value, to) to[0] = value
#else
#define JOINED(name, width) name##width
#define WIDE(name, width) JOINED(name, width)
typedef WIDE(float, ITEMS) Floats;
#define LOAD_FLOATS(from) WIDE(vload, ITEMS)(0, from)
#define STORE_FLOATS(value, to) WIDE(vstore, ITEMS)(value, 0, to)
#endif

// 1 / distance^3. An x86 takes longer over a root and a division than over all the rest, so there
// one of Newton's steps brings the processor's estimate to within a millionth.
#if defined(__has_builtin) && defined(__AVX__)
#define HAS_AVX __has_builtin(__builtin_ia32_rsqrtps256)  // a tool may have only the macro
#else
#define HAS_AVX 0
#endif
#if ITEMS == 16 && HAS_AVX && defined(__AVX512F__)
#define ESTIMATE(value) __builtin_ia32_rsqrt14ps512_mask(value, value, 0xffff)
#elif ITEMS == 16 && HAS_AVX
#define ESTIMATE(value) \
  (Floats)(__builtin_ia32_rsqrtps256(value.lo), __builtin_ia32_rsqrtps256(value.hi))
#elif ITEMS == 8 && HAS_AVX
#define ESTIMATE(value) __builtin_ia32_rsqrtps256(value)
#endif
INLINE Floats inverse_cube(Floats squared) {
#ifdef ESTIMATE
  const Floats guess = ESTIMATE(squared), square = guess * guess;
  return (guess * square) * (2.5f - (1.5f * squared) * square);
#else
  const Floats inverse = rsqrt(squared);
  return inverse * inverse * inverse;
#endif
}

// With `potential`, x of the result is the sum of mass over distance instead.
// No `restrict` here: inlined, it becomes an instruction that Oclgrind does not know.
INLINE void sum_sources(__global const float4* bodies, uint count, uint first, uint last,
                        uint parts, float softening_squared, __global float4* pulls,
                        __local float4* tile, bool potential) {
  const uint part = get_group_id(0) % parts;
  const uint group_start = get_group_id(0) / parts * get_local_size(0) * ITEMS;
  const uint own = group_start + get_local_id(0) * ITEMS;
  const uint tiles = (last - first) / TILE;
  const uint begin = first + tiles * part / parts * TILE;
  // On a GPU, idle work-items must still reach the barriers.
  const bool idle = (ON_CPU ? own : group_start) >= count;
  const uint end = idle ? begin : first + tiles * (part + 1) / parts * TILE;

  float xs[ITEMS], ys[ITEMS], zs[ITEMS];
  for (uint n = 0; n < ITEMS; ++n) {
    const float4 body = bodies[min(own + n, count - 1)];
    xs[n] = body.x;
    ys[n] = body.y;
    zs[n] = body.z;
  }
  const Floats x = LOAD_FLOATS(xs), y = LOAD_FLOATS(ys), z = LOAD_FLOATS(zs);
  Floats ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (uint start = begin; start < end; start += TILE) {
#if !ON_CPU
    load_tile(tile, bodies, start);
#pragma unroll 16
#endif
    for (uint n = 0; n < TILE; ++n) {
      const float4 source = ON_CPU ? source_at(bodies, start + n) : tile[n];
      if (potential) {
        const Floats dx = source.x - x, dy = source.y - y, dz = source.z - z;
        const Floats squared = dx * dx + (dy * dy + dz * dz);
        ax += squared > 0.0f ? source.w * rsqrt(squared + softening_squared) : (Floats)(0.0f);
      } else {
        INTERACT(Floats, source);
      }
    }
  }
  STORE_FLOATS(ax, xs);
  STORE_FLOATS(ay, ys);
  STORE_FLOATS(az, zs);
  for (uint n = 0; n < ITEMS; ++n) {
    if (own + n < count)
      add_pull(pulls + part * count + own + n, (float4)(xs[n], ys[n], zs[n], 0.0f), first);
  }
}

// A CPU uses none, and an unused one aborts PoCL 6 in a debug build.
#if ON_CPU
#define SOURCES_TILE __local float4* tile = 0
#else
#define SOURCES_TILE __local float4 tile[TILE]
#endif

#if FIXED_VARIANT == FAST

__kernel void gravity(GRAVITY_ARGUMENTS) {
  SOURCES_TILE;
  sum_sources(bodies, count, first, last, parts, softening_squared, pulls, tile, false);
}

#if ON_CPU && ITEMS == 16

// One value of each body in a tile. PoCL's vstore16 would store a row in four pieces.
typedef union {
  float of[TILE];
  float16 rows[TILE / 16];
} Column;

INLINE float sum_of(float16 lanes) {
  const float8 eight = lanes.lo + lanes.hi;
  const float4 four = eight.lo + eight.hi;
  return (four.x + four.z) + (four.y + four.w);
}

// The fastest way on a CPU. It pairs blocks as gravity_paired does, below, but a block is a tile,
// and one work-item takes two of them whole.
__kernel void gravity_by_tiles(__global const float4* restrict bodies, uint count,
                               uint first_offset, float softening_squared,
                               __global float4* restrict pulls, uint parts) {
  const uint blocks = (count + TILE - 1) / TILE;
  const uint block = get_global_id(0) % blocks, part = get_global_id(0) / blocks;
  if (part >= parts) return;
  const uint offset = first_offset + part;
  const uint own = block * TILE, other = (block + offset) % blocks * TILE;
  // Blocks that are half way round from each other would meet twice.
  const uint rows = WITHOUT_ARITHMETIC || (2 * offset == blocks && block >= offset) ? 0 : TILE / 16;

  Column xs, ys, zs, masses, ax, ay, az;
  for (uint n = 0; n < TILE; ++n) {
    const float4 body = source_at(bodies, own + n);
    xs.of[n] = body.x;
    ys.of[n] = body.y;
    zs.of[n] = body.z;
    masses.of[n] = body.w;
    ax.of[n] = ay.of[n] = az.of[n] = WITHOUT_ARITHMETIC ? body.x : 0.0f;
  }
  // Two sources at a time, as each step of one would wait for the last.
  for (uint n = 0; n < TILE && other + n < count; n += 2) {
    const float4 source[2] = {source_at(bodies, other + n), source_at(bodies, other + n + 1)};
    float16 rx[2] = {0}, ry[2] = {0}, rz[2] = {0};
    for (uint row = 0; row < rows; ++row) {
      float16 dx[2], dy[2], dz[2], cube[2];
#pragma unroll
      for (int k = 0; k < 2; ++k) {
        dx[k] = source[k].x - xs.rows[row];
        dy[k] = source[k].y - ys.rows[row];
        dz[k] = source[k].z - zs.rows[row];
        cube[k] =
            inverse_cube(dx[k] * dx[k] + (dy[k] * dy[k] + (dz[k] * dz[k] + softening_squared)));
      }
#pragma unroll
      for (int k = 0; k < 2; ++k) {
        const float16 pull = source[k].w * cube[k], reaction = masses.rows[row] * cube[k];
        ax.rows[row] += dx[k] * pull;
        ay.rows[row] += dy[k] * pull;
        az.rows[row] += dz[k] * pull;
        rx[k] -= dx[k] * reaction;
        ry[k] -= dy[k] * reaction;
        rz[k] -= dz[k] * reaction;
      }
    }
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      const float4 reaction = (float4)(sum_of(rx[k]), sum_of(ry[k]), sum_of(rz[k]), 0.0f);
      if (other + n + k < count)
        add_pull(pulls + (2 * part + 1) * count + other + n + k,
                 offset == 0 ? (float4)(0.0f) : reaction, first_offset);
    }
  }
  for (uint n = 0; n < TILE && own + n < count; ++n)
    add_pull(pulls + 2 * part * count + own + n, (float4)(ax.of[n], ay.of[n], az.of[n], 0.0f),
             first_offset);
}

#endif

INLINE float4 body_or_none(__global const float4* bodies, uint index, uint count) {
  return index < count ? source_at(bodies, index) : (float4)(0.0f);
}

// The fastest way on a GPU: each pair's force is worked out once, and used for both bodies.
//
// A block is a work-group's bodies, ITEMS to a work-item. A work-group meets its own block with the
// one `offset` blocks further round, and offsets up to half way cover every pair. A launch takes
// several offsets from `first_offset`; each has a plane of `pulls` for its own blocks and one for
// the other side, so no two work-groups write the same place.
__kernel void gravity_paired(__global const float4* restrict bodies, uint count, uint first_offset,
                             float softening_squared, __global float4* restrict pulls,
                             __local float4* sources, __local float4* reactions) {
  const uint lane = get_local_id(0), lanes = get_local_size(0);
  const uint blocks = (count + lanes * ITEMS - 1) / (lanes * ITEMS);
  const uint block = get_group_id(0) % blocks, part = get_group_id(0) / blocks;
  const uint offset = first_offset + part;
  const uint own = block * lanes * ITEMS + lane;
  const uint other = (block + offset) % blocks * lanes * ITEMS + lane;
  // These blocks meet from both sides anyway.
  const bool one_sided = offset == 0 || 2 * offset == blocks;

  float4 body[ITEMS], pull[ITEMS];
#pragma unroll
  for (uint n = 0; n < ITEMS; ++n) {
    body[n] = body_or_none(bodies, own + n * lanes, count);
    pull[n] = 0.0f;
  }
  for (uint row = 0; row < ITEMS; ++row) {
    const uint source_index = other + row * lanes;
    sources[lane] = body_or_none(bodies, source_index, count);
    reactions[lane] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    // Each work-item starts at another source and all move on together, so none needs an atomic.
    uint at = lane;
#pragma unroll 1  // faster on the H100 than 2 or 4
    for (uint turn = 0; turn < lanes; ++turn) {
      const float4 source = sources[at];
      float4 reaction = reactions[at];
#pragma unroll
      for (uint n = 0; n < (WITHOUT_ARITHMETIC ? 0 : ITEMS); ++n) {
        const float3 d = source.xyz - body[n].xyz;
        const float inverse = rsqrt(d.x * d.x + (d.y * d.y + (d.z * d.z + softening_squared)));
        const float cube = inverse * inverse * inverse;
        pull[n].xyz += d * (source.w * cube);
        reaction.xyz -= d * (body[n].w * cube);
      }
      reactions[at] = WITHOUT_ARITHMETIC ? reaction + source : reaction;
      at = at + 1 < lanes ? at + 1 : 0;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (source_index < count) {
      add_pull(pulls + (2 * part + 1) * count + source_index,
               one_sided ? (float4)(0.0f) : reactions[lane], first_offset);
    }
  }
#pragma unroll
  for (uint n = 0; n < ITEMS; ++n) {
    if (own + n * lanes < count)
      add_pull(pulls + 2 * part * count + own + n * lanes, pull[n], first_offset);
  }
}

#elif FIXED_VARIANT != TREE

// One work-item a body. Naive reads each source from global memory; tiled shares each load among
// the work-group.
__kernel void gravity(GRAVITY_ARGUMENTS) {
  const uint own = get_global_id(0);
  const float4 body = bodies[min(own, count - 1)];
  const float x = body.x, y = body.y, z = body.z;
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
#if FIXED_VARIANT == TILED
  __local float4 tile[TILE];
  for (uint start = first; start < last; start += TILE) {
    load_tile(tile, bodies, start);
    for (uint n = 0; n < TILE; ++n) {
      const float4 source = tile[n];
      INTERACT(float, source);
    }
  }
#else
  for (uint n = first; n < last; ++n) {
    const float4 source = source_at(bodies, n);
    INTERACT(float, source);
  }
#endif
  if (own < count) add_pull(pulls + own, (float4)(ax, ay, az, 0.0f), first);
}

#endif

__kernel void potential(GRAVITY_ARGUMENTS) {
  SOURCES_TILE;
  sum_sources(bodies, count, first, last, parts, softening_squared, pulls, tile, true);
}

INLINE float4 total_pull(__global const float4* pulls, uint i, uint count, uint parts) {
  float4 sum = 0.0f;
  for (uint part = 0; part < parts; ++part) sum += pulls[part * count + i];
  return sum;
}

// The rest are one work-item a body. This reads 28 bytes and writes 16.
__kernel void drift(CHUNK_ARGUMENTS, uint count, float seconds, __global float4* restrict bodies) {
  const Chunk chunk = CHUNK;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const Particle p = load(chunk, i);
  bodies[i] = (float4)(position_of(p) + velocity_of(p) * seconds, stored[6 * capacity + i]);
}

// The kick and the second drift. It reads 28 bytes and 16 a part, and writes 24.
__kernel void integrate(CHUNK_ARGUMENTS, uint count, float seconds, PARAMETER_ARGUMENTS, float8 ray,
                        __global const float4* restrict bodies,
                        __global const float4* restrict pulls, uint parts) {
  const Chunk chunk = CHUNK;
  const Parameters scene = PARAMETERS;
  const Mouse mouse = MOUSE;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float3 middle = bodies[i].xyz;
  float3 acceleration = scene.gravity * total_pull(pulls, i, count, parts).xyz;
  if (mouse.pull != 0.0f) {
    const Vector to = to_ray(mouse, vector_of(middle.x, middle.y, middle.z));
    acceleration +=
        (float3)(to.x, to.y, to.z) * (mouse.pull * scene.force / (inner(to, to) + 0.1f));
  }
  const float3 velocity = velocity_of(load(chunk, i)) + acceleration * seconds;
  store(chunk, i, particle_of(middle + velocity * (0.5f * seconds), velocity));
}

// After `potential`: each body's kinetic energy, and its half of each pair's potential energy.
__kernel void energy(CHUNK_ARGUMENTS, uint count, float gravity_constant,
                     __global const float4* restrict pulls, uint parts,
                     __global float* restrict energies) {
  const Chunk chunk = CHUNK;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float3 velocity = velocity_of(load(chunk, i));
  energies[i] = 0.5f * stored[6 * capacity + i] *
                (dot(velocity, velocity) - gravity_constant * total_pull(pulls, i, count, parts).x);
}

// The colour, from 0 (blue) to 1 (gold). `rank` runs from 0 for the bodies that started nearest a
// centre to 1 for the farthest.
float heat(Particle p, float rank, Parameters scene) {
  const float pace = p.vx * p.vx + p.vy * p.vy + p.vz * p.vz;
  return 1.0f - rank + (native_divide(pace, pace + 1.0f) - (1.0f - rank)) * scene.speed_colour;
}

// The output stage only draws the bodies.
Particle advance(Particle p, Parameters scene, Mouse mouse) { return p; }
