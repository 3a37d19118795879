// One triangle around each spark's streak. The spark is blurred by its distance from the focus, and
// its light is shared out over the area that it covers.
uniform samplerBuffer sparks;  // position and heat, then velocity
uniform mat4x3 projection;
uniform ivec2 size;
uniform float focal_pixels;
uniform float focus;    // the depth that is sharp
uniform float radius;   // of a usual spark, in metres
uniform float seconds;  // of motion in a streak
uniform float gain;
uniform bool mirrored;  // in the floor
flat out vec3 light;
flat out float length_in_radii;
out vec2 place;  // in radii from the head, along the motion and across it

float chance(uint bits) {
  bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return float(bits >> 8) / 16777216.0;
}

void main() {
  int spark = gl_VertexID / 3;
  vec4 at = texelFetch(sparks, 2 * spark);
  vec3 flip = vec3(1.0, mirrored ? -1.0 : 1.0, 1.0);
  vec3 head = projection * vec4(at.xyz * flip, 1.0);
  vec3 tail = projection * vec4((at.xyz - texelFetch(sparks, 2 * spark + 1).xyz * seconds) * flip, 1.0);

  // Most are faint, and a few are bright.
  float luck = chance(uint(spark) + 1u);
  float weight = 0.3 + 0.9 * luck * luck + (luck > 0.97 ? 3.0 : 0.0);
  float sharp = radius * sqrt(weight) * focal_pixels / head.z;
  float blur = 0.0075 * focal_pixels * abs(head.z - focus) / head.z;
  if (mirrored) blur += 0.03 * focal_pixels * at.y / head.z;
  float wide = clamp(length(vec2(sharp, blur)), 1.1, 0.012 * float(size.y));

  vec2 motion = head.xy / head.z - tail.xy / tail.z;
  float travel = length(motion);
  vec2 along = travel > 0.01 ? motion / travel : vec2(1.0, 0.0);
  length_in_radii = min(travel, 0.12 * float(size.y)) / wide;

  float share = min(sharp * sharp / (wide * wide), 1.0) * inversesqrt(1.0 + 0.5 * length_in_radii);
  float haze = min(focus * focus / (head.z * head.z), 1.5);
  if (mirrored) haze *= 0.4 * max(1.0 - 0.4 * at.y, 0.0);
  light = palette(at.w) * (gain * sqrt(weight) * share * haze);

  int corner = gl_VertexID % 3;
  place = corner == 2 ? vec2(-3.0 - 1.5 * length_in_radii, 0.0) : vec2(1.0, corner == 0 ? 2.0 : -2.0);
  vec2 pixel = head.xy / head.z + wide * (along * place.x + vec2(-along.y, along.x) * place.y);
  bool seen = min(head.z, tail.z) > 0.05 && max(light.r, max(light.g, light.b)) > 0.004;
  light *= inversesqrt(light * (1.0 + light) + 1e-12);
  gl_Position = seen ? vec4(pixel * 2.0 / vec2(size) - 1.0, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
