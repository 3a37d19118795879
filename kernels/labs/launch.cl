// A first particle kernel: position, velocity and age in three arrays. One work-item a particle,
// 36 bytes read and 36 written. The host defines DT, GRAVITY, DRAG and LIFETIME.

// Every component is fetched from global memory each time that it is named.
__kernel void by_component(__global float4* position, __global float4* velocity,
                           __global float* age, uint count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  age[i] += DT;
  if (age[i] > LIFETIME) {
    age[i] = 0.0f;
    position[i].x = 0.0f;
    position[i].y = 0.4f;
    position[i].z = 0.0f;
    velocity[i].x = 1.0f;
    velocity[i].y = 13.0f;
    velocity[i].z = -1.0f;
  }
  position[i].x += (velocity[i].x - DRAG * velocity[i].x * 0.5f * DT) * DT;
  position[i].y += (velocity[i].y - (DRAG * velocity[i].y + GRAVITY) * 0.5f * DT) * DT;
  position[i].z += (velocity[i].z - DRAG * velocity[i].z * 0.5f * DT) * DT;
  velocity[i].x -= DRAG * velocity[i].x * DT;
  velocity[i].y -= (DRAG * velocity[i].y + GRAVITY) * DT;
  velocity[i].z -= DRAG * velocity[i].z * DT;
}

// One load and one store for each array.
__kernel void by_vector(__global float4* position, __global float4* velocity, __global float* age,
                        uint count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  float4 p = position[i];
  float4 v = velocity[i];
  float seconds = age[i] + DT;
  if (seconds > LIFETIME) {
    seconds = 0.0f;
    p = (float4)(0.0f, 0.4f, 0.0f, 1.0f);
    v = (float4)(1.0f, 13.0f, -1.0f, 0.0f);
  }
  const float4 a = -DRAG * v - (float4)(0.0f, GRAVITY, 0.0f, 0.0f);
  position[i] = p + (v + a * (0.5f * DT)) * DT;
  velocity[i] = v + a * DT;
  age[i] = seconds;
}
