// Buffers and images, and which of them are made over and over.
#include <algorithm>
#include <bit>

#include "program/layer/submission.hpp"

namespace embers::layer {
namespace {

bool is_old_data(SizeClass& size_class, uint64_t fingerprint) {
  std::deque<uint64_t>& known = size_class.fingerprints;
  if (std::ranges::count(known, fingerprint) > 0) return true;
  known.push_back(fingerprint);
  if (known.size() > 16) known.pop_front();
  return false;
}

void note_allocation(State& own, Memory& memory, Period period,
                     std::optional<uint64_t> fingerprint) {
  const auto [entry, is_first] = own.size_classes.try_emplace(std::bit_width(memory.bytes));
  SizeClass& size_class = entry->second;
  const bool had_launch = std::exchange(size_class.launches_seen, own.launches) != own.launches;
  if (std::exchange(size_class.has_release, false) || (had_launch && !is_first)) ++size_class.round;
  memory.size_class = &size_class;
  memory.round = size_class.round;
  // A kernel may have changed any other buffer's data.
  const bool has_old_data = fingerprint && is_old_data(size_class, *fingerprint) &&
                            (memory.flags & CL_MEM_READ_ONLY) != 0;
  if (size_class.round == 0) return;
  memory.made_again = {.is_filled = fingerprint.has_value(),
                       .has_old_data = has_old_data,
                       .length = period.length(),
                       .bytes = memory.bytes};
  own.journal.write(*memory.made_again);
}

// `host` is the program's data, if it gave any.
cl_mem add_memory(Nanoseconds begin, cl_mem handle, const void* host, bool allocates) {
  const Period period{begin, now()};
  if (handle == nullptr) return nullptr;
  const auto memory = std::make_shared<Memory>();
  memory->flags = info<cl_mem_flags>(next.clGetMemObjectInfo, handle, CL_MEM_FLAGS);
  memory->bytes = info<size_t>(next.clGetMemObjectInfo, handle, CL_MEM_SIZE);
  if (info<cl_mem_object_type>(next.clGetMemObjectInfo, handle, CL_MEM_TYPE) !=
      CL_MEM_OBJECT_BUFFER)
    memory->pixel_bytes = info<size_t>(next.clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
  std::optional<uint64_t> fingerprint;
  if (host != nullptr && (memory->flags & CL_MEM_COPY_HOST_PTR) != 0) {
    // A driver may give an image more bytes than the program had.
    fingerprint = memory->pixel_bytes == 0 ? fingerprint_of(host, memory->bytes)
                                           : static_cast<uint64_t>(begin);
  }
  const Locked own;
  memory->number = ++own->memories_made;
  own->memories.add(handle, memory);
  if (fingerprint) own->journal.write(Filled{period, memory->bytes});
  if (allocates) note_allocation(*own, *memory, period, fingerprint);
  return handle;
}

// In each of these, the host's pointer comes just before the status.
template <auto Create, class... Parameters>
cl_mem CL_API_CALL create_memory(Parameters... parameters) {
  const Nanoseconds begin = now();
  return add_memory(begin, (next.*Create)(parameters...),
                    std::get<sizeof...(Parameters) - 2>(std::tuple(parameters...)), true);
}

template <auto Create, class... Parameters>
cl_mem CL_API_CALL create_view(Parameters... parameters) {
  return add_memory(0, (next.*Create)(parameters...), nullptr, false);
}

cl_int CL_API_CALL retain_memory(cl_mem handle) {
  Locked()->memories.retain(handle);
  return next.clRetainMemObject(handle);
}

cl_int CL_API_CALL release_memory(cl_mem handle) {
  const std::shared_ptr<Memory> memory = Locked()->memories.release(handle);
  if (!memory || memory->size_class == nullptr) return next.clReleaseMemObject(handle);
  harvest_all();  // an event of the layer's may keep it alive
  const Nanoseconds begin = now();
  const cl_int status = next.clReleaseMemObject(handle);
  const Locked own;
  memory->size_class->has_release = true;
  if (memory->made_again)
    own->journal.write(MadeAgain{
        .step = MadeAgain::Step::released, .length = now() - begin, .bytes = memory->bytes});
  return status;
}

}  // namespace

// A buffer that is still in use two rounds later could not have given way to the next.
void touch(State& own, Memory& memory, Command& command) {
  const bool is_first_use = std::exchange(memory.is_untouched, false);
  command.is_first_use |= is_first_use;
  for (auto& [place, upload] : memory.uploads) {
    if (!is_read(command.kind))
      upload.users |= user_bit(static_cast<uint64_t>(command.kind), command.subject);
  }
  if (!memory.made_again) return;
  command.uses_made_again |= is_first_use;
  if (memory.size_class->round < memory.round + 2) return;
  memory.made_again->step = MadeAgain::Step::proved_lasting;
  own.journal.write(*memory.made_again);
  memory.made_again.reset();
}

void hook_memory(cl_icd_dispatch& hooks) {
  using Table = cl_icd_dispatch;
  hooks.clCreateBuffer = create_memory<&Table::clCreateBuffer>;
  hooks.clCreateBufferWithProperties = create_memory<&Table::clCreateBufferWithProperties>;
  hooks.clCreateImage = create_memory<&Table::clCreateImage>;
  hooks.clCreateImage2D = create_memory<&Table::clCreateImage2D>;
  hooks.clCreateImage3D = create_memory<&Table::clCreateImage3D>;
  hooks.clCreateImageWithProperties = create_memory<&Table::clCreateImageWithProperties>;
  hooks.clCreateSubBuffer = create_view<&Table::clCreateSubBuffer>;
  hooks.clCreateFromGLBuffer = create_view<&Table::clCreateFromGLBuffer>;
  hooks.clCreateFromGLRenderbuffer = create_view<&Table::clCreateFromGLRenderbuffer>;
  hooks.clCreateFromGLTexture = create_view<&Table::clCreateFromGLTexture>;
  hooks.clCreateFromGLTexture2D = create_view<&Table::clCreateFromGLTexture2D>;
  hooks.clCreateFromGLTexture3D = create_view<&Table::clCreateFromGLTexture3D>;
  hooks.clRetainMemObject = retain_memory;
  hooks.clReleaseMemObject = release_memory;
}

}  // namespace embers::layer
