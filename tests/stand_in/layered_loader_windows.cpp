// Wine's OpenCL.dll has no layers. Beside a program, this one loads a layer as Khronos' loader
// does, and passes the calls on to Wine's.
#include <CL/cl_icd.h>
#include <windows.h>

#include <cstdlib>

#include "program/layer/calls.hpp"

// Each export only jumps, so it needs no signature.
#define EXPORT(function)                                                   \
  extern "C" {                                                             \
  void* target_##function;                                                 \
  }                                                                        \
  asm(".text\n.globl " #function "\n" #function ": jmp *target_" #function \
      "(%rip)\n"                                                           \
      ".section .drectve\n.ascii \" -export:" #function "\"\n.text");
EMBERS_CALLS(EXPORT)

extern "C" BOOL WINAPI DllMain(HINSTANCE /*self*/, DWORD reason, void* /*reserved*/) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  static cl_icd_dispatch driver{};
  const auto find = [](HMODULE library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(library, name));
  };
  HMODULE wine = LoadLibraryA("C:\\windows\\system32\\opencl.dll");
#define FIND(function) \
  driver.function = reinterpret_cast<decltype(driver.function)>(find(wine, #function));
  EMBERS_CALLS(FIND)
  const cl_icd_dispatch* table = &driver;
  if (const char* layer = std::getenv("OPENCL_LAYERS")) {
    using Start =
        cl_int (*)(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**, const void*);
    cl_uint entries = 0;
    reinterpret_cast<Start>(find(LoadLibraryA(layer), "clInitLayerWithProperties"))(
        sizeof driver / sizeof(void*), &driver, &entries, &table, nullptr);
  }
#define AIM(function) target_##function = reinterpret_cast<void*>(table->function);
  EMBERS_CALLS(AIM)
  return TRUE;
}
