// Which OpenCL device drives an OpenGL context.
#pragma once

#include <array>
#include <cstdint>
#include <embers/interop.hpp>
#include <string_view>

namespace embers::interop {

using Uuid = std::array<uint8_t, 16>;

struct GlFacts {
  std::string vendor;
  std::string renderer;
  std::string version;
  bool software = false;
  std::optional<Uuid> uuid;
};
GlFacts gl_facts(const GlLoader& loader);

struct DeviceTraits {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string board;  // what it is sold as, where its name is a chip's
  bool is_gpu = false;
  bool shares_host_memory = false;
  std::optional<Uuid> uuid;
};
DeviceTraits traits_of(cl_device_id device);

// "nvidia", "intel", "apple" or "amd"; empty if the text names none of them.
std::string_view maker_of(const std::string& description);

// Whether they are known to be different hardware.
bool is_another_gpu(const DeviceTraits& device, const GlFacts& gl);

// Greater is better: a real GPU, and among those the one that OpenGL is on.
std::array<bool, 6> merit(const DeviceTraits& device, const GlFacts& gl);

// Available, with OpenCL 1.2 and a compiler.
bool is_usable(cl_device_id device);

// The usable device of the greatest merit. Throws Error if there is none.
cl_device_id best_device(const GlFacts& gl);

}  // namespace embers::interop
