# shellcheck shell=bash
# Sourced by the checks that take the FetchContent route. Debian's source packages stand in for the
# downloads: this unpacks them, and sets `local_sources` to the CMake options that name them.

# shellcheck disable=SC2154  # third_party/setup.sh sets it
sources=$root/build-fetched/sources
declare -A package_of=([GLFW3]=glfw3 [GLM]=glm [FMT]=fmtlib [CLI11]=cli11 [NLOHMANN_JSON]=nlohmann-json3
  [IMGUI]=imgui [GLAD]=python-glad [STB]=libstb [ZLIB]=zlib [LIBPNG]=libpng1.6 [JINJA]=jinja2
  [MARKUPSAFE]=markupsafe [GTEST]=googletest)
if [[ ! -e $sources/complete ]]; then
  mkdir -p "$sources/lists/partial"
  # The system's own mirror, with a list of packages apart from the system's.
  # shellcheck disable=SC2016  # these are apt's variables
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Label: Debian' |
    sort -u >"$sources/list"
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$sources/list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$sources/lists" -o "Dir::Cache=$sources")
  (cd "$sources" && "${apt[@]}" update && "${apt[@]}" source --tar-only --download-only "${package_of[@]}")
  touch "$sources/complete"
fi

# These two are only headers, which Debian installs as they are.
install -D -t "$sources/CLHEADERS/CL" /usr/include/CL/*.h
install -D -t "$sources/CLHPP/include/CL" /usr/include/CL/opencl.hpp
local_sources=(-DEMBERS_FETCH=ON -DFETCHCONTENT_FULLY_DISCONNECTED=ON "-DFETCHCONTENT_SOURCE_DIR_CLHPP=$sources/CLHPP"
  "-DFETCHCONTENT_SOURCE_DIR_CLHEADERS=$sources/CLHEADERS")
for name in "${!package_of[@]}"; do
  mkdir -p "$sources/$name"
  tar -C "$sources/$name" --strip-components=1 -xf "$sources/${package_of[$name]}"_*.orig.tar.*
  local_sources+=("-DFETCHCONTENT_SOURCE_DIR_$name=$sources/$name")
done
