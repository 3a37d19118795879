// Barnsley's fern in a breeze. In each step, every particle jumps by one of four maps, picked at
// random. A spare remembers which maps it took, and gives the colour.
//
// @slider curl 0.04 -0.1 0.1    How far the frond bends
// @slider breeze 1 0 4          How much it waves
// @slider leaf 1 0.5 1.3        The size of its leaves
// @palette #031 #072 #2b3 #bf4 #ffb
// @spares 1
// @camera 0,6,16,0,5,0

Particle spawn(Birth birth, Parameters scene) {
  const Particle p = {0};
  return p;
}

Particle advance(Particle p, Parameters scene, Mouse mouse) {
  const float dice = next_random(&scene.random);
  const float bend = scene.curl + 0.008f * scene.breeze * sine(0.2f * scene.time);
  const float x = p.x, y = p.y, lx = scene.leaf * x, ly = scene.leaf * y;
  if (dice < 0.01f) {  // the stem
    p.x = 0.0f;
    p.y = 0.16f * y;
  } else if (dice < 0.86f) {  // all of the fern above its first two leaves
    p.x = 0.85f * x + bend * y;
    p.y = 0.85f * y - bend * x + 1.6f;
  } else if (dice < 0.93f) {
    p.x = 0.2f * lx - 0.26f * ly;
    p.y = 0.23f * lx + 0.22f * ly + 1.6f;
  } else {
    p.x = 0.28f * ly - 0.15f * lx;
    p.y = 0.26f * lx + 0.24f * ly + 0.44f;
  }
  p.z = 0.12f * p.x * p.x;
  if (dice >= 0.86f) p.spare[0] = 0.1f * y;
  return p;
}

float heat(Particle p, float age, Parameters scene) { return 0.25f + 0.7f * p.spare[0]; }
