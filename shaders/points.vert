// Projects as kernels/output/update.cl does, so both renderers light the same pixels.
layout(location = 0) in vec4 spark;  // position and heat
#ifdef HAS_TINT
layout(location = 1) in vec3 tint;  // a job's heat, or a vector whose length is that
uniform int tints;
uniform vec2 heat_range;
#endif
uniform mat4x3 projection;
uniform ivec2 size;
flat out float heat;

const float near_plane = 0.05;

void main() {
  vec3 p = projection * vec4(spark.xyz, 1.0);
  gl_Position = vec4(p.xy * 2.0 / vec2(size) - p.z, p.z - 2.0 * near_plane, p.z);
#ifdef HAS_TINT
  float value = tints == 0 ? 0.0 : (tints == 1 ? tint.x : length(tint));
  heat = clamp((value - heat_range.x) * heat_range.y, 0.0, 1.0);
#else
  heat = spark.w;
#endif
}
