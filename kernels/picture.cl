// For kernels that finish the picture themselves, and leave OpenGL only to show it.

// A palette's channels: up to six colours, and in s7 their number less one.
#define PALETTE_ARGUMENTS float8 reds, float8 greens, float8 blues

INLINE float embers_ramp(float value) {
  return value > 0.0f ? (value < 1.0f ? value : 1.0f) : 0.0f;
}

// One channel at a heat from 0 to 1. With no table to look up, a CPU driver can vectorise it.
INLINE float channel_at(float8 channel, float heat) {
  const float place = heat * channel.s7;
  return channel.s0 + (channel.s1 - channel.s0) * embers_ramp(place) +
         (channel.s2 - channel.s1) * embers_ramp(place - 1.0f) +
         (channel.s3 - channel.s2) * embers_ramp(place - 2.0f) +
         (channel.s4 - channel.s3) * embers_ramp(place - 3.0f) +
         (channel.s5 - channel.s4) * embers_ramp(place - 4.0f);
}

// From 0 to 1. Added before rounding, it hides the bands of dark gradients.
INLINE float dither_at(uint column, uint row) {
  return (int)((column * 49472u + row * 37345u) & 65535u) * 0x1p-16f;
}

// Reinhard's curve, with a gamma of 2.
INLINE float tone_mapped(float light) { return native_sqrt(light / (1.0f + light)); }

// 0xAARRGGBB from channels of 0 to 1. An alpha of 255 says that no particle is there.
INLINE uint pixel_of(float red, float green, float blue, float dither, bool has_particles) {
  return (has_particles ? 0xfe000000u : 0xff000000u) | (int)(red * 254.9f + dither) << 16 |
         (int)(green * 254.9f + dither) << 8 | (int)(blue * 254.9f + dither);
}
