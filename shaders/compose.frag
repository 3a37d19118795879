// Tone-maps the particles' light over the backdrop.
uniform sampler2D backdrop;
in vec2 uv;
out vec4 colour;

void main() {
  vec2 here = sums_at(ivec2(gl_FragCoord.xy));
  vec2 noise = fract(vec2(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)),
                          dot(gl_FragCoord.xy, vec2(0.5698403, -0.7548777)))) - 0.5;
#if SOFTWARE_GL
  // One texel, picked with jitter, costs a third of a bilinear fetch and is the same on average.
  ivec2 texel = ivec2(gl_FragCoord.xy * (1.0 / GLOW_SHRINK) + noise);
  vec3 shown = texelFetch(backdrop, min(texel, (size - 1) / GLOW_SHRINK), 0).rgb;
#else
  vec3 shown = texture(backdrop, uv).rgb;
#endif
  if (here.x > 0.0) {
    // Reinhard's curve of (light + backdrop), with a gamma of 2. The backdrop is stored through the
    // same curve; written this way, it is undone without a division.
    vec3 behind = shown * shown;
    vec3 added = light_of(here) * (1.0 - behind);
    vec3 above = behind + added;
    shown = above * inversesqrt(above * (1.0 + added) + 1e-12);
  }

  // Noise of one 8-bit step hides the bands of the dark gradients.
  colour = vec4(shown + noise.x / 255.0, 1.0);
}
