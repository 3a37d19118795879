# Run as a script: writes OUTPUT, a C++ table of the FILES under ROOT, and of the GUESTS by their targets' names.
set(arrays "")
set(rows "")
foreach(file IN LISTS FILES GUESTS)
  if(IS_ABSOLUTE ${file})
    file(READ ${file} hex HEX)
    string(REGEX REPLACE ".*(embers_[a-z]+)[^/]*$" "\\1" file ${file})
  else()
    file(READ ${ROOT}/${file} hex HEX)
  endif()
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND arrays "const char ${name}[] = {${bytes}};\n")
  string(APPEND rows "  if (path == \"${file}\") return {${name}, sizeof ${name}};\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"
#include \"base/error.hpp\"
namespace {
${arrays}}
std::string_view embers::embedded_file(std::string_view path) {
${rows}  throw Error(\"{} is not embedded in this build\", path);
}
")
