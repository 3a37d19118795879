// All that is smooth, at a fraction of the size: the glow, the floor and the night behind them.
// It is stored tone-mapped, because software GL filters 8-bit textures far faster than floats.
uniform sampler2D wide_glow;
uniform sampler2D near_glow;
uniform float glow;
uniform bool has_floor;
uniform vec3 floor_light;
uniform ivec2 size;
uniform vec3 eye;
uniform mat3 rays;
in vec2 uv;
out vec4 colour;

void main() {
  vec3 light = glow * (0.2 * texture(wide_glow, uv).rgb + 0.05 * texture(near_glow, uv).rgb);

  vec3 ray = rays * vec3(uv * vec2(size), 1.0);
  light += vec3(0.0009, 0.0009, 0.0026) / (1.0 + 10.0 * ray.y * ray.y);
  if (has_floor && ray.y * eye.y < 0.0) {
    vec2 ground = eye.xz - ray.xz * (eye.y / ray.y);
    float pool = 1.0 / (1.0 + 0.05 * dot(ground, ground));
    light += floor_light * pool * pool;
  }
  colour = vec4(sqrt(light / (1.0 + light)), 1.0);
}
