// Colours the spheres that kernels/grid/plot.cl drew, among the ball and the box.
// A ray's parameter is its depth.
uniform usamplerBuffer words;
uniform ivec2 size;
uniform vec3 eye;
uniform mat3 rays;
uniform vec4 ball;  // centre and radius
uniform float centre_depth;
uniform float focal_pixels;
uniform float gain;
out vec4 colour;

const float half_depth = 1.8;
const float far = 1e9;

uint word_at(ivec2 pixel) { return texelFetch(words, pixel.y * size.x + pixel.x).x; }

float depth_of(uint word) {
  return word == 0xffffffffu
             ? far
             : centre_depth + (float(int(word >> 16)) * (2.0 / 65535.0) - 1.0) * half_depth;
}

// The share of the sky that reaches a pixel, by how many around it are nearer. Software GL has no
// time for this.
float openness(float depth) {
#if SOFTWARE_GL
  return 1.0;
#else
  float shut = 0.0;
  vec2 way = vec2(0.0, 1.0);
  float reach = 0.1 * focal_pixels / depth;
  for (int n = 1; n <= 6; ++n) {
    way = mat2(-0.737, 0.675, -0.675, -0.737) * way;  // the golden angle
    float share = float(n * n) / 36.0;
    ivec2 offset = ivec2(way * (1.5 + reach * share));
    ivec2 here = ivec2(gl_FragCoord.xy);
    // Taken in opposite pairs, so that a flat slope shuts out nothing.
    float around = 0.5 * (depth_of(word_at(clamp(here + offset, ivec2(0), size - 1))) +
                          depth_of(word_at(clamp(here - offset, ivec2(0), size - 1))));
    shut += clamp((depth - around) / (0.004 + 0.06 * share), 0.0, 1.0);
  }
  return 1.15 - shut * (1.0 / 6.0);
#endif
}

// How much of a pixel an edge of the box covers, at a point on one of its faces.
float edge_at(vec3 point, float depth) {
  vec3 gap = 1.0 - abs(point);
  float second = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
  return clamp(1.6 - second * focal_pixels / depth * (720.0 / float(size.y)), 0.0, 1.0);
}

void main() {
  vec3 ray = rays * vec3(gl_FragCoord.xy, 1.0);
  vec3 light = vec3(0.0011, 0.0011, 0.003);

  vec3 inverse = 1.0 / ray;
  vec3 entries = -eye * inverse - abs(inverse);
  vec3 exits = -eye * inverse + abs(inverse);
  float entry = max(max(entries.x, entries.y), entries.z);
  float exit = min(min(exits.x, exits.y), exits.z);
  if (exit > max(entry, 0.0)) {
    uint word = word_at(ivec2(gl_FragCoord.xy));
    float depth = depth_of(word);
    if (depth < far) {
      float lit = float(int(word >> 7 & 511u)) * (1.0 / 510.0);
      light = palette(float(int(word & 127u)) * (1.0 / 127.0)) * (min(lit, 0.75) * openness(depth));
#if !SOFTWARE_GL
      vec3 to_ball = ball.xyz - eye - ray * depth;
      float cover = min(ball.w * ball.w / dot(to_ball, to_ball), 1.0);
      light *= 1.0 - 0.7 * cover * cover;
#endif
      light = 1.6 * light * (0.35 + lit) + 4.0 * max(lit - 0.72, 0.0);
    } else {
      vec3 wall = eye + ray * exit;
      light += vec3(0.004, 0.004, 0.009) * (exit == exits.y ? 2.0 : 0.9 - 0.6 * wall.y) +
               vec3(0.04, 0.04, 0.07) * edge_at(wall, exit);
    }

    vec3 from_ball = eye - ball.xyz;
    float square = dot(ray, ray);
    float nearest = -dot(from_ball, ray) / square;
    float inside = nearest * nearest - (dot(from_ball, from_ball) - ball.w * ball.w) / square;
    if (inside > 0.0) {
      float hit = nearest - sqrt(inside);
      if (hit > 0.0 && hit < depth) {
        vec3 normal = (from_ball + ray * hit) / ball.w;
        float facing = sqrt(inside * square) / ball.w;
        vec3 lamp = normalize(mat3(rays[0] * focal_pixels, rays[1] * focal_pixels, -ray) *
                              vec3(-0.4, 0.62, 0.675));
        float gleam = max(dot(reflect(ray, normal), lamp) * inversesqrt(square), 0.0);
        float lit = max(dot(normal, lamp), 0.0);
        vec3 pearl = vec3(2.2, 2.1, 2.2) * (0.012 + lit * lit * lit) +
                     vec3(0.3, 0.08, 0.3) * max(-normal.y + 0.3, 0.0) + 20.0 * pow(gleam, 120.0);
        // The rim fades over a pixel.
        light = mix(light, pearl, min(0.5 * facing * facing * ball.w * focal_pixels / hit, 1.0));
      }
    }
    if (entry > 0.0) light += vec3(0.06, 0.06, 0.1) * edge_at(eye + ray * entry, entry);
  }
  light *= gain;
  float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
  colour = vec4(light * inversesqrt(light * (1.0 + light) + 1e-12) + noise / 255.0, 1.0);
}
