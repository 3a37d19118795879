// Slime mould. Each cell turns towards the strongest scent ahead of it, and leaves its own, which
// spreads and fades. Hold the right button to feed it.
// @define W 896
// @define H 720
// @define CELLS 98304
// @global CELLS
// @arg cells=buffer:float4:CELLS
// @arg scent=buffer:float:896x720
// @arg spread=buffer:float:896x720
// @arg shown=buffer:float:896x720
// @arg visits=buffer:uint:W*H
// @arg frame=frame
// @arg mouse=mouse
// @slider reach 10 2 40 How far ahead a cell smells, in pixels
// @slider angle 0.45 0.1 1.5 How far to each side
// @slider turn 0.3 0.05 1.5 How sharply it turns
// @slider fade 0.08 0.01 0.3 The share of the scent that is lost in a step
// @start sow
// @step crawl
// @step diffuse global=896x720 swap=scent,spread
// @draw shown:0.4,7.5
// @palette #508 #24e #0bc #8e4 #fe9

float chance(uint seed) {
  seed = (seed ^ seed >> 16) * 0x85ebca6bu;
  seed = (seed ^ seed >> 13) * 0xc2b2ae35u;
  return (seed >> 8) * 0x1p-24f;
}

// A cell is its place, and then the way that it faces.
float4 new_cell(uint seed) {
  const float around = 2 * M_PI_F * chance(3 * seed), facing = 2 * M_PI_F * chance(3 * seed + 1);
  const float radius = 0.47f * H * sqrt(chance(3 * seed + 2));
  return (float4)(W / 2 + radius * cos(around), H / 2 + radius * sin(around), cos(facing),
                  sin(facing));
}

kernel void sow(global float4* cells) { cells[get_global_id(0)] = new_cell(get_global_id(0)); }

int pixel_at(float2 place) {
  return clamp((int)place.y, 0, H - 1) * W + clamp((int)place.x, 0, W - 1);
}

// For the small angles that are used here.
float2 turned(float2 way, float angle) {
  return fast_normalize(way * (1 - 0.4f * angle * angle) + (float2)(-way.y, way.x) * angle);
}

// Too strong a scent repels, which keeps the veins from all running into one.
float appeal(float scent) { return scent / (1 + scent * scent / 900); }

kernel void crawl(global float4* cells, global const float* scent, global uint* visits, uint frame,
                  float reach, float angle, float turn) {
  const uint i = get_global_id(0);
  float2 place = cells[i].xy, way = cells[i].zw;
  // Some smell farther than others, which gives both thick veins and fine ones.
  const float far = reach * (i % 4 == 0 ? 2.5f : (i % 4 == 1 ? 0.4f : 1));
  const float ahead = appeal(scent[pixel_at(place + far * way)]);
  const float left = appeal(scent[pixel_at(place + far * turned(way, angle))]);
  const float right = appeal(scent[pixel_at(place + far * turned(way, -angle))]);
  const float whim = chance(i + frame * CELLS) - 0.5f;
  const float side = ahead > left && ahead > right ? 0 : (left > right ? 1 : -1);
  way = turned(way, turn * (side + whim));
  // The rim of the dish sends it back.
  const float2 from_middle = place - (float2)(W / 2, H / 2);
  if (dot(from_middle, from_middle) > 0.225f * H * H)
    way = turned(-fast_normalize(from_middle), 2.5f * whim);
  place += 1.2f * way;
  // A few start afresh in each step, so that the dish never settles.
  cells[i] = (i + frame) % 256 == 0 ? new_cell(i + frame * CELLS) : (float4)(place, way);
  atomic_inc(&visits[pixel_at(place)]);
}

kernel void diffuse(global const float* scent, global float* spread, global uint* visits,
                    global float* shown, float fade, float4 mouse) {
  const int x = get_global_id(0), y = get_global_id(1), i = y * W + x;
  const float around = scent[i - (x > 0)] + scent[i + (x < W - 1)] + scent[i - W * (y > 0)] +
                       scent[i + W * (y < H - 1)];
  const float squared = (x - mouse.x) * (x - mouse.x) + (y - mouse.y) * (y - mouse.y);
  const float food = squared < 900 ? 4 * mouse.w : 0;
  spread[i] = max((0.8f * scent[i] + 0.05f * around) * (1 - fade) + visits[i] + food, 0.001f);
  shown[i] = sqrt(spread[i]);  // so that the faintest tracks show too
  visits[i] = 0;
}
