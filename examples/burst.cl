// A picture that bursts and forms again. Each pixel is a particle on a spring to its place. For a
// PNG or JPEG of your own, add --arg picture=buffer:uchar4:800x450:@logo.png. Hold the right button
// to stir it.
// @define W 800
// @define H 450
// @global W*H
// @arg picture=buffer:uchar4:800x450:@../docs/aurora.jpg
// @arg position=buffer:float4:W*H
// @arg velocity=buffer:float4:W*H
// @arg colour=buffer:float4:W*H
// @arg seconds=time
// @arg mouse=mouse
// @slider period 8 3 20 Seconds from one burst to the next
// @slider swirl 3.5 0 15 How hard the wind blows in a burst
// @slider spring 14 2 60 How hard a pixel is pulled home
// @start lay_out
// @step burst
// @draw position
// @colour colour
// @trails 0.3
// @point-size 1.8
// @camera 0,0,3.9,0,0,0
// @exposure 0.7

float chance(uint seed) {
  seed = (seed ^ seed >> 16) * 0x85ebca6bu;
  seed = (seed ^ seed >> 13) * 0xc2b2ae35u;
  return (seed >> 8) * 0x1p-24f;
}

// A little out of line, as an even grid would beat against the window's pixels.
float3 home_of(int i) {
  const float3 astray = (float3)(chance(2 * i), chance(2 * i + 1), 0) * 0.8f;
  return ((float3)(i % W - W / 2, H / 2 - i / W, 0) + astray) * (3.2f / W);
}

// Much like a sine of so many turns, and far quicker on a CPU.
float3 wave(float3 turns) {
  const float3 part = turns - rint(turns);
  return part * (8 - 16 * fabs(part));
}

kernel void lay_out(global float4* position) {
  position[get_global_id(0)] = (float4)(home_of(get_global_id(0)), 0);
}

kernel void burst(global const uchar4* picture, global float4* position, global float4* velocity,
                  global float4* colour, float period, float swirl, float spring, float seconds,
                  float4 mouse) {
  const int i = get_global_id(0);
  const float3 home = home_of(i);
  float3 p = position[i].xyz, v = velocity[i].xyz;

  // The burst runs across the picture, and each pixel is loose for a quarter of the period.
  const float due = (seconds - 1.5f - 0.5f * (1.6f - home.x) - 0.25f * chance(i)) / period;
  const bool is_loose = due > 0 && due - floor(due) < 0.25f;
  // Each part of the wind depends on the other two axes, so it neither piles up nor thins out.
  const float3 wind = wave(0.4f * p.yzx + 0.1f * seconds) + wave(0.3f * p.zxy - 0.07f * seconds) +
                      0.6f * wave(1.3f * p.zxy + 0.9f * p.yzx + 0.2f * seconds);
  float3 force =
      is_loose ? 0.4f * swirl * wind - 2 * v : spring * (home - p) - 1.7f * sqrt(spring) * v;
  const float3 from_mouse = p - mouse.xyz;
  force +=
      6 * mouse.w * cross(from_mouse, (float3)(0, 0.3f, 1)) / (0.05f + dot(from_mouse, from_mouse));
  v += force / 60;
  position[i] = (float4)(p + v / 60, 0);
  velocity[i] = (float4)(v, 0);

  // What flies fast glows like an ember.
  const float4 own = convert_float4(picture[i]) / 255;
  const float glow = min(0.25f * dot(v, v), 0.7f);
  colour[i] = own.w * (own + glow * (float4)(1, 0.42f, 0.1f, 0));
}
