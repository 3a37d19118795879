# Run as a script: writes OUTPUT, a C++ table of the FILES under ROOT, and of any PLUGIN.
set(arrays "")
set(rows "")
foreach(file IN LISTS FILES PLUGIN)
  if(file STREQUAL PLUGIN)
    file(READ ${file} hex HEX)
    set(file oclgrind_plugin)
  else()
    file(READ ${ROOT}/${file} hex HEX)
  endif()
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND arrays "const char ${name}[] = {${bytes}};\n")
  string(APPEND rows "  if (path == \"${file}\") return {${name}, sizeof ${name}};\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded.hpp\"
#include \"core/error.hpp\"
namespace {
${arrays}}
std::string_view embers::embedded_file(std::string_view path) {
${rows}  throw Error(\"{} is not embedded in this build\", path);
}
")
