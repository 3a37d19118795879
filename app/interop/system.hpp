#pragma once

namespace embers::interop {

// Null if the library or the symbol is missing. The library stays loaded, with its symbols visible
// to the whole process. A null library searches what is loaded already.
void* library_symbol(const char* library, const char* symbol);

template <class Function>
Function* library_function(const char* library, const char* symbol) {
  return reinterpret_cast<Function*>(library_symbol(library, symbol));
}

}  // namespace embers::interop
