// The light at a fraction of the size, where the glow starts.
out vec4 reduced;

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * GLOW_SHRINK;
  vec2 total = vec2(0.0);
  for (int n = 0; n < GLOW_SHRINK * GLOW_SHRINK; ++n)
    total += sums_at(min(corner + ivec2(n % GLOW_SHRINK, n / GLOW_SHRINK), size - 1));
  // The cap keeps the nozzle from flooding the picture.
  vec3 light = light_of(total) / float(GLOW_SHRINK * GLOW_SHRINK);
  reduced = vec4(light / (1.0 + max(light.r, light.b) / 24.0), 1.0);
}
