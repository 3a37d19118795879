// Contexts, queues and waits. Every queue gets profiling, which the program must not see.
#include <algorithm>
#include <cstring>

#include "program/layer/profiling_switch.hpp"
#include "program/layer/submission.hpp"
#include "program/layer/swapping.hpp"

namespace embers::layer {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

// A simulator claims to be every type at once.
bool is_only(cl_device_id device, cl_device_type type) {
  return (info<cl_device_type>(next.clGetDeviceInfo, device, CL_DEVICE_TYPE) &
          (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == type;
}

bool has_gpu() {
  std::array<cl_platform_id, 32> platforms{};
  next.clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  return std::ranges::any_of(platforms, [](cl_platform_id platform) {
    cl_device_id gpu = nullptr;
    return platform != nullptr &&
           next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr) == CL_SUCCESS &&
           is_only(gpu, CL_DEVICE_TYPE_GPU);
  });
}

Queue* add_queue(cl_command_queue handle, bool hides_profiling,
                 std::vector<cl_queue_properties> properties = {}) {
  const auto device = info<cl_device_id>(next.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  if (device == nullptr) return nullptr;
  const auto bits =
      info<cl_command_queue_properties>(next.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  const bool is_switched = hides_profiling && can_switch_profiling(handle);
  const bool is_on_cpu = is_only(device, CL_DEVICE_TYPE_CPU);
  const bool passes_over_gpu = is_on_cpu && has_gpu();
  const std::vector names{
      text_info(next.clGetDeviceInfo, device, CL_DEVICE_NAME),
      text_info(next.clGetPlatformInfo,
                info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM),
                CL_PLATFORM_NAME)};
  const Locked own;
  const auto number =
      static_cast<size_t>(std::ranges::find(own->devices, device) - own->devices.begin());
  if (number == own->devices.size() && number <= UINT8_MAX) {
    own->devices.push_back(device);
    own->journal.write(DeviceSeen{passes_over_gpu}, names);
  }
  Queue& queue = own->queues[handle];
  queue.device = static_cast<uint8_t>(number);
  queue.passes_over_gpu = passes_over_gpu;
  queue.is_on_cpu = is_on_cpu;
  queue.in_order = (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  queue.is_profiled = hides_profiling || (bits & profiling) != 0;
  queue.is_switched = is_switched;
  queue.is_switched_on = (bits & profiling) != 0;
  queue.hides_profiling = hides_profiling;
  queue.properties = std::move(properties);
  return &queue;
}

void note_if_again(Thing thing, Nanoseconds begin) {
  const Locked own;
  uint64_t& spares = own->spares.at(static_cast<size_t>(thing));
  if (spares == 0) return;
  --spares;
  own->journal.write(MadeAgain{.thing = thing, .length = now() - begin});
}

// `create` is told whether to add profiling.
template <class Create>
cl_command_queue make_queue(bool adds_profiling, Create create,
                            const std::vector<cl_queue_properties>& properties = {}) {
  const Nanoseconds begin = now();
  cl_command_queue queue = adds_profiling ? create(true) : nullptr;
  const bool hides_profiling = queue != nullptr;
  if (queue == nullptr) queue = create(false);
  if (queue == nullptr) return nullptr;
  note_if_again(Thing::queue, begin);
  add_queue(queue, hides_profiling, properties);
  return queue;
}

cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                          cl_command_queue_properties bits, cl_int* status) {
  return make_queue((bits & profiling) == 0, [&](bool adds) {
    return next.clCreateCommandQueue(context, device, adds ? bits | profiling : bits, status);
  });
}

cl_command_queue CL_API_CALL create_queue_with(cl_context context, cl_device_id device,
                                               const cl_queue_properties* given, cl_int* status) {
  std::vector<cl_queue_properties> as_given;
  std::vector<cl_queue_properties> changed{CL_QUEUE_PROPERTIES, 0};
  for (const cl_queue_properties* pair = given; pair != nullptr && pair[0] != 0; pair += 2) {
    as_given.insert(as_given.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) changed[1] |= pair[1];
    if (pair[0] != CL_QUEUE_PROPERTIES) changed.insert(changed.end(), pair, pair + 2);
  }
  if (given != nullptr) as_given.push_back(0);
  const bool adds_profiling = (changed[1] & (profiling | CL_QUEUE_ON_DEVICE)) == 0;
  changed[1] |= profiling;
  changed.push_back(0);
  return make_queue(
      adds_profiling,
      [&](bool adds) {
        return next.clCreateCommandQueueWithProperties(context, device,
                                                       adds ? changed.data() : given, status);
      },
      as_given);
}

bool hides_profiling(cl_command_queue handle) {
  const Locked own;
  const auto found = own->queues.find(handle);
  return found != own->queues.end() && found->second.hides_profiling;
}

cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info what, size_t room,
                                  void* value, size_t* size) {
  if (what == CL_QUEUE_REFERENCE_COUNT) harvest_all();  // an event may hold one
  const bool hides = hides_profiling(queue);
  if (hides && what == CL_QUEUE_PROPERTIES_ARRAY) {
    size_t bytes = 0;
    if (const cl_int status = next.clGetCommandQueueInfo(queue, what, 0, nullptr, &bytes);
        status != CL_SUCCESS)
      return status;
    const Locked own;
    const std::vector<cl_queue_properties>& list = own->queues[queue].properties;
    bytes = list.size() * sizeof(cl_queue_properties);
    if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
    if (value != nullptr && bytes > 0) std::memcpy(value, list.data(), bytes);
    if (size != nullptr) *size = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = next.clGetCommandQueueInfo(queue, what, room, value, size);
  if (hides && what == CL_QUEUE_PROPERTIES && value != nullptr && status == CL_SUCCESS)
    *static_cast<cl_command_queue_properties*>(value) &= ~profiling;
  return status;
}

cl_int CL_API_CALL set_queue_property(cl_command_queue handle, cl_command_queue_properties bits,
                                      cl_bool enable, cl_command_queue_properties* old) {
  const bool hid = hides_profiling(handle);
  const cl_int status = next.clSetCommandQueueProperty(handle, bits, enable, old);
  if (status != CL_SUCCESS) return status;
  if (hid && old != nullptr) *old &= ~profiling;
  add_queue(handle, hid && (bits & profiling) == 0);
  return status;
}

cl_command_queue queue_of_event(cl_event event) {
  return info<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
}

cl_int CL_API_CALL get_event_times(cl_event event, cl_profiling_info what, size_t room, void* value,
                                   size_t* size) {
  return hides_profiling(queue_of_event(event))
             ? CL_PROFILING_INFO_NOT_AVAILABLE
             : next.clGetEventProfilingInfo(event, what, room, value, size);
}

cl_int CL_API_CALL get_event_info(cl_event event, cl_event_info what, size_t room, void* value,
                                  size_t* size) {
  const cl_int status = next.clGetEventInfo(event, what, room, value, size);
  if (status != CL_SUCCESS || value == nullptr) return status;
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && *static_cast<cl_int*>(value) <= CL_COMPLETE)
    harvest_all();
  if (what == CL_EVENT_REFERENCE_COUNT) {
    const Locked own;
    for (const auto& [handle, queue] : own->queues)
      *static_cast<cl_uint*>(value) -=
          static_cast<cl_uint>(std::ranges::count(queue.pending, event, &Pending::event));
  }
  return status;
}

cl_int end_wait(Nanoseconds begin, cl_int status, cl_command_queue queue, bool empties_queue) {
  const Waited waited{
      {begin, now()}, reinterpret_cast<uintptr_t>(queue), empties_queue && status == CL_SUCCESS};
  harvest_all();
  Locked()->journal.write(waited);
  return status;
}

cl_int CL_API_CALL finish(cl_command_queue queue) {
  const Nanoseconds begin = now();
  return end_wait(begin, next.clFinish(queue), queue, true);
}

cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event* events) {
  cl_command_queue queue =
      count > 0 && events != nullptr ? queue_of_event(events[count - 1]) : nullptr;
  const Nanoseconds begin = now();
  return end_wait(begin, next.clWaitForEvents(count, events), queue, false);
}

template <auto Release, auto Get, cl_uint ReferenceCount, Thing Which>
cl_int CL_API_CALL release_owner(auto handle) {
  harvest_all();
  const bool is_last = info<cl_uint>(next.*Get, handle, ReferenceCount) == 1;
  const Nanoseconds begin = now();
  const cl_int status = (next.*Release)(handle);
  if (!is_last) return status;
  const Locked own;
  ++own->spares.at(static_cast<size_t>(Which));
  own->journal.write(
      MadeAgain{.thing = Which, .step = MadeAgain::Step::released, .length = now() - begin});
  return status;
}

template <auto Create, class... Parameters>
cl_context CL_API_CALL create_context(Parameters... parameters) {
  const Nanoseconds begin = now();
  cl_context context = (next.*Create)(parameters...);
  if (context == nullptr) return nullptr;
  note_if_again(Thing::context, begin);
  Locked()->context_references[context] = 1;
  return context;
}

cl_int CL_API_CALL retain_context(cl_context context) {
  ++Locked()->context_references[context];
  return next.clRetainContext(context);
}

// The layer's snapshots must not keep one alive.
void let_go_of_contexts() {
  release_twins();
  harvest_all();
  state().chores.finish();
  harvest_all();
}

cl_int CL_API_CALL release_context(cl_context context) {
  bool is_last = false;
  {
    const Locked own;
    is_last = own->context_references[context]-- <= 1;
    if (is_last) own->context_references.erase(context);
  }
  if (is_last) let_go_of_contexts();
  return release_owner<&cl_icd_dispatch::clReleaseContext, &cl_icd_dispatch::clGetContextInfo,
                       CL_CONTEXT_REFERENCE_COUNT, Thing::context>(context);
}

cl_int CL_API_CALL get_context_info(cl_context context, cl_context_info what, size_t room,
                                    void* value, size_t* size) {
  if (what == CL_CONTEXT_REFERENCE_COUNT) let_go_of_contexts();
  return next.clGetContextInfo(context, what, room, value, size);
}

cl_event CL_API_CALL create_user_event(cl_context context, cl_int* status) {
  Locked()->has_user_events = true;
  return next.clCreateUserEvent(context, status);
}

}  // namespace

// One from an extension's own function is first seen when it is used.
Queue* queue_of(cl_command_queue queue) {
  {
    const Locked own;
    if (const auto found = own->queues.find(queue); found != own->queues.end())
      return &found->second;
  }
  return add_queue(queue, false);
}

void hook_queues(cl_icd_dispatch& hooks) {
  using Table = cl_icd_dispatch;
  hooks.clCreateContext = create_context<&Table::clCreateContext>;
  hooks.clCreateContextFromType = create_context<&Table::clCreateContextFromType>;
  hooks.clGetContextInfo = get_context_info;
  hooks.clRetainContext = retain_context;
  hooks.clReleaseContext = release_context;
  hooks.clCreateCommandQueue = create_queue;
  hooks.clCreateCommandQueueWithProperties = create_queue_with;
  hooks.clGetCommandQueueInfo = get_queue_info;
  hooks.clSetCommandQueueProperty = set_queue_property;
  hooks.clReleaseCommandQueue =
      release_owner<&Table::clReleaseCommandQueue, &Table::clGetCommandQueueInfo,
                    CL_QUEUE_REFERENCE_COUNT, Thing::queue>;
  hooks.clGetEventInfo = get_event_info;
  hooks.clGetEventProfilingInfo = get_event_times;
  hooks.clCreateUserEvent = create_user_event;
  hooks.clFinish = finish;
  hooks.clWaitForEvents = wait_for_events;
}

}  // namespace embers::layer
