// Two sets of ripples cross on a pond. A particle's index gives its place on one of the lines.
//
// @slider lines 70 10 200         How many lines there are
// @slider height 0.45 0 2         Of a ripple, m
// @slider wavelength 2.4 0.5 8    From crest to crest, m
// @slider apart 4 0 8             From the middle to each source, m
// @palette #114 #04a #0ac #f6a #fed
// @camera 25,30,21,0,-1,0
// @floor off

INLINE float ripple(float x, float z, Parameters scene) {
  const float distance = sqrt(x * x + z * z + 0.2f);
  return sine(distance / scene.wavelength - 0.4f * scene.time) / (0.7f + 0.12f * distance);
}

Particle spawn(Birth birth, Parameters scene) {
  const Particle p = {0};
  return p;
}

Particle advance(Particle p, Parameters scene, Mouse mouse) {
  const float lines = floor(scene.lines), place = (scene.index + 0.5f) / scene.count * lines;
  const float across = 2.0f * (floor(place) + 0.5f) / lines - 1.0f;
  p.x = 9.0f * sqrt(positive(1.0f - across * across)) * (2.0f * (place - floor(place)) - 1.0f);
  p.z = 9.0f * across;
  p.y = scene.height *
        (ripple(p.x - scene.apart, p.z, scene) + ripple(p.x + scene.apart, p.z, scene));
  return p;
}

float heat(Particle p, float age, Parameters scene) {
  return 0.5f + 0.3f * p.y / (scene.height + 0.01f);
}
