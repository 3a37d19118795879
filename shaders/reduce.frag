// The light at a quarter of the size, where the glow starts.
out vec4 reduced;

#ifdef SOFTWARE_GL
const int stride = 2;  // a chequerboard of the pixels is enough for a blur
#else
const int stride = 1;
#endif

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * 4;
  vec2 total = vec2(0.0);
  for (int y = 0; y < 4; ++y) {
    for (int x = y % stride; x < 4; x += stride) total += sums_at(min(corner + ivec2(x, y), size - 1));
  }
  // The cap keeps the nozzle from flooding the picture.
  vec3 light = light_of(total) * (stride / 16.0);
  reduced = vec4(light / (1.0 + max(light.r, light.b) / 24.0), 1.0);
}
