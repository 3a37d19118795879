// Follows finish.cl where particles shade each other. It needs no sort. A sample of the particles
// is counted in a cube of voxels that faces the sun, `sunlight` dims the sun through that, and
// `lay_veil` looks through it from the eye. Each particle then reads its light from the veil.

#define SUN_LAG 1.0f  // in voxels; else the blurred fringe of a cloud would shade its own lit side

// One work-item a voxel.
__kernel void clear_haze(__global uint* counts, uint voxels) {
  if (get_global_id(0) < voxels) counts[get_global_id(0)] = 0;
}

INLINE float haze_around(__global const uint* counts, int side) {
#define HAZE_IN_ROW(at) (counts[at - 1] + 2 * counts[at] + counts[at + 1])
  return HAZE_IN_ROW(-side) + 2 * HAZE_IN_ROW(0) + HAZE_IN_ROW(side);
}

// One work-item a line of voxels, away from the sun. It leaves each one's optical depth, blurred,
// and that from the sun to its centre. `each` is the depth that one count adds.
__kernel void sunlight(int side, float each, __global const uint* restrict counts,
                       __global float2* restrict haze) {
  const int line = get_global_id(0), x = line % side, y = line / side, layer = side * side;
  if (line >= layer) return;
  const bool is_inner = x > 0 && y > 0 && x < side - 1 && y < side - 1;
  float before = 0.0f, here = 0.0f, crossed = 0.0f;
#pragma unroll 4
  for (int z = 0; z < side; ++z) {
    const float after =
        is_inner && z + 1 < side ? haze_around(counts + (z + 1) * layer + line, side) : 0.0f;
    const float depth = (before + 2.0f * here + after) * (each / 64.0f);
    haze[z * layer + line] = (float2)(depth, crossed + 0.5f * depth);
    crossed += depth;
    before = here;
    here = after;
  }
}

// Outside the cube it is that of the nearest face, where the shadows leave it.
INLINE float2 haze_at(__global const float2* haze, int side, float3 place) {
#define HELD(axis) NO_MORE_THAN(side - 1.001f, NO_LESS_THAN(0.0f, place.axis - 0.5f))
  const float x = HELD(x), y = HELD(y), z = HELD(z);
  haze += ((int)z * side + (int)y) * side + (int)x;
#define BLENDED(from, to, along) ((from) + ((to) - (from)) * (along - (int)along))
#define ALONG_ROW(at) BLENDED(haze[at], haze[at + 1], x)
  const float2 near = BLENDED(ALONG_ROW(0), ALONG_ROW(side), y);
  const float2 far = BLENDED(ALONG_ROW(side * side), ALONG_ROW(side * side + side), y);
  return BLENDED(near, far, z);
}

// e to the minus `depth`, within 0.2% of the light. A CPU's driver would call a function for exp().
INLINE float let_through(float depth) {
  const float x = 0.25f * NO_MORE_THAN(40.0f, depth);
  const float root = 1.0f / (1.0f + x * (1.0f + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24)))));
  return root * root * (root * root);
}

INLINE float3 in_voxels(float16 cube, float3 point, float is_point) {
#define CUBE_ROW(r) (r.x * point.x + r.y * point.y + r.z * point.z + r.w * is_point)
  return (float3)(CUBE_ROW(cube.s0123), CUBE_ROW(cube.s4567), CUBE_ROW(cube.s89ab));
}

// One work-item a cell of the picture, which writes a word for each slice: see optics.cl. For the
// backdrop it leaves the share that shows through, and the sun on the floor.
//
// Three rows of `cube` take a point to its voxel. After them come the depth at which the slices
// start, their thickness, a cell's width in pixels, and the light where no sun comes.
__kernel void lay_veil(int2 cells, int slices, int side, float16 cube, float16 camera,
                       __global const float2* restrict haze, __global uint* restrict veil,
                       __global float4* restrict backdrop) {
  const int cell = get_global_id(0);
  if (cell >= cells.x * cells.y) return;
  const float column = (cell % cells.x + 0.5f) * cube.se - 0.5f,
              row = (cell / cells.x + 0.5f) * cube.se - 0.5f;
  const float3 ray = (float3)(WAY_ALONG(s4, s8, sc), WAY_ALONG(s5, s9, sd), WAY_ALONG(s6, sa, se));
  const float3 eye = in_voxels(cube, camera.s012, 1.0f), way = in_voxels(cube, ray, 0.0f);
  const float3 sunwards = (float3)(0.0f, 0.0f, -SUN_LAG), step = way * cube.sd;
  const float step_voxels = native_sqrt(step.x * step.x + step.y * step.y + step.z * step.z);
  float crossed = 0.0f;
#pragma unroll 2
  for (int slice = 0; slice < slices; ++slice) {
    const float3 place = eye + way * (cube.sc + (slice + 0.5f) * cube.sd);
    const float sun = let_through(haze_at(haze, side, place + sunwards).y);
    const float light = let_through(crossed) * (cube.sf + (1.0f - cube.sf) * sun);
    veil[slice * cells.x * cells.y + cell] =
        (uint)(int)(sun * 65535.0f) << 16 | (int)(light * 65535.0f);
    crossed += haze_at(haze, side, place).x * step_voxels;
  }
  const float3 on_floor = eye - way * (camera.s1 / ray.y);
  backdrop[cell] =
      (float4)(let_through(crossed), let_through(haze_at(haze, side, on_floor).y), 0.0f, 0.0f);
}
