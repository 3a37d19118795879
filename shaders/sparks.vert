// One triangle around each streak of kernels/output/sparks.cl.
uniform samplerBuffer streaks;
uniform ivec2 size;
flat out vec3 light;
flat out float length_in_radii;
out vec2 place;  // in radii from the head, along the motion and across it

void main() {
  vec4 head = texelFetch(streaks, 2 * (gl_VertexID / 3));
  vec4 shape = texelFetch(streaks, 2 * (gl_VertexID / 3) + 1);
  length_in_radii = shape.y;
  light = palette(shape.z) * shape.w;

  int corner = gl_VertexID % 3;
  place = corner == 2 ? vec2(-3.0 - 1.5 * length_in_radii, 0.0) : vec2(1.0, corner == 0 ? 2.0 : -2.0);
  vec2 pixel = head.xy + shape.x * (head.zw * place.x + vec2(-head.w, head.z) * place.y);
  bool seen = max(light.r, max(light.g, light.b)) > 0.004;
  light *= inversesqrt(light * (1.0 + light) + 1e-12);
  gl_Position = seen ? vec4(pixel * 2.0 / vec2(size) - 1.0, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
