// Collide: equal spheres in the box from -1 to 1. A step sorts them into a uniform grid (bin, scan,
// reorder), finds the contacts (collide) and moves them (integrate).
//
// The state is two planes of float4: the position with the sphere's number, and the velocity
// with its count of contacts, plus half the share of a diameter that the deepest overlaps. It stays
// in the grid's order. All kernels but scan are one work-item a sphere.

#define WALL_BOUNCE 0.2f
#define STICKING 0.04f  // the most that friction takes of a contact's sliding speed in a step

typedef struct {
  uint count;
  uint side;  // cells along an edge; each is at least a diameter wide
  float radius;
  float seconds;
} World;

#define WORLD_ARGUMENTS uint count, uint side, float radius, float seconds
#define WORLD \
  { count, side, radius, seconds }

// Rows run along x, top layer first.
INLINE uint row_count(World world) { return world.side * world.side; }
INLINE uint row_length(World world) { return world.side / 4 * 4 + 4; }

INLINE int cell_along(World world, float coordinate) {
  const float cell = (coordinate + 1.0f) * (0.5f * world.side);
  return cell > 0.0f ? (cell < world.side ? (int)cell : world.side - 1) : 0;
}

INLINE uint row_start(World world, int y, int z) {
  return ((world.side - 1 - y) * world.side + z) * row_length(world);
}

INLINE uint cell_of(World world, float4 at) {
  return row_start(world, cell_along(world, at.y), cell_along(world, at.z)) +
         cell_along(world, at.x);
}

INLINE Vector xyz_of(float4 value) { return vector_of(value.x, value.y, value.z); }

// What a contact adds to a sphere's velocity in one step: a damped spring that only ever pushes,
// and Coulomb friction. `normal` points at the sphere, and `relative` is its velocity less the
// other's.
INLINE Vector contact(World world, Parameters scene, Vector normal, float overlap,
                      Vector relative) {
  const float parting = inner(relative, normal);
  const float push = positive(overlap * (scene.spring / world.seconds) - scene.damping * parting);
  const Vector sliding = plus_scaled(relative, normal, -parting);
  const float grip = scene.friction * push * native_rsqrt(inner(sliding, sliding) + 1e-20f);
  return plus_scaled(scaled(normal, push), sliding, grip < STICKING ? -grip : -STICKING);
}

// A sphere moves at most its radius in a step, so none passes through another.
INLINE float top_speed(World world) { return world.radius / world.seconds; }

// The order within a cell varies from run to run. Pushes are added up as integers, so the result
// does not, and each pair's two pushes cancel exactly.
#define FIXED_POINT 0x1p22f  // of the top speed
typedef struct {
  long x, y, z;
  uint contacts;
  float nearest;
} Pushes;

INLINE void add_contact(Pushes* sum, World world, Parameters scene, __global const float4* sorted,
                        uint i, uint j) {
  const float4 at = sorted[i], other = sorted[j], moving = sorted[world.count + j];
  ++sum->contacts;
  if (WITHOUT_ARITHMETIC) {
    sum->x += as_uint(other.x) ^ as_uint(moving.x);
    return;
  }
  Vector apart = minus(xyz_of(at), xyz_of(other));
  const float squared = inner(apart, apart);
  // Two in the same place part along x, by their numbers.
  if (squared < 1e-20f) apart.x = number_of(at) < number_of(other) ? -1e-9f : 1e-9f;
  const float inverse = native_rsqrt(squared < 1e-20f ? 1e-18f : squared),
              distance = squared * inverse;
  const Vector change =
      contact(world, scene, scaled(apart, inverse), 2.0f * world.radius - distance,
              minus(xyz_of(sorted[world.count + i]), xyz_of(moving)));
  const float to_fixed = FIXED_POINT / top_speed(world);
  sum->x += (int)(change.x * to_fixed);
  sum->y += (int)(change.y * to_fixed);
  sum->z += (int)(change.z * to_fixed);
  sum->nearest = distance < sum->nearest ? distance : sum->nearest;
}

// 1 or 0.
INLINE uint touches(World world, float4 at, float4 other, uint j) {
  const Vector apart = minus(xyz_of(at), xyz_of(other));
  if (WITHOUT_ARITHMETIC) return (j ^ as_uint(apart.x)) % 4 == 0;
  const float reach = 4.0f * world.radius * world.radius;
  return as_uint(apart.x * apart.x + (apart.y * apart.y + (apart.z * apart.z - reach))) >> 31;
}

#define NEIGHBOUR_ARGUMENTS                                                \
  Pushes *sum, World world, Parameters scene, __global const uint *starts, \
      __global const float4 *sorted, uint i, int left, int right, int y, int z

#if ON_CPU

// A CPU would guess the end of each short loop wrong. So it lists all the neighbours, eight at a
// time, and then sifts the list without a branch.
#define LISTED 64
INLINE void add_listed(Pushes* sum, World world, Parameters scene, __global const float4* sorted,
                       uint i, uint* listed, uint length) {
  uint found = 0;
  for (uint n = 0; n < length; ++n) {
    const uint j = listed[found] = listed[n];
    found += touches(world, sorted[i], sorted[j], j) & (j != i);
  }
  for (uint n = 0; n < found; ++n) add_contact(sum, world, scene, sorted, i, listed[n]);
}

INLINE void add_neighbours(NEIGHBOUR_ARGUMENTS) {
  uint listed[LISTED + 8], length = 0;
  for (int row_y = y > 0 ? y - 1 : 0; row_y <= y + 1 && row_y < world.side; ++row_y) {
    for (int row_z = z > 0 ? z - 1 : 0; row_z <= z + 1 && row_z < world.side; ++row_z) {
      __global const uint* row = starts + row_start(world, row_y, row_z);
      uint j = row[left];
      const uint end = row[right];
      do {
        vstore8(j + (uint8)(0, 1, 2, 3, 4, 5, 6, 7), 0, listed + length);
        length += end - j < 8 ? end - j : 8;
        if (length < LISTED) continue;
        add_listed(sum, world, scene, sorted, i, listed, length);
        length = 0;
      } while ((j += 8) < end);
    }
  }
  add_listed(sum, world, scene, sorted, i, listed, length);
}

#else

// A bit for each of up to 32 spheres that touches, from the top down. It tests four at a time, so
// that their loads overlap, and drops the bits past `length`.
INLINE uint touching(World world, __global const float4* sorted, uint i, uint first, uint length) {
  const float4 at = sorted[i];
  uint bits = 0, tested = 0;
#pragma unroll 1
  for (; tested < length; tested += 4) {
    __global const float4* four = sorted + first + tested;
    bits <<= 4;
#pragma unroll
    for (uint n = 0; n < 4; ++n) bits |= touches(world, at, four[n], n) << (3 - n);
  }
  const uint itself = i - first < 32 ? 0x80000000u >> (i - first) : 0;
  return bits >> (tested - length) << (32 - length) & ~itself;
}

// A GPU notes the contacts first, and works them out when the whole warp has some. It needs a
// second round only where three cells hold more than 32 spheres.
INLINE void add_neighbours(NEIGHBOUR_ARGUMENTS) {
  for (uint done = 0, longest = 1; done < longest; done += 32) {
    uint2 runs[9];  // the first sphere, and the bits
    uint listed = 0;
    for (int row_y = y > 0 ? y - 1 : 0; row_y <= y + 1 && row_y < world.side; ++row_y) {
      uint firsts[3], lengths[3];
#pragma unroll
      for (int n = 0; n < 3; ++n) {
        const bool inside = (uint)(z - 1 + n) < world.side;
        __global const uint* row = starts + row_start(world, row_y, inside ? z - 1 + n : z);
        firsts[n] = row[left];
        lengths[n] = inside ? row[right] - firsts[n] : 0;
      }
#pragma unroll
      for (int n = 0; n < 3; ++n) {
        longest = max(longest, lengths[n]);
        if (lengths[n] <= done) continue;
        const uint first = firsts[n] + done;
        const uint bits = touching(world, sorted, i, first, min(lengths[n] - done, 32u));
        if (bits != 0) runs[listed++] = (uint2)(first, bits);
      }
    }
    for (uint2 run = 0; run.y != 0 || listed > 0;) {
      if (run.y == 0) run = runs[--listed];
      const uint place = clz(run.y);
      run.y ^= 0x80000000u >> place;
      add_contact(sum, world, scene, sorted, i, run.x + place);
    }
  }
}

#endif

// Searches the nine rows around a sphere, three cells of each. It reads 32 bytes and writes 16; the
// neighbours come mostly from cache.
__kernel void collide(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, PARAMETER_ARGUMENTS,
                      __global const uint* restrict starts,
                      __global const float4* restrict sorted) {
  const World world = WORLD;
  const Parameters scene = PARAMETERS;
  if (get_global_id(0) >= count) return;
  // The verdict's experiments build this file with a part taken out. Without memory traffic, all
  // work-items take the same 16 short runs, which stay in cache.
  const uint id = get_global_id(0);
  const uint i = WITHOUT_MEMORY ? min(id / 256 % 16 * (count / 16) + id % 256, count - 1) : id;

  const float4 at = sorted[i];
  const int x = cell_along(world, at.x), y = cell_along(world, at.y), z = cell_along(world, at.z);
  const int left = x > 0 ? x - 1 : 0, right = x + 1 < side ? x + 2 : side;
  const float diameter = 2.0f * radius;
  Pushes sum = {0, 0, 0, 0, diameter};
  add_neighbours(&sum, world, scene, starts, sorted, i, left, right, y, z);
  const Vector next = plus_scaled(xyz_of(sorted[count + i]), vector_of(sum.x, sum.y, sum.z),
                                  top_speed(world) / FIXED_POINT);
  if ((WITHOUT_ARITHMETIC || WITHOUT_MEMORY) && next.x + next.y + next.z + sum.nearest != -1e-20f)
    return;
  stored[capacity + i] = (float4)(next.x, next.y, next.z,
                                  sum.contacts + 0.5f * positive(1.0f - sum.nearest / diameter));
}

INLINE float within(float value, float limit) {
  return value > -limit ? (value < limit ? value : limit) : -limit;
}

// Gravity, the ball and the walls. `ball` is a centre and a radius. Reads and writes 32 bytes.
__kernel void integrate(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, PARAMETER_ARGUMENTS, float4 ball,
                        float4 ball_velocity, __global const float4* restrict sorted) {
  const Chunk chunk = CHUNK;
  const World world = WORLD;
  const Parameters scene = PARAMETERS;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 start = sorted[i];
  const float4 pushed = stored[capacity + i];

  const Vector down = {sine(scene.tilt / 360.0f), -cosine(scene.tilt / 360.0f), 0.0f};
  Vector velocity = plus_scaled(scaled(xyz_of(pushed), 1.0f - scene.drag * seconds), down,
                                scene.gravity * seconds);
  const Vector apart = minus(xyz_of(start), xyz_of(ball));
  const float distance = native_sqrt(inner(apart, apart) + 1e-20f);
  if (ball.w > 0.0f && distance < ball.w + radius) {
    velocity = plus(velocity, contact(world, scene, scaled(apart, 1.0f / distance),
                                      within(ball.w + radius - distance, 2.0f * radius),
                                      minus(velocity, xyz_of(ball_velocity))));
  }
  const float speed = native_sqrt(inner(velocity, velocity));
  if (speed > top_speed(world)) velocity = scaled(velocity, top_speed(world) / speed);

  const Vector free = plus_scaled(xyz_of(start), velocity, seconds);
  const float wall = 1.0f - radius;
  const Vector at = {within(free.x, wall), within(free.y, wall), within(free.z, wall)};
  const Vector into = {at.x != free.x ? velocity.x : 0.0f, at.y != free.y ? velocity.y : 0.0f,
                       at.z != free.z ? velocity.z : 0.0f};
  const Vector along = minus(velocity, into);
  const float slowing =
      scene.friction * native_sqrt(inner(into, into) / (inner(along, along) + 1e-20f));
  velocity = plus_scaled(scaled(along, positive(1.0f - slowing)), into, -WALL_BOUNCE);

  check_finite(chunk, number_of(start), free.x + free.y + free.z);
  stored[i] = (float4)(at.x, at.y, at.z, start.w);
  stored[capacity + i] = (float4)(velocity.x, velocity.y, velocity.z, pushed.w);
}

// The colour, from 0 (deep blue) to 1 (gold). `layer` is the height that the sphere started at, 0
// to 1.
float heat(Particle p, float layer, Parameters scene) {
  const float pace = p.vx * p.vx + p.vy * p.vy + p.vz * p.vz;
  const float still = 0.55f * layer;
  return still + (1.0f - still) * scene.speed_colour * native_divide(pace, pace + 0.35f);
}
