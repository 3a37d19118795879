// What the preloaded libraries share.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>

// The function that this library stands in front of.
#define NEXT(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

// Whether STAND_IN names this mode, or several of which it is one.
inline bool acting(const char* mode) {
  const char* chosen = std::getenv("STAND_IN");
  return chosen != nullptr && std::strstr(chosen, mode) != nullptr;
}
