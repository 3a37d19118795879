// Fluid: water as weakly compressible SPH. A step sorts the particles into a grid (bin, scan,
// reorder), measures how crowded each is (density), and lets the crowded ones push apart (forces).
//
// A neighbour within REACH counts u², where u falls from 1 at no distance to 0 at REACH. Sums over
// neighbours are integers, so they do not depend on the order within a cell, which varies.

#define REACH 1.8f             // in spacings; about 22 neighbours
#define REST_CROWDING 1.72f    // the sum of u² in water that has flowed
#define CROWDING_SLOPE 2.294f  // its growth with the density
#define MOST_DENSITY 1.5f
#define TOP_SPEED 0.7f  // spacings a step

typedef struct {
  uint count;
  int across, high, deep;  // cells: REACH wide and high, and half of it deep, or more
  Vector cells_per_metre;
  Tank tank;
  float seconds;
} World;

#define WORLD_ARGUMENTS uint count, int4 cells, float4 cells_per_metre, float16 tank, float seconds
#define WORLD                                                                                    \
  {                                                                                              \
    count, cells.x, cells.y, cells.z, {cells_per_metre.x, cells_per_metre.y, cells_per_metre.z}, \
        TANK, seconds                                                                            \
  }

// Rows run along z, where water is most often unbroken.
INLINE uint row_count(World world) { return world.across * world.high; }
INLINE uint row_length(World world) { return world.deep / 4 * 4 + 4; }

typedef struct {
  int x, y, z;
} Cell;

INLINE Cell cell_at(World world, float4 at) {
  const Cell cell = {between(at.x * world.cells_per_metre.x, 0.0f, world.across - 1),
                     between(at.y * world.cells_per_metre.y, 0.0f, world.high - 1),
                     between(at.z * world.cells_per_metre.z, 0.0f, world.deep - 1)};
  return cell;
}

INLINE uint cell_of(World world, float4 at) {
  const Cell cell = cell_at(world, at);
  return (cell.x * world.high + cell.y) * row_length(world) + cell.z;
}

// The particles of five cells, in one of the nine rows around `cell`.
INLINE Span span_of(World world, __global const uint* starts, Cell cell, int row) {
  const uint x = cell.x + row / 3 - 1, y = cell.y + row % 3 - 1;
  Span span = {0, 0};
  if (x < world.across && y < world.high) {
    starts += (x * world.high + y) * row_length(world);
    span.begin = starts[cell.z > 2 ? cell.z - 2 : 0];
    span.end = starts[cell.z + 3 < world.deep ? cell.z + 3 : world.deep];
  }
  return span;
}

// How far a point is outside a solid, and the way out.
typedef struct {
  float distance;
  Vector normal;
} Gap;

INLINE Gap gap_along(Vector way) {
  const float distance = native_sqrt(inner(way, way) + 1e-20f);
  const Gap gap = {distance, scaled(way, 1.0f / distance)};
  return gap;
}

INLINE Gap gap_to_ball(Tank tank, Vector at) {
  Gap gap = gap_along(minus(at, tank.ball));
  gap.distance -= tank.ball_radius;
  return gap;
}

INLINE Gap gap_to_block(Tank tank, Vector at) {
  const float x = at.x - tank.block_x, z = at.z - 0.5f * tank.size.z;
  const float side_x = x < 0.0f ? -1.0f : 1.0f, side_z = z < 0.0f ? -1.0f : 1.0f;
  const Vector out = {x * side_x - tank.block_half_length, at.y - tank.block_top,
                      z * side_z - tank.block_half_depth};
  if (out.x > 0.0f || out.y > 0.0f || out.z > 0.0f)
    return gap_along(
        vector_of(positive(out.x) * side_x, positive(out.y), positive(out.z) * side_z));
  const Gap by_x = {out.x, {side_x, 0.0f, 0.0f}}, by_y = {out.y, {0.0f, 1.0f, 0.0f}},
            by_z = {out.z, {0.0f, 0.0f, side_z}};
  if (out.y > out.x && out.y > out.z) return by_y;
  if (out.x > out.z) return by_x;
  return by_z;
}

// A solid counts as if it were full of water at rest: u² integrated over what lies behind its face.
typedef struct {
  float crowding;
  Vector push;  // the gradient of that, in REACH
} Solids;

INLINE void feel(Solids* solids, float per_reach, float distance, Vector normal) {
  const float behind = TURN * REACH * REACH * REACH;
  // The offset gives a particle of the lattice, half a spacing away, just the crowding of rest.
  const float q = between(distance * per_reach + 0.0422f, 0.0f, 1.0f), u = 1.0f - q;
  solids->crowding += behind / 60.0f * u * u * u * u * (2.0f + 3.0f * q);
  solids->push = plus_scaled(solids->push, normal, behind / 12.0f * u * u * u * (1.0f + 3.0f * q));
}

INLINE Solids solids_around(Tank tank, Vector at) {
  const float per_reach = 1.0f / (REACH * tank.spacing);
  const Vector near = {at.x - tank.paddle, at.y, at.z}, far = minus(tank.size, at);
  Solids solids = {0.0f, {0.0f, 0.0f, 0.0f}};
  feel(&solids, per_reach, near.x < far.x ? near.x : far.x,
       vector_of(near.x < far.x ? 1.0f : -1.0f, 0.0f, 0.0f));
  feel(&solids, per_reach, near.y < far.y ? near.y : far.y,
       vector_of(0.0f, near.y < far.y ? 1.0f : -1.0f, 0.0f));
  feel(&solids, per_reach, near.z < far.z ? near.z : far.z,
       vector_of(0.0f, 0.0f, near.z < far.z ? 1.0f : -1.0f));
  if (tank.ball_radius > 0.0f) {
    const Gap gap = gap_to_ball(tank, at);
    feel(&solids, per_reach, gap.distance, gap.normal);
  }
  if (tank.block_top > 0.0f) {
    const Gap gap = gap_to_block(tank, at);
    feel(&solids, per_reach, gap.distance, gap.normal);
  }
  return solids;
}

// u² in fixed point.
INLINE uint crowding_by(float4 at, float4 other, float per_reach) {
  const Vector apart = minus(xyz_of(at), xyz_of(other));
  const float u = positive(1.0f - per_reach * native_sqrt(inner(apart, apart)));
  return (int)(u * u * 0x1p18f);
}

// Tries the 130 or so particles of the nine rows. Only a fifth are within reach, and it leaves a
// list of those for `forces`. It reads 20 bytes, and writes 4 and the list; the neighbours come
// mostly from cache.
__kernel void density(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, __global const uint* restrict starts,
                      __global float4* restrict sorted, __global uint4* restrict lists) {
  const World world = WORLD;
  if (get_global_id(0) >= count) return;
  const uint i = particle_for(get_global_id(0), count, DENSITY_WITHOUT_MEMORY);
  const bool keeps = !DENSITY_WITHOUT_MEMORY;
  const float4 at = sorted[i];
  const Cell cell = cell_at(world, at);
  const float reach = REACH * world.tank.spacing, per_reach = 1.0f / reach;
  uint2 notes[MOST_NOTES];
  Search search = search_for(i, notes);
  Span span = span_of(world, starts, cell, 0);
#pragma unroll
  for (int row = 1; row <= 9; ++row) {
    const Span next = span_of(world, starts, cell, row);
    search_span(&search, notes, sorted, span, reach);
    span = next;
  }

  // The particle meets itself as the list's padding, or once in its row. That is taken off.
  const bool is_listed = search.neighbours <= MOST_LISTED;
  uint sum = -(is_listed ? -search.neighbours % 4 : 1) << 18;
  for (uint four = 0; is_listed && 4 * four < search.neighbours; ++four) {
    const uint4 j = next_four_found(&search, notes);
    if (keeps) lists[four_at(capacity, i, four)] = j;
    sum += crowding_by(at, sorted[j.x], per_reach) + crowding_by(at, sorted[j.y], per_reach) +
           crowding_by(at, sorted[j.z], per_reach) + crowding_by(at, sorted[j.w], per_reach);
  }
#pragma unroll 1
  for (int row = 0; !is_listed && row < 9; ++row) {
    span = span_of(world, starts, cell, row);
#pragma unroll 1
    for (uint j = span.begin; j < span.end; ++j) sum += crowding_by(at, sorted[j], per_reach);
  }
  if (keeps) LIST_LENGTH(lists, capacity, i) = search.neighbours;

  const float crowding = sum * 0x1p-18f + solids_around(world.tank, xyz_of(at)).crowding;
  const float ratio =
      between(1.0f + (crowding - REST_CROWDING) / CROWDING_SLOPE, 0.0f, MOST_DENSITY);
  __global float* word = (__global float*)(sorted + capacity + i) + 3;
  if (keeps || ratio == 0.123f) *word = marks(ratio, as_uint(*word) & 255);
}

INLINE void keep_out(Gap gap, float margin, Vector* at, Vector* velocity) {
  if (gap.distance >= margin) return;
  *at = plus_scaled(*at, gap.normal, between(margin - gap.distance, 0.0f, 4.0f * margin));
  *velocity = plus_scaled(*velocity, gap.normal, positive(-inner(*velocity, gap.normal)));
}

// Pressure holds the water off the solids. This stops what is too thin to have any, such as a drop.
INLINE void confine(Tank tank, uint number, Vector* at, Vector* velocity) {
  // It varies, so that no two end in the same point of a corner.
  const float margin = tank.spacing * (0.2f + 0.002f * (int)(number % 32));
  if (tank.ball_radius > 0.0f) keep_out(gap_to_ball(tank, *at), margin, at, velocity);
  if (tank.block_top > 0.0f) keep_out(gap_to_block(tank, *at), margin, at, velocity);
  const Vector free = *at;
  at->x = between(free.x, tank.paddle + margin, tank.size.x - margin);
  at->y = between(free.y, margin, tank.size.y - margin);
  at->z = between(free.z, margin, tank.size.z - margin);
  if (at->x != free.x) velocity->x = 0.0f;
  if (at->y != free.y) velocity->y = 0.0f;
  if (at->z != free.z) velocity->z = 0.0f;
}

// An acceleration round the mouse's ray, in units of `pull`.
INLINE Vector stirring(Mouse mouse, Vector at, float radius) {
  const Vector in = scaled(to_ray(mouse, at), 1.0f / radius);
  const Vector round = {in.y * mouse.dz - in.z * mouse.dy, in.z * mouse.dx - in.x * mouse.dz,
                        in.x * mouse.dy - in.y * mouse.dx};
  return scaled(round, mouse.pull * positive(1.0f - inner(in, in)));
}

// Water that flies fast in thin sheets turns white, and clears in a few seconds. Once a frame.
INLINE uint next_foam(uint foam, float density, float speed, float fall_speed) {
  const float made = 255.0f * between(4.0f * (0.78f - density), 0.0f, 1.0f) *
                     between(3.0f * speed / fall_speed - 0.6f, 0.0f, 1.0f);
  return (int)between((int)foam + (made > (int)foam ? 0.25f * (made - (int)foam) : -2.0f), 0.0f,
                      255.0f);
}

// One particle's side of its pairs, and the sum of their pushes in fixed point.
typedef struct {
  float4 at, velocity;
  float pressure, per_reach, stiffness, damping;
  uint x, y, z;
} Pairs;

INLINE void add_pair(Pairs* pairs, float4 at, float4 velocity) {
  const Vector apart = minus(xyz_of(pairs->at), xyz_of(at));
  if (WITHOUT_ARITHMETIC) {
    pairs->x += as_uint(apart.x) ^ as_uint(velocity.x);
    return;
  }
  const float squared = inner(apart, apart), inverse = native_rsqrt(squared + 1e-20f);
  const float parting = inverse * inner(minus(xyz_of(pairs->velocity), xyz_of(velocity)), apart);
  const float push = pairs->stiffness * (pairs->pressure + positive(density_of(velocity) - 1.0f)) -
                     pairs->damping * parting;
  const float share = push * inverse * positive(1.0f - pairs->per_reach * squared * inverse);
  pairs->x += (int)(apart.x * share);
  pairs->y += (int)(apart.y * share);
  pairs->z += (int)(apart.z * share);
}

#if ON_CPU
typedef struct {
  float8 x, y, z, w;
} Eight;

// From four pairs of float4. The first of each pair goes to the lower half, so that no float
// crosses the middle of a register.
INLINE Eight eight_of(float8 a, float8 b, float8 c, float8 d) {
#define LOWS(p, q) (float8)(p.s0, q.s0, p.s1, q.s1, p.s4, q.s4, p.s5, q.s5)
#define HIGHS(p, q) (float8)(p.s2, q.s2, p.s3, q.s3, p.s6, q.s6, p.s7, q.s7)
  const float8 xy = LOWS(a, b), more_xy = LOWS(c, d), zw = HIGHS(a, b), more_zw = HIGHS(c, d);
  const Eight eight = {(float8)(xy.s01, more_xy.s01, xy.s45, more_xy.s45),
                       (float8)(xy.s23, more_xy.s23, xy.s67, more_xy.s67),
                       (float8)(zw.s01, more_zw.s01, zw.s45, more_zw.s45),
                       (float8)(zw.s23, more_zw.s23, zw.s67, more_zw.s67)};
  return eight;
}

INLINE Eight eight_listed(__global const float4* plane, uint8 j) {
  return eight_of((float8)(plane[j.s0], plane[j.s1]), (float8)(plane[j.s2], plane[j.s3]),
                  (float8)(plane[j.s4], plane[j.s5]), (float8)(plane[j.s6], plane[j.s7]));
}

INLINE uint total_of(int8 values) {
  const uint4 four = as_uint4(values.lo) + as_uint4(values.hi);
  return (four.x + four.z) + (four.y + four.w);
}

// The same for a list, eight at a time. The particle itself, as padding, adds nothing.
INLINE void add_listed_pairs(Pairs* pairs, __global const float4* sorted, uint capacity,
                             __global const uint4* lists, uint i, uint length) {
  int8 sum_x = 0, sum_y = 0, sum_z = 0;
  for (uint four = 0; 4 * four < length; four += 2) {
    __global const uint4* list = lists + four_at(capacity, i, four);
    const uint8 j = (uint8)(list[0], 4 * four + 4 < length ? list[1] : (uint4)i);
    const Eight at = eight_listed(sorted, j), moving = eight_listed(sorted + capacity, j);
    const float8 x = pairs->at.x - at.x, y = pairs->at.y - at.y, z = pairs->at.z - at.z;
    if (WITHOUT_ARITHMETIC) {
      sum_x += as_int8(x) ^ as_int8(moving.x);
      continue;
    }
    const float8 squared = x * x + (y * y + z * z), inverse = 1.0f / native_sqrt(squared + 1e-20f);
    const float8 parting =
        inverse * ((pairs->velocity.x - moving.x) * x +
                   ((pairs->velocity.y - moving.y) * y + (pairs->velocity.z - moving.z) * z));
    const float8 excess = as_float8(as_int8(moving.w) & ~255) - 1.0f,
                 u = 1.0f - pairs->per_reach * squared * inverse;
    const float8 push = pairs->stiffness * (pairs->pressure + (excess > 0.0f ? excess : 0.0f)) -
                        pairs->damping * parting;
    const float8 share = push * inverse * (u > 0.0f ? u : 0.0f);
    sum_x += convert_int8(x * share);
    sum_y += convert_int8(y * share);
    sum_z += convert_int8(z * share);
  }
  pairs->x += total_of(sum_x);
  pairs->y += total_of(sum_y);
  pairs->z += total_of(sum_z);
}
#else
// The particle itself, as padding, adds nothing. The next four are on their way meanwhile.
INLINE void add_listed_pairs(Pairs* pairs, __global const float4* sorted, uint capacity,
                             __global const uint4* lists, uint i, uint length) {
  uint4 next = lists[four_at(capacity, i, 0)];
#pragma unroll 1
  for (uint four = 0; 4 * four < length; ++four) {
    const uint places[4] = {next.x, next.y, next.z, next.w};
    if (4 * four + 4 < length) next = lists[four_at(capacity, i, four + 1)];
#pragma unroll
    for (int n = 0; n < 4; ++n) add_pair(pairs, sorted[places[n]], sorted[capacity + places[n]]);
  }
}
#endif

// Pressure and viscosity between neighbours, then the solids, gravity and the move. It reads 32
// bytes and the list, and writes 32. `step` holds:
//   s012  what gravity adds to a velocity
//   s3    the speed of sound, in spacings a step
//   s4    the share of a pair's parting speed that viscosity takes
//   s5    the floor's coefficient of drag
//   s6    the speed of a fall from the water's height, or 0 if the foam is to stay as it is
//   s7    what viscosity adds to the floor's drag
__kernel void forces(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, float8 step, float8 ray,
                     __global const uint* restrict starts, __global const float4* restrict sorted,
                     __global const uint4* restrict lists) {
  const Chunk chunk = CHUNK;
  const World world = WORLD;
  const Mouse mouse = MOUSE;
  if (get_global_id(0) >= count) return;
  const uint i = particle_for(get_global_id(0), count, WITHOUT_MEMORY);
  const float4 start = sorted[i], own = sorted[capacity + i];
  const float spacing = world.tank.spacing, per_reach = 1.0f / (REACH * spacing);
  const float unit_speed = spacing / seconds, to_fixed = 0x1p21f / unit_speed;
  const float stiffness = unit_speed * step.s3 * step.s3 / (CROWDING_SLOPE * REACH);
  const float pressure = positive(density_of(own) - 1.0f);
  Pairs pairs = {start, own, pressure, per_reach, 2.0f * stiffness * to_fixed, step.s4 * to_fixed,
                 0,     0,   0};
  const uint length = LIST_LENGTH(lists, capacity, i);
  if (length <= MOST_LISTED) add_listed_pairs(&pairs, sorted, capacity, lists, i, length);
#pragma unroll 1
  for (int row = 0; length > MOST_LISTED && row < 9; ++row) {
    const Span span = span_of(world, starts, cell_at(world, start), row);
#pragma unroll 1
    for (uint j = span.begin; j < span.end; ++j) add_pair(&pairs, sorted[j], sorted[capacity + j]);
  }

  Vector at = xyz_of(start);
  Vector velocity = plus_scaled(xyz_of(own), vector_of((int)pairs.x, (int)pairs.y, (int)pairs.z),
                                1.0f / to_fixed);
  velocity = plus_scaled(velocity, solids_around(world.tank, at).push, stiffness * pressure);
  velocity = plus(velocity, vector_of(step.s0, step.s1, step.s2));
  if (mouse.pull != 0.0f)
    velocity = plus_scaled(velocity, stirring(mouse, at, 0.18f * world.tank.size.x), seconds);
  const float speed = native_sqrt(inner(velocity, velocity));
  if (at.y < spacing) {
    const float kept = 1.0f / (1.0f + step.s7 + step.s5 * speed / unit_speed);
    velocity.x *= kept;
    velocity.z *= kept;
  }
  if (speed > TOP_SPEED * unit_speed) velocity = scaled(velocity, TOP_SPEED * unit_speed / speed);
  at = plus_scaled(at, velocity, seconds);
  check_finite(chunk, number_of(start), at.x + at.y + at.z);
  confine(world.tank, number_of(start), &at, &velocity);

  const uint foam =
      step.s6 > 0.0f ? next_foam(foam_of(own), density_of(own), speed, step.s6) : foam_of(own);
  if ((WITHOUT_ARITHMETIC || WITHOUT_MEMORY) && at.x + velocity.y + foam != -1e-20f) return;
  stored[i] = (float4)(at.x, at.y, at.z, start.w);
  stored[capacity + i] = (float4)(velocity.x, velocity.y, velocity.z, marks(density_of(own), foam));
}

// Moves a few particles from all over the water into the spout, as `layers` new slices of the jet.
// Each is a disc within a square of `side` by `side`. The newest has fallen `fallen` spacings.
__kernel void pour(CHUNK_ARGUMENTS, uint count, float16 tank, uint first_turn, uint side,
                   uint layers, float fallen, float speed, float gravity) {
  const Tank t = TANK;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 at = stored[i];
  // A prime larger than any count, so that each particle has a turn of its own.
  const uint turn = ((ulong)number_of(at) * 2654435761u + count - first_turn) % count;
  if (turn >= layers * side * side) return;
  uint random = scramble(number_of(at) ^ first_turn);
  // A little sparse, so that no pressure bursts it.
  const float x =
      t.spacing * 1.03f * (turn % side + 0.46f + 0.08f * next_random(&random) - 0.5f * side);
  const float z =
      t.spacing * 1.03f * (turn / side % side + 0.46f + 0.08f * next_random(&random) - 0.5f * side);
  if (x * x + z * z > t.spout_radius * t.spout_radius) return;
  // It wavers, as a real jet does.
  const float wobble = 0.07f * speed,
              turns = (int)(first_turn / (side * side) % 4096) * (2.0f / side);
  const float age = t.spacing * (fallen + turn / (side * side)) / speed;
  const float y = positive(t.spout_y - (speed + 0.5f * gravity * age) * age);
  stored[i] = (float4)(t.spout_x + x, y, 0.5f * t.size.z + z, at.w);
  stored[capacity + i] = (float4)(wobble * sine(0.37f * turns), -speed - gravity * age,
                                  wobble * sine(0.23f * turns), marks(1.0f, 0));
}

// A particle's colour from 0 to 1, or less than 0 to leave it undrawn. As water, only spray and
// bubbles are drawn, and this is how much they hide.
INLINE float tint(float4 at, float4 velocity, uint lattice, Parameters scene) {
  if (scene.view == 0.0f && density_of(velocity) < 0.42f) return 1.0f;
  if (scene.view == 0.0f) return scene.foam * (int)foam_of(velocity) * (0.8f / 255.0f) - 0.1f;
  if (scene.view == 2.0f) return 32.0f * positive(density_of(velocity) - 1.0f);
  const float fall = 2.0f * (scene.gravity > 1.0f ? scene.gravity : 1.0f) * scene.column_height;
  return native_sqrt(inner(xyz_of(velocity), xyz_of(velocity)) / fall);
}
