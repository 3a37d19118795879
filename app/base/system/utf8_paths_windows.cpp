// MinGW's GCC 12 turns a narrow path into a wide one through mbrtowc, which in msvcrt knows no
// UTF-8. The linker sends those calls here.
#ifdef __MINGW32__

#include <windows.h>

#include <array>
#include <cwchar>

// A letter that needs two wide characters takes two calls, with the second kept in `state`.
extern "C" size_t __wrap_mbrtowc(wchar_t* wide, const char* text, size_t room,
                                 std::mbstate_t* state) {
  if (*state != 0) {
    *wide = static_cast<wchar_t>(*state);
    *state = 0;
    return 1;
  }
  std::array<wchar_t, 2> units{};
  for (int bytes = 1; bytes <= 4 && static_cast<size_t>(bytes) <= room; ++bytes) {
    const int count =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, bytes, units.data(), 2);
    if (count == 0) continue;
    *wide = units[0];
    if (count == 2) *state = units[1];
    return static_cast<size_t>(bytes - count + 1);
  }
  return static_cast<size_t>(-1);
}

#endif
