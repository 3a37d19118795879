// Tone-maps the particles' light over the backdrop.
uniform sampler2D backdrop;
out vec4 colour;

void main() {
  vec2 here = sums_at(ivec2(gl_FragCoord.xy));
  float noise = fract(dot(gl_FragCoord.xy, vec2(49472.0, 37345.0) / 65536.0)) - 0.5;
  vec3 shown = texture(backdrop, gl_FragCoord.xy / vec2(GLOW_SHRINK * textureSize(backdrop, 0))).rgb;
  if (here.x > 0.0) {
    // Reinhard's curve of (light + backdrop), with a gamma of 2. The backdrop is stored through the
    // same curve; written this way, it is undone without a division.
    vec3 behind = shown * shown;
    vec3 added = light_of(here) * (1.0 - behind);
    vec3 above = behind + added;
    shown = above * inversesqrt(above * (1.0 + added) + 1e-12);
  }

  // Noise of one 8-bit step hides the bands of the dark gradients.
  colour = vec4(shown + noise / 255.0, 1.0);
}
