#include "system.hpp"

#ifdef _WIN32
#include <windows.h>
// It needs windows.h first.
#include <psapi.h>

#include <array>
#else
#include <dlfcn.h>
#endif

namespace embers::interop {

void* library_symbol(const char* library, const char* symbol) {
#ifdef _WIN32
  std::array<HMODULE, 1024> modules{};
  DWORD bytes = 0;
  if (library != nullptr) modules[0] = LoadLibraryA(library);
  if (library == nullptr)
    EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &bytes);
  for (HMODULE module : modules) {
    if (module == nullptr) break;
    if (const FARPROC found = GetProcAddress(module, symbol)) return reinterpret_cast<void*>(found);
  }
  return nullptr;
#else
  void* handle = dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
  return handle == nullptr ? nullptr : dlsym(handle, symbol);
#endif
}

}  // namespace embers::interop
