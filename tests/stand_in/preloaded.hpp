// What the preloaded libraries share.
#pragma once

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// The function that this library stands in front of.
#define NEXT(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// Whether STAND_IN names this mode, or several of which it is one.
inline bool acting(const char* mode) {
  const char* chosen = std::getenv("STAND_IN");
  return chosen != nullptr && std::strstr(chosen, mode) != nullptr;
}

inline void require(bool kept, const char* broken_rule) {
  if (kept) return;
  std::fprintf(stderr, "stand-in: %s\n", broken_rule);
  std::_Exit(70);
}

// As OpenCL's queries do.
inline int answer(const void* bytes, size_t count, size_t room, void* value,
                  size_t* size_returned) {
  constexpr int invalid_value = -30;
  if (size_returned != nullptr) *size_returned = count;
  if (value != nullptr && room < count) return invalid_value;
  if (value != nullptr) std::memcpy(value, bytes, count);
  return 0;
}
