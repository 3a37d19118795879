// Projects as kernels/step.cl does, so both renderers light the same pixels.
layout(location = 0) in vec4 spark;  // position and heat
uniform mat4x3 projection;
uniform ivec2 size;
flat out float heat;

const float near_plane = 0.05;

void main() {
  vec3 p = projection * vec4(spark.xyz, 1.0);
  gl_Position = vec4(p.xy * 2.0 / vec2(size) - p.z, p.z - 2.0 * near_plane, p.z);
  heat = spark.w;
}
