// Collide: equal spheres in the box from -1 to 1. Every few steps they are sorted into a uniform
// grid (bin, scan, reorder), and each lists those that it may soon touch (list). A step adds up
// the contacts among those, and moves the spheres (collide).
//
// The state is two planes of float4: the position with the sphere's number, and the velocity
// with its count of contacts, plus half the share of a diameter that the deepest overlaps. It stays
// in the grid's order. All kernels but scan are one work-item a sphere.
//
// The host defines LEEWAY: the radii that every sphere may move before a list can miss a contact.

#define WALL_BOUNCE 0.2f
#define STICKING 0.04f  // the most that friction takes of a contact's sliding speed in a step

typedef struct {
  uint count;
  uint side;  // cells along an edge; each is at least as wide as a list reaches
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

// The spheres of cells `left` to `right` in one row.
INLINE Span span_of(World world, __global const uint* starts, int left, int right, int y, int z) {
  Span span = {0, 0};
  if ((uint)y < world.side && (uint)z < world.side) {
    span.begin = starts[row_start(world, y, z) + left];
    span.end = starts[row_start(world, y, z) + right + 1];
  }
  return span;
}

// Searches the nine rows around a sphere, three cells of each. It reads 16 bytes and writes the
// list; the neighbours come mostly from cache.
__kernel void list_neighbours(CHUNK_ARGUMENTS, WORLD_ARGUMENTS,
                              __global const uint* restrict starts,
                              __global const float4* restrict sorted,
                              __global uint4* restrict lists) {
  const World world = WORLD;
  const uint i = get_global_id(0);
  if (i >= count) return;
  const float4 at = sorted[i];
  const int x = cell_along(world, at.x), y = cell_along(world, at.y), z = cell_along(world, at.z);
  const int left = x > 0 ? x - 1 : 0, right = x + 1 < side ? x + 1 : x;
  uint2 notes[MOST_NOTES];
  Search search = search_for(i, notes);
  Span span = span_of(world, starts, left, right, y - 1, z - 1);
#pragma unroll
  for (int row = 1; row <= 9; ++row) {
    const Span next = span_of(world, starts, left, right, y - 1 + row / 3, z - 1 + row % 3);
    search_span(&search, notes, sorted, span, 2.0f * radius * (1.0f + LEEWAY));
    span = next;
  }
  LIST_LENGTH(lists, capacity, i) = search.neighbours;
  if (search.neighbours > MOST_LISTED) return;
  for (uint four = 0; 4 * four < search.neighbours; ++four)
    lists[four_at(capacity, i, four)] = next_four_found(&search, notes);
}

// The order within a cell varies from run to run. Pushes are added up as integers, so the result
// does not, and each pair's two pushes cancel exactly.
#define FIXED_POINT 0x1p22f  // of the top speed
typedef struct {
  float4 at, velocity;
  uint x, y, z;
  uint contacts;
  float nearest;
} Pushes;

// Whether it is another sphere, and they overlap.
INLINE bool touches(const Pushes* sum, World world, float4 other) {
  const Vector apart = minus(xyz_of(sum->at), xyz_of(other));
  if (WITHOUT_ARITHMETIC) return as_uint(other.w) % 2;
  return (inner(apart, apart) < 4.0f * world.radius * world.radius) & (other.w != sum->at.w);
}

INLINE void add_contact(Pushes* sum, World world, Parameters scene, float4 other, float4 moving) {
  ++sum->contacts;
  if (WITHOUT_ARITHMETIC) {
    sum->x += as_uint(other.x) ^ as_uint(other.z) ^ as_uint(moving.x) ^ as_uint(moving.z);
    return;
  }
  Vector apart = minus(xyz_of(sum->at), xyz_of(other));
  const float squared = inner(apart, apart);
  // Two in the same place part along x, by their numbers.
  if (squared < 1e-20f) apart.x = sum->at.w < other.w ? -1e-9f : 1e-9f;
  const float inverse = native_rsqrt(squared < 1e-20f ? 1e-18f : squared),
              distance = squared * inverse;
  const Vector change =
      contact(world, scene, scaled(apart, inverse), 2.0f * world.radius - distance,
              minus(xyz_of(sum->velocity), xyz_of(moving)));
  const float to_fixed = FIXED_POINT / top_speed(world);
  sum->x += (int)(change.x * to_fixed);
  sum->y += (int)(change.y * to_fixed);
  sum->z += (int)(change.z * to_fixed);
  sum->nearest = distance < sum->nearest ? distance : sum->nearest;
}

INLINE void add_listed_contacts(Pushes* sum, World world, Parameters scene,
                                __global const float4* before, uint capacity,
                                __global const uint4* lists, uint i, uint length) {
#if ON_CPU
  // A CPU would guess each test wrong, so it sifts the list without a branch.
  __global const uint* list = (__global const uint*)(lists + four_at(capacity, i, 0));
  uint touching[MOST_LISTED], found = 0;
  for (uint n = 0; n < length; ++n) found += touches(sum, world, before[touching[found] = list[n]]);
  for (uint n = 0; n < found; ++n)
    add_contact(sum, world, scene, before[touching[n]], before[capacity + touching[n]]);
#else
  // Four at a time, so that their loads overlap. The next four are on their way meanwhile.
  uint4 next = lists[four_at(capacity, i, 0)];
#pragma unroll 1
  for (uint four = 0; 4 * four < length; ++four) {
    const uint places[4] = {next.x, next.y, next.z, next.w};
    if (4 * four + 4 < length) next = lists[four_at(capacity, i, four + 1)];
    float4 others[4], moving[4];
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      others[n] = before[places[n]];
      moving[n] = before[capacity + places[n]];
    }
#pragma unroll
    for (int n = 0; n < 4; ++n) {
      if (touches(sum, world, others[n])) add_contact(sum, world, scene, others[n], moving[n]);
    }
  }
#endif
}

// Without a list. The grid shows where the spheres were, so this looks further by `drift`. A crowd
// could overflow the sums, so they are carried into longer ones.
INLINE Vector sought_pushes(Pushes* sum, World world, Parameters scene,
                            __global const float4* before, uint capacity,
                            __global const uint* starts, float drift) {
  const float reach = 2.002f * world.radius + drift;
  const float4 low = sum->at - reach, high = sum->at + reach;
  long3 total = 0;
  for (int y = cell_along(world, low.y); y <= cell_along(world, high.y); ++y) {
    for (int z = cell_along(world, low.z); z <= cell_along(world, high.z); ++z) {
      const Span span =
          span_of(world, starts, cell_along(world, low.x), cell_along(world, high.x), y, z);
#pragma unroll 1
      for (uint j = span.begin; j < span.end; ++j) {
        if (!touches(sum, world, before[j])) continue;
        add_contact(sum, world, scene, before[j], before[capacity + j]);
        total += (long3)((int)sum->x, (int)sum->y, (int)sum->z);
        sum->x = sum->y = sum->z = 0;
      }
    }
  }
  return vector_of(total.x, total.y, total.z);
}

INLINE float within(float value, float limit) {
  return value > -limit ? (value < limit ? value : limit) : -limit;
}

// The contacts, gravity, the ball and the walls. `ball` is a centre and a radius. It reads 32 bytes
// and the list from `before`, which is `age` steps from the sort, and writes 32.
//
// `strides` has, for each step of the frame, a bound on how far any sphere has gone in one step
// before it. So the lists are used only while they are sure to be whole.
__kernel void collide(CHUNK_ARGUMENTS, WORLD_ARGUMENTS, PARAMETER_ARGUMENTS, float4 ball,
                      float4 ball_velocity, uint step, uint age, __global uint* strides,
                      __global const uint* restrict starts, __global const uint4* restrict lists,
                      __global const float4* restrict before) {
  const Chunk chunk = CHUNK;
  const World world = WORLD;
  const Parameters scene = PARAMETERS;
  if (get_global_id(0) >= count) return;
  const uint i = particle_for(get_global_id(0), count, WITHOUT_MEMORY);

  const float4 start = before[i];
  const float diameter = 2.0f * radius, stride = as_float(strides[step]), drift = age * stride;
  const uint length = LIST_LENGTH(lists, capacity, i);
  Pushes sum = {start, before[capacity + i], 0, 0, 0, 0, diameter};
  Vector pushes;
  if (length <= MOST_LISTED && drift < 0.995f * LEEWAY * radius) {
    add_listed_contacts(&sum, world, scene, before, capacity, lists, i, length);
    pushes = vector_of((int)sum.x, (int)sum.y, (int)sum.z);
  } else {
    pushes = sought_pushes(&sum, world, scene, before, capacity, starts, drift);
  }
  const Vector pushed = plus_scaled(xyz_of(sum.velocity), pushes, top_speed(world) / FIXED_POINT);

  const Vector down = {sine(scene.tilt / 360.0f), -cosine(scene.tilt / 360.0f), 0.0f};
  Vector velocity =
      plus_scaled(scaled(pushed, 1.0f - scene.drag * seconds), down, scene.gravity * seconds);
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
  // It varies, or the spheres in an edge of the box would line up into a pillar.
  const float wall = 1.0f - radius * (1.0f + 0.002f * (int)(number_of(start) % 32));
  const Vector at = {within(free.x, wall), within(free.y, wall), within(free.z, wall)};
  const Vector into = {at.x != free.x ? velocity.x : 0.0f, at.y != free.y ? velocity.y : 0.0f,
                       at.z != free.z ? velocity.z : 0.0f};
  const Vector along = minus(velocity, into);
  const float slowing =
      scene.friction * native_sqrt(inner(into, into) / (inner(along, along) + 1e-20f));
  velocity = plus_scaled(scaled(along, positive(1.0f - slowing)), into, -WALL_BOUNCE);

  if ((WITHOUT_ARITHMETIC || WITHOUT_MEMORY) &&
      at.x + velocity.y + velocity.z + sum.nearest != -1e-20f)
    return;
  check_finite(chunk, number_of(start), free.x + free.y + free.z);
  stored[i] = (float4)(at.x, at.y, at.z, start.w);
  stored[capacity + i] = (float4)(velocity.x, velocity.y, velocity.z,
                                  sum.contacts + 0.5f * positive(1.0f - sum.nearest / diameter));
  // Floats that are not negative are in the order of their bits.
  const Vector move = minus(at, xyz_of(start));
  const float moved = native_sqrt(inner(move, move));
  if (moved > stride || i == 0)
    atomic_max(strides + step + 1, as_uint(moved > stride ? moved : stride));
}

// The colour, from 0 (deep blue) to 1 (gold). `layer` is the height that the sphere started at, 0
// to 1.
float heat(Particle p, float layer, Parameters scene) {
  const float pace = p.vx * p.vx + p.vy * p.vy + p.vz * p.vz;
  const float still = 0.55f * layer;
  return still + (1.0f - still) * scene.speed_colour * native_divide(pace, pace + 0.35f);
}
