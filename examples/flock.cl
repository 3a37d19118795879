// A flock. Each bird turns with its neighbours, stays near them, and keeps its distance.
// Hold the right button to call them, and with Shift to scare them.
// @define BIRDS 4096
// @global BIRDS
// @arg position=buffer:float4:BIRDS
// @arg velocity=buffer:float4:BIRDS
// @arg steered=buffer:float4:BIRDS
// @arg seconds=time
// @arg mouse=mouse
// @slider sight 0.8 0.2 2 How far a bird sees
// @slider alignment 2 0 8 How much it turns with its neighbours
// @slider cohesion 1.6 0 6 How much it makes for their middle
// @slider shyness 0.1 0 0.5 How much it keeps its distance
// @start hatch
// @step steer swap=velocity,steered
// @step fly
// @draw position
// @heat position.w:0,1
// @palette #21f #06f #0dc #fb2 #f24
// @trails 1.5
// @point-size 2.2
// @exposure -1
// @glow 0.5
// @camera 20,15,14.5,0,-0.3,0

float chance(uint seed) {
  seed = (seed ^ seed >> 16) * 0x85ebca6bu;
  seed = (seed ^ seed >> 13) * 0xc2b2ae35u;
  return (seed >> 8) * 0x1p-23f - 1;
}

kernel void hatch(global float4* position, global float4* velocity) {
  const uint i = get_global_id(0);
  const float3 blur = (float3)(chance(4 * i), chance(4 * i + 1), chance(4 * i + 2));
  const float turn = M_PI_F * chance(4 * i + 3);
  position[i] = (float4)((float3)(cos(turn), 0.3f * sin(3 * turn), sin(turn)) * 3 + blur, 0.5f);
  velocity[i] = (float4)((float3)(-sin(turn), 0, cos(turn)) * 3 + blur, 0);
}

// Each bird looks at every other, so this is the kernel to tune.
kernel void steer(global const float4* position, global const float4* velocity,
                  global float4* steered, float sight, float alignment, float cohesion,
                  float shyness, float seconds, float4 mouse) {
  const uint i = get_global_id(0);
  const float4 here = position[i];
  float4 heading = 0, middle = 0, away = 0;
  float seen = 0;
  for (uint other = 0; other < BIRDS; ++other) {
    const float4 gap = position[other] - here;
    const float squared = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
    if (squared > sight * sight) continue;
    seen += 1;
    heading += velocity[other];
    middle += gap;
    away -= gap / (squared * squared + 0.002f);
  }
  float3 v = velocity[i].xyz;
  float3 force = alignment * (heading.xyz / seen - v) + cohesion * middle.xyz / seen;
  force += shyness * away.xyz / sqrt(seen);
  // A wind that wanders, and a longing for home.
  force += 3.5f * sin(0.9f * here.yzx + seconds * (float3)(0.31f, 0.23f, 0.41f));
  force -= 0.035f * dot(here.xyz, here.xyz) * here.xyz * (float3)(1, 2.5f, 1);
  const float3 to_mouse = mouse.xyz - here.xyz;
  force += 25 * mouse.w * to_mouse / (1 + dot(to_mouse, to_mouse));
  v += force / 60;
  steered[i] = (float4)(v * mix(1.0f, 3 / (length(v) + 0.01f), 0.08f), 0);
}

// The spare lane of a position holds the bird's colour, which follows its heading.
kernel void fly(global float4* position, global const float4* velocity) {
  const uint i = get_global_id(0);
  const float3 v = velocity[i].xyz;
  position[i] = (float4)(position[i].xyz + v / 90, 0.5f + 0.13f * v.x + 0.13f * v.y);
}
