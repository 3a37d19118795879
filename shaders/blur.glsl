uniform sampler2D source;
in vec2 uv;

// Four bilinear taps: a soft filter for going down or up one level of the glow's pyramid.
vec3 blurred() {
  vec2 reach = 0.75 / vec2(textureSize(source, 0));
  return 0.25 * (texture(source, uv + reach).rgb + texture(source, uv - reach).rgb +
                 texture(source, uv + vec2(reach.x, -reach.y)).rgb +
                 texture(source, uv - vec2(reach.x, -reach.y)).rgb);
}
