#include "trial.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

#include "way.hpp"

namespace embers::interop {
namespace {

constexpr const char* pattern_source = R"(
kernel void write_pattern(global uint* words, uint salt) {
  words[get_global_id(0)] = (uint)get_global_id(0) * 2654435761u + salt;
})";

class RoundTrip {
 public:
  RoundTrip(const GlLoader& loader, cl_device_id device, Path path)
      : link_(link_for(loader, device, path)),
        context_(loader, link_.queue.get(), path, true),
        buffer_(context_.buffer(checked_words * sizeof(cl_uint))) {
    const char* source = pattern_source;
    const auto program = make("clCreateProgramWithSource", clReleaseProgram,
                              clCreateProgramWithSource, link_.context.get(), 1, &source, nullptr);
    check(clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "clBuildProgram");
    kernel_ =
        make("clCreateKernel", clReleaseKernel, clCreateKernel, program.get(), "write_pattern");
    check(clGetKernelWorkGroupInfo(kernel_.get(), device, CL_KERNEL_WORK_GROUP_SIZE,
                                   sizeof group_size_, &group_size_, nullptr),
          "clGetKernelWorkGroupInfo");
    const auto most = device_info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    group_size_ = std::bit_floor(std::clamp<size_t>(std::min(group_size_, most), 1, 64));
  }

  // Twice, because a driver that copies once and then forgets would pass the first.
  bool arrives() const {
    for (const cl_uint salt : {1U, 0x5EED5EEDU}) {
      write(buffer_, checked_words, salt, 1);
      const std::vector<cl_uint> seen = read(buffer_, checked_words);
      for (cl_uint i = 0; i < checked_words; ++i) {
        if (seen[i] != i * 2654435761U + salt) return false;
      }
    }
    return true;
  }

  // What a frame costs apart from its work: the hand-overs, a dozen launches, and a touch by
  // OpenGL.
  double fixed_cost_ms() const {
    const Shared large = context_.buffer(8 << 20);
    const GlName target = link_.gl.new_name(link_.gl.gen_buffers, link_.gl.delete_buffers);
    const Bound bound(link_.gl, gl::copy_write_buffer, *target);
    link_.gl.buffer_data(gl::copy_write_buffer, 1024, nullptr, gl::dynamic_copy);
    std::array<double, 31> samples{};
    for (double& ms : samples) {
      const auto start = std::chrono::steady_clock::now();
      write(large, 1024, 0, 12);
      copy_out(large, 1024);
      link_.gl.finish();
      ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
               .count();
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }

 private:
  static constexpr size_t checked_words = 16 << 10;

  void write(const Shared& buffer, size_t words, cl_uint salt, int launches) const {
    const Turn turn{buffer};
    cl_mem memory = buffer.cl();
    check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &memory), "clSetKernelArg");
    check(clSetKernelArg(kernel_.get(), 1, sizeof salt, &salt), "clSetKernelArg");
    for (; launches > 0; --launches) {
      check(clEnqueueNDRangeKernel(link_.queue.get(), kernel_.get(), 1, nullptr, &words,
                                   &group_size_, 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    }
  }

  void copy_out(const Shared& buffer, ptrdiff_t bytes) const {
    const Bound source(link_.gl, gl::array_buffer, buffer.gl());
    link_.gl.copy_buffer_sub_data(gl::array_buffer, gl::copy_write_buffer, 0, 0, bytes);
  }

  // Through a copy on the GPU: asked directly, a driver may answer from a stale copy on the host.
  std::vector<cl_uint> read(const Shared& buffer, size_t count) const {
    const Gl& gl = link_.gl;
    std::vector<cl_uint> words(count);
    const auto bytes = static_cast<ptrdiff_t>(count * sizeof(cl_uint));
    const GlName copy = gl.new_name(gl.gen_buffers, gl.delete_buffers);
    const Bound target(gl, gl::copy_write_buffer, *copy);
    gl.buffer_data(gl::copy_write_buffer, bytes, nullptr, gl::stream_read);
    copy_out(buffer, bytes);
    gl.get_buffer_sub_data(gl::copy_write_buffer, 0, bytes, words.data());
    gl.check("read the shared buffer");
    return words;
  }

  Link link_;
  Context context_;
  Shared buffer_;
  Held<cl_kernel> kernel_;
  size_t group_size_ = 1;  // left to choose one under a low limit, PoCL aborts
};

}  // namespace

std::string obstacle(const GlLoader& loader, cl_device_id device, Path path) {
  const Gl gl(loader);
  if (path == Path::mapped && !gl.has_extension("GL_ARB_buffer_storage"))
    return "OpenGL lacks GL_ARB_buffer_storage.";
  if (path != Path::external) return "";
  if (!has_extension(device, "cl_khr_external_memory_opaque_fd"))
    return "the device lacks cl_khr_external_memory_opaque_fd.";
  if (!gl.has_extension("GL_EXT_memory_object_fd")) return "OpenGL lacks GL_EXT_memory_object_fd.";
  if (const auto uuid = traits_of(device).uuid; !uuid || uuid != gl_facts(loader).uuid)
    return "OpenGL and OpenCL are not on the same GPU.";
  return "";
}

// NVIDIA's own driver may share without listing the extension. PoCL lacks it, accepts the context
// all the same, and exits at the first shared buffer. Intel's accepts a context of another GPU.
std::string risk_of_gl_sharing(const GlLoader& loader, cl_device_id device) {
  const DeviceTraits traits = traits_of(device);
  if (!has_extension(device, "cl_khr_gl_sharing") &&
      !has_extension(device, "cl_APPLE_gl_sharing") && maker_of(traits.platform) != "nvidia")
    return "the device lacks cl_khr_gl_sharing.";
  return is_another_gpu(traits, gl_facts(loader)) ? "OpenGL and OpenCL are not on the same GPU."
                                                  : "";
}

Trial try_path(const GlLoader& loader, cl_device_id device, Path path) try {
  const RoundTrip trip(loader, device, path);
  if (!trip.arrives())
    return {"the driver accepts it, but OpenGL does not see what the kernel wrote."};
  // Only these two share without a copy on a GPU, so only they are worth timing.
  const bool is_timed = (path == Path::gl_sharing || path == Path::external) &&
                        obstacle(loader, device, Path::external).empty();
  return {"", is_timed ? trip.fixed_cost_ms() : 0};
} catch (const Error& error) {
  return {error.what()};
}

std::optional<Path> choose_path(bool shares_host_memory,
                                const std::function<Trial(Path)>& trial_of) {
  const auto works = [&](Path path) { return trial_of(path).failure.empty(); };
  if (works(Path::gl_sharing) && works(Path::external) &&
      trial_of(Path::external).fixed_cost_ms < 0.9 * trial_of(Path::gl_sharing).fixed_cost_ms)
    return Path::external;
  std::array order = all_paths;
  // A GPU with memory of its own may leave a mapped buffer on the host, with each atomic crossing
  // the bus.
  if (!shares_host_memory) order = {Path::gl_sharing, Path::external, Path::copy, Path::mapped};
  const auto first = std::ranges::find_if(order, works);
  return first == order.end() ? std::nullopt : std::optional(*first);
}

}  // namespace embers::interop
