// Births: where in the emitter each particle starts.

#define EMITTER_SQUARES 16u

// A Hilbert curve through a row of squares. It keeps areas, so even steps along it cover the
// emitter evenly, with no clumps; and any stretch of it is a compact patch.
float2 spot_along_curve(uint along) {
  uint x = 0;
  uint y = 0;
#pragma unroll 1  // unrolled, it only lengthens the first build
  for (uint side = 1; side < 1u << 14; side *= 2, along >>= 2) {
    const uint right = (along >> 1) & 1u;
    const uint upper = (along ^ right) & 1u;
    if (upper == 0) {
      const uint old_x = x;
      x = right ? side - 1 - y : y;
      y = right ? side - 1 - old_x : old_x;
    }
    x += side * right;
    y += side * upper;
  }
  const float2 in_square = ((float2)(x, y) + 0.5f) * 0x1p-14f;
  return (float2)((along + in_square.x) / EMITTER_SQUARES, in_square.y);
}

#if !EMBERS_EXPERIMENT
// Gives birth to particles [begin, end), one work-item each; writes their state and reads nothing.
// Each is also stepped to its present age, in at most `grow_up` steps, so the scene starts in full
// flow.
__kernel void emit(CHUNK_ARGUMENTS, uint begin, uint end, SCHEDULE_ARGUMENTS, PARAMETER_ARGUMENTS,
                   DATA_ARGUMENTS, uint seed, ulong step_number, uint grow_up) {
  const Chunk chunk = CHUNK;
  const Schedule schedule = SCHEDULE;
  Parameters scene = PARAMETERS;
  const size_t i = begin + get_global_id(0);
  if (i >= end) return;

  const uint age = age_in_steps(schedule, i);
  const ulong index = first + i;
  const ulong born = step_number + CYCLE_STEPS - age;
  Birth birth;
  birth.random =
      scramble((uint)index ^ scramble((uint)born ^ scramble(seed + (uint)(index >> 32))));
  const ulong jitter = (phase_step >> 16) * (uint)(next_random(&birth.random) * 0x1p16f);
  birth.spot = spot_along_curve((uint)((phase_of(schedule, i) + jitter) >> (PHASE_BITS - 32)));
  const float late = next_random(&birth.random);
  birth.cycle = ((uint)(born % CYCLE_STEPS) + late) / CYCLE_STEPS;
  birth.early = late * DT;

  Particle p = spawn(birth, embers_for_particle(scene, index, 0.0f, age + 1));
  if (grow_up) {
    const Mouse idle = {0};
    for (uint n = 0, when = born % CYCLE_STEPS; n <= age && n < grow_up; ++n) {
      scene.cycle = (float)((when + n) % CYCLE_STEPS) * (1.0f / CYCLE_STEPS);
      p = advance(p, embers_for_particle(scene, index, (int)n * (1.0f / lifetime), age - n), idle);
    }
  }
  store(chunk, i, p);
}
#endif
