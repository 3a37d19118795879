// A silk banner in the wind, by Verlet steps and springs that are relaxed many times in a frame.
// Hold the right button to pull at it.
// @define W 64
// @define H 40
// @define FINE 12
// @global 64x40
// @arg knots=buffer:float4:W*H
// @arg before=buffer:float4:W*H
// @arg next=buffer:float4:W*H
// @arg threads=buffer:float4:W*H*FINE*FINE
// @arg dye=buffer:uchar4:W*H*FINE*FINE
// @arg seconds=time
// @arg mouse=mouse
// @slider wind 4.5 0 12 Its speed, m/s
// @slider gravity 1.2 0 10 Downward acceleration
// @start hang
// @step blow swap=knots,next
// @step relax times=16 swap=knots,next
// @step weave global=768x480
// @draw threads
// @colour dye
// @point-size 2
// @glow 0.5
// @exposure 1
// @camera 24,8,5,0.15,-0.15,0

#define GAP (3.6f / W)
#define AT(x, y) (clamp(y, 0, H - 1) * W + clamp(x, 0, W - 1))

float3 normal_at(global const float4* knots, int x, int y) {
  return fast_normalize(cross(knots[AT(x + 1, y)].xyz - knots[AT(x - 1, y)].xyz,
                              knots[AT(x, y + 1)].xyz - knots[AT(x, y - 1)].xyz));
}

kernel void hang(global float4* knots, global float4* before) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float ripple = 0.003f * x * sin(0.25f * x + 0.1f * y);
  before[AT(x, y)] = knots[AT(x, y)] = (float4)((x - W / 2) * GAP, (y - H / 2) * GAP, ripple, 0);
}

// The air pushes along the normal, and drags a little. The first column is tied to the pole.
kernel void blow(global const float4* knots, global float4* before, global float4* next, float wind,
                 float gravity, float seconds, float4 mouse) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float3 p = knots[AT(x, y)].xyz, stride = p - before[AT(x, y)].xyz;
  const float gust = sin(3.4f * p.x - 6 * seconds + 1.5f * p.y + 2 * sin(0.7f * seconds + p.y));
  const float3 air = wind * (float3)(1, 0.05f, 0.9f * gust) - 60 * stride;
  const float3 normal = normal_at(knots, x, y), to_mouse = mouse.xyz - p;
  float3 force = 5 * dot(air, normal) * normal + 0.35f * air - (float3)(0, gravity, 0);
  force += 60 * mouse.w * to_mouse / (1 + 4 * dot(to_mouse, to_mouse));
  before[AT(x, y)] = (float4)(p, 0);
  next[AT(x, y)] = (float4)(x == 0 ? p : p + 0.99f * stride + force / 3600, 0);
}

kernel void relax(global const float4* knots, global float4* next) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float4 p = knots[AT(x, y)];
  float4 shift = 0;
  for (int n = 0; n < 9; ++n) {
    const int right = n % 3 - 1, up = n / 3 - 1;
    if (n == 4 || x + right < 0 || x + right >= W || y + up < 0 || y + up >= H) continue;
    const float4 gap = knots[AT(x + right, y + up)] - p;
    shift += gap * (1 - GAP * sqrt((right * right + up * up) / (dot(gap, gap) + 1e-12f)));
  }
  next[AT(x, y)] = x == 0 ? p : p + 0.2f * shift;
}

// Many points between the knots, each with its dye in the light.
kernel void weave(global const float4* knots, global float4* threads, global uchar4* dye) {
  const int i = get_global_id(1) * W * FINE + get_global_id(0);
  const float2 uv = (float2)(get_global_id(0), get_global_id(1)) / (float2)(W * FINE, H * FINE);
  const float2 at = uv * (float2)(W - 1, H - 1), part = at - convert_float2(convert_int2(at));
  global const float4* k = knots + AT((int)at.x, (int)at.y);
  const float4 low = mix(k[0], k[1], part.x), high = mix(k[W], k[W + 1], part.x);
  threads[i] = mix(low, high, part.y);
  const float3 across = mix(k[1] - k[0], k[W + 1] - k[W], part.y).xyz;
  const float3 normal = fast_normalize(cross(across, (high - low).xyz));
  const float lit = fabs(dot(normal, (float3)(0.72f, 0.4f, 0.57f)));
  const float sheen = lit * lit * lit * lit * lit * lit * lit * lit;
  const float ring = fast_length((uv - 0.5f) * (float2)(1.6f, 1));
  const bool is_gold = fabs(ring - 0.27f) < 0.012f || ring < 0.17f || fabs(uv.y - 0.5f) > 0.46f;
  const float3 silk = mix((float3)(0.9f, 0.08f, 0.2f), (float3)(0.3f, 0.12f, 0.95f), uv.x);
  const float3 colour = (is_gold ? (float3)(1, 0.72f, 0.25f) : silk) * (0.15f + 0.75f * lit);
  dye[i] = convert_uchar4_sat((float4)(255 * (colour + 0.3f * sheen * sheen), 0));
}
