// The commands that move data.
#include "program/layer/suspects.hpp"

namespace embers::layer {
namespace {

using Sides = const size_t*;

size_t volume_of(Sides sides) { return sides == nullptr ? 0 : sides[0] * sides[1] * sides[2]; }

class Transfer : public Submission {
 public:
  // The last three are the wait list and the event.
  template <class... Rest>
  Transfer(Kind kind, cl_bool blocks, cl_command_queue queue, Rest... rest)
      : Submission(queue, rest...) {
    command.kind = kind;
    command.blocks = blocks != CL_FALSE;
  }

  // `amount` is in bytes of a buffer or pixels of an image.
  Transfer& of(cl_mem handle, size_t amount, const void* host = nullptr) {
    const Locked own;
    memory = own->memories.find(handle);
    if (memory) touch(*own, *memory, command);
    command.bytes = amount * std::max<size_t>(memory ? memory->pixel_bytes : 1, 1);
    const auto* start = static_cast<const char*>(host);
    if (auto range = own->pinned.upper_bound(start); range != own->pinned.begin()) {
      --range;
      command.is_pinned = start < range->first + range->second;
    }
    return *this;
  }

  // With `region` empty, or out of range, the layer must not look at the host's data.
  template <class Enqueue>
  cl_int exchange(std::optional<Region> region, const void* host, Enqueue enqueue) {
    if (!region || !memory || host == nullptr || region->is_image != (memory->pixel_bytes > 0) ||
        command.bytes == 0 || command.bytes > memory->bytes ||
        (!region->is_image && region->origin[0] > memory->bytes - command.bytes))
      return send(enqueue);
    region->bytes = command.bytes;
    if (is_write(command.kind)) {
      before_write(*this, *memory, *region, host);
      return send(enqueue);
    }
    ReadBack read = before_read(*this, *region, host);
    const cl_int status = send(enqueue);
    if (status == CL_SUCCESS) after_read(std::move(read), command.blocks);
    return status;
  }

  std::shared_ptr<Memory> memory;
};

// Each hook's last parameters, and the call of the driver's function with the layer's own in their
// place.
#define EMBERS_WAITS cl_uint count, const cl_event *waits, cl_event *event
#define EMBERS_NEXT(function, ...) \
  [&](auto... rest) { return (next.*(function))(__VA_ARGS__, rest...); }
using Table = cl_icd_dispatch;

template <auto Call, Kind Which, class Host>
cl_int CL_API_CALL move_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t start,
                               size_t bytes, Host* host, EMBERS_WAITS) {
  return Transfer(Which, blocks, queue, count, waits, event)
      .of(buffer, bytes, host)
      .exchange(Region{.memory = buffer, .origin = {start}}, host,
                EMBERS_NEXT(Call, queue, buffer, blocks, start, bytes, host));
}

template <auto Call, Kind Which, class Host>
cl_int CL_API_CALL move_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                  Sides origin, Sides host_origin, Sides sides, size_t row,
                                  size_t slice, size_t host_row, size_t host_slice, Host* host,
                                  EMBERS_WAITS) {
  return Transfer(Which, blocks, queue, count, waits, event)
      .of(buffer, volume_of(sides), host)
      .send(EMBERS_NEXT(Call, queue, buffer, blocks, origin, host_origin, sides, row, slice,
                        host_row, host_slice, host));
}

template <auto Call, Kind Which, class Host>
cl_int CL_API_CALL move_image(cl_command_queue queue, cl_mem image, cl_bool blocks, Sides origin,
                              Sides sides, size_t row, size_t slice, Host* host, EMBERS_WAITS) {
  Transfer transfer(Which, blocks, queue, count, waits, event);
  transfer.of(image, volume_of(sides), host);
  std::optional<Region> region;
  if (origin != nullptr && sides != nullptr && slice == 0 &&
      (row == 0 || row * sides[1] * sides[2] == transfer.command.bytes))
    region = {image, 0, true, {origin[0], origin[1], origin[2]}, {sides[0], sides[1], sides[2]}};
  return transfer.exchange(
      region, host, EMBERS_NEXT(Call, queue, image, blocks, origin, sides, row, slice, host));
}

size_t amount_of(size_t bytes) { return bytes; }
size_t amount_of(Sides sides) { return volume_of(sides); }

// A command that stays on the device. The numbers say which parameters after the queue are its
// memory and its size.
template <auto Call, Kind Which, size_t MemoryAt, size_t AmountAt, class... Parameters>
cl_int CL_API_CALL on_device(cl_command_queue queue, Parameters... parameters) {
  constexpr size_t last = sizeof...(Parameters) - 1;
  std::tuple given(parameters...);
  auto tail = std::tie(std::get<last - 2>(given), std::get<last - 1>(given), std::get<last>(given));
  Transfer transfer(Which, CL_FALSE, queue, std::get<0>(tail), std::get<1>(tail),
                    std::get<2>(tail));
  if constexpr (std::is_same_v<std::tuple_element_t<MemoryAt, decltype(given)>, cl_mem>) {
    if constexpr (AmountAt != 0)
      transfer.of(std::get<MemoryAt>(given), amount_of(std::get<AmountAt>(given)));
  } else if constexpr (AmountAt != 0) {
    transfer.command.bytes = std::get<AmountAt>(given);
  }
  return transfer.send([&](auto... rest) {
    tail = std::tuple(rest...);
    return std::apply([&](auto... all) { return (next.*Call)(queue, all...); }, given);
  });
}

template <auto Call, Kind Which, class First>
cl_int CL_API_CALL move_shared(cl_command_queue queue, cl_bool blocks, First first, auto second,
                               size_t bytes, EMBERS_WAITS) {
  Transfer transfer(Which, blocks, queue, count, waits, event);
  transfer.command.bytes = bytes;
  return transfer.send(EMBERS_NEXT(Call, queue, blocks, first, second, bytes));
}

void* CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                             cl_map_flags flags, size_t start, size_t bytes, EMBERS_WAITS,
                             cl_int* status) {
  void* host = nullptr;
  Transfer transfer(Kind::map, blocks, queue, count, waits, event);
  transfer.of(buffer, bytes).send([&](auto... rest) {
    host = next.clEnqueueMapBuffer(queue, buffer, blocks, flags, start, bytes, rest..., status);
    return *status;
  });
  if (host != nullptr) Locked()->pinned[static_cast<const char*>(host)] = bytes;
  return host;
}

void* CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                            cl_map_flags flags, Sides origin, Sides sides, size_t* row,
                            size_t* slice, EMBERS_WAITS, cl_int* status) {
  void* host = nullptr;
  Transfer transfer(Kind::map, blocks, queue, count, waits, event);
  transfer.of(image, volume_of(sides)).send([&](auto... rest) {
    host = next.clEnqueueMapImage(queue, image, blocks, flags, origin, sides, row, slice, rest...,
                                  status);
    return *status;
  });
  if (host != nullptr) Locked()->pinned[static_cast<const char*>(host)] = transfer.command.bytes;
  return host;
}

cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void* host, EMBERS_WAITS) {
  Transfer transfer(Kind::unmap, CL_FALSE, queue, count, waits, event);
  if (const auto range = Locked()->pinned.extract(static_cast<const char*>(host)))
    transfer.command.bytes = range.mapped();
  return transfer.send(EMBERS_NEXT(&Table::clEnqueueUnmapMemObject, queue, memory, host));
}

}  // namespace

void hook_transfers(cl_icd_dispatch& hooks) {
  hooks.clEnqueueWriteBuffer = move_buffer<&Table::clEnqueueWriteBuffer, Kind::write>;
  hooks.clEnqueueReadBuffer = move_buffer<&Table::clEnqueueReadBuffer, Kind::read>;
  hooks.clEnqueueWriteBufferRect = move_rectangle<&Table::clEnqueueWriteBufferRect, Kind::write>;
  hooks.clEnqueueReadBufferRect = move_rectangle<&Table::clEnqueueReadBufferRect, Kind::read>;
  hooks.clEnqueueWriteImage = move_image<&Table::clEnqueueWriteImage, Kind::write_image>;
  hooks.clEnqueueReadImage = move_image<&Table::clEnqueueReadImage, Kind::read_image>;
  hooks.clEnqueueMapBuffer = map_buffer;
  hooks.clEnqueueMapImage = map_image;
  hooks.clEnqueueUnmapMemObject = unmap;
  hooks.clEnqueueCopyBuffer = on_device<&Table::clEnqueueCopyBuffer, Kind::copy, 1, 4>;
  hooks.clEnqueueCopyBufferRect = on_device<&Table::clEnqueueCopyBufferRect, Kind::copy, 1, 4>;
  hooks.clEnqueueCopyImage = on_device<&Table::clEnqueueCopyImage, Kind::copy, 1, 4>;
  hooks.clEnqueueCopyImageToBuffer =
      on_device<&Table::clEnqueueCopyImageToBuffer, Kind::copy, 0, 3>;
  hooks.clEnqueueCopyBufferToImage =
      on_device<&Table::clEnqueueCopyBufferToImage, Kind::copy, 1, 4>;
  hooks.clEnqueueFillBuffer = on_device<&Table::clEnqueueFillBuffer, Kind::fill, 0, 4>;
  hooks.clEnqueueFillImage = on_device<&Table::clEnqueueFillImage, Kind::fill, 0, 3>;
  hooks.clEnqueueMigrateMemObjects =
      on_device<&Table::clEnqueueMigrateMemObjects, Kind::migrate, 0, 0>;
  hooks.clEnqueueAcquireGLObjects =
      on_device<&Table::clEnqueueAcquireGLObjects, Kind::gl_acquire, 0, 0>;
  hooks.clEnqueueReleaseGLObjects =
      on_device<&Table::clEnqueueReleaseGLObjects, Kind::gl_release, 0, 0>;
  hooks.clEnqueueSVMMemFill = on_device<&Table::clEnqueueSVMMemFill, Kind::fill, 0, 3>;
  hooks.clEnqueueSVMUnmap = on_device<&Table::clEnqueueSVMUnmap, Kind::unmap, 0, 0>;
  hooks.clEnqueueSVMMemcpy = move_shared<&Table::clEnqueueSVMMemcpy, Kind::copy>;
  hooks.clEnqueueSVMMap = move_shared<&Table::clEnqueueSVMMap, Kind::map>;
}

}  // namespace embers::layer
