// The light at a fraction of the size, where the glow starts.
out vec4 reduced;

void main() {
  ivec2 corner = ivec2(gl_FragCoord.xy) * GLOW_SHRINK;
  ivec2 end = min(corner + GLOW_SHRINK, size);
  vec2 total = vec2(0.0);
  for (int y = corner.y; y < end.y; ++y) {
    for (int x = corner.x; x < end.x; ++x) total += sums_at(ivec2(x, y));
  }
  // The cap keeps the nozzle from flooding the picture.
  vec3 light = light_of(total) / float((end.x - corner.x) * (end.y - corner.y));
  reduced = vec4(light / (1.0 + max(light.r, light.b) / 24.0), 1.0);
}
