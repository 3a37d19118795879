#pragma once

#include "interop/path_status.hpp"
#include "interop/shared_buffers.hpp"

namespace embers {

struct InteropPath {
  Interop id;
  std::unique_ptr<SharedBuffers> (*share)(const ClContext&, std::vector<size_t> sizes);
  std::string (*obstacle)(const Device&);  // null where only a trial can tell
};

// In the order that `auto` tries them, but see PathTrials::choose. NVIDIA shares without listing
// cl_khr_gl_sharing, so that path is tried whatever the extension list says.
inline constexpr auto interop_paths = std::to_array<InteropPath>({
    {Interop::gl_sharing, share_by_gl_sharing, nullptr},
    {Interop::external, share_by_external_memory, external_memory_obstacle},
    {Interop::mapped, share_by_mapping, mapping_obstacle},
    {Interop::copy, share_by_copying, nullptr},
});

constexpr size_t path_index(Interop id) {
  return static_cast<size_t>(id) - static_cast<size_t>(Interop::gl_sharing);
}
constexpr const InteropPath& path_of(Interop id) { return interop_paths.at(path_index(id)); }

}  // namespace embers
