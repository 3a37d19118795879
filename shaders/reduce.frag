// The light at a fraction of the size, where the glow starts.
out vec4 reduced;

// Software GL reads a scattered quarter of the pixels, which is enough for a blur.
const int stride = GLOW_SHRINK * GLOW_SHRINK / 16;

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * GLOW_SHRINK;
  vec2 total = vec2(0.0);
  for (int n = 0; n < 16; ++n) {
    int y = n * stride / GLOW_SHRINK;
    total += sums_at(min(corner + ivec2((n * stride + y) % GLOW_SHRINK, y), size - 1));
  }
  // The cap keeps the nozzle from flooding the picture.
  vec3 light = light_of(total) / 16.0;
  reduced = vec4(light / (1.0 + max(light.r, light.b) / 24.0), 1.0);
}
