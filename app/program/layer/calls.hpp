// The OpenCL functions that the layer watches. Records name one by its place here.
#pragma once

#include <cstdint>

// clang-format off
#define EMBERS_CALLS(EACH) \
  EACH(clBuildProgram) EACH(clCloneKernel) EACH(clCompileProgram) EACH(clCreateBuffer) \
  EACH(clCreateBufferWithProperties) EACH(clCreateCommandQueue) \
  EACH(clCreateCommandQueueWithProperties) EACH(clCreateContext) EACH(clCreateContextFromType) \
  EACH(clCreateEventFromGLsyncKHR) EACH(clCreateFromGLBuffer) EACH(clCreateFromGLRenderbuffer) \
  EACH(clCreateFromGLTexture) EACH(clCreateFromGLTexture2D) EACH(clCreateFromGLTexture3D) \
  EACH(clCreateImage) EACH(clCreateImage2D) EACH(clCreateImage3D) \
  EACH(clCreateImageWithProperties) EACH(clCreateKernel) EACH(clCreateKernelsInProgram) \
  EACH(clCreatePipe) EACH(clCreateProgramWithBinary) EACH(clCreateProgramWithBuiltInKernels) \
  EACH(clCreateProgramWithIL) EACH(clCreateProgramWithSource) EACH(clCreateSampler) \
  EACH(clCreateSamplerWithProperties) EACH(clCreateSubBuffer) EACH(clCreateSubDevices) \
  EACH(clCreateUserEvent) EACH(clEnqueueAcquireGLObjects) EACH(clEnqueueBarrier) \
  EACH(clEnqueueBarrierWithWaitList) EACH(clEnqueueCopyBuffer) EACH(clEnqueueCopyBufferRect) \
  EACH(clEnqueueCopyBufferToImage) EACH(clEnqueueCopyImage) EACH(clEnqueueCopyImageToBuffer) \
  EACH(clEnqueueFillBuffer) EACH(clEnqueueFillImage) EACH(clEnqueueMapBuffer) \
  EACH(clEnqueueMapImage) EACH(clEnqueueMarker) EACH(clEnqueueMarkerWithWaitList) \
  EACH(clEnqueueMigrateMemObjects) EACH(clEnqueueNDRangeKernel) EACH(clEnqueueNativeKernel) \
  EACH(clEnqueueReadBuffer) EACH(clEnqueueReadBufferRect) EACH(clEnqueueReadImage) \
  EACH(clEnqueueReleaseGLObjects) EACH(clEnqueueSVMFree) EACH(clEnqueueSVMMap) \
  EACH(clEnqueueSVMMemFill) EACH(clEnqueueSVMMemcpy) EACH(clEnqueueSVMMigrateMem) \
  EACH(clEnqueueSVMUnmap) EACH(clEnqueueTask) EACH(clEnqueueUnmapMemObject) \
  EACH(clEnqueueWaitForEvents) EACH(clEnqueueWriteBuffer) EACH(clEnqueueWriteBufferRect) \
  EACH(clEnqueueWriteImage) EACH(clFinish) EACH(clFlush) EACH(clGetCommandQueueInfo) \
  EACH(clGetContextInfo) EACH(clGetDeviceAndHostTimer) EACH(clGetDeviceIDs) EACH(clGetDeviceInfo) \
  EACH(clGetEventInfo) EACH(clGetEventProfilingInfo) EACH(clGetGLContextInfoKHR) \
  EACH(clGetGLObjectInfo) EACH(clGetGLTextureInfo) EACH(clGetHostTimer) EACH(clGetImageInfo) \
  EACH(clGetKernelArgInfo) EACH(clGetKernelInfo) EACH(clGetKernelSubGroupInfo) \
  EACH(clGetKernelWorkGroupInfo) EACH(clGetMemObjectInfo) EACH(clGetPipeInfo) \
  EACH(clGetPlatformIDs) EACH(clGetPlatformInfo) EACH(clGetProgramBuildInfo) \
  EACH(clGetProgramInfo) EACH(clGetSamplerInfo) EACH(clGetSupportedImageFormats) \
  EACH(clLinkProgram) EACH(clReleaseCommandQueue) EACH(clReleaseContext) EACH(clReleaseDevice) \
  EACH(clReleaseEvent) EACH(clReleaseKernel) EACH(clReleaseMemObject) EACH(clReleaseProgram) \
  EACH(clReleaseSampler) EACH(clRetainCommandQueue) EACH(clRetainContext) EACH(clRetainDevice) \
  EACH(clRetainEvent) EACH(clRetainKernel) EACH(clRetainMemObject) EACH(clRetainProgram) \
  EACH(clRetainSampler) EACH(clSetCommandQueueProperty) EACH(clSetContextDestructorCallback) \
  EACH(clSetDefaultDeviceCommandQueue) EACH(clSetEventCallback) EACH(clSetKernelArg) \
  EACH(clSetKernelArgSVMPointer) EACH(clSetKernelExecInfo) EACH(clSetMemObjectDestructorCallback) \
  EACH(clSetProgramReleaseCallback) EACH(clSetProgramSpecializationConstant) \
  EACH(clSetUserEventStatus) EACH(clUnloadCompiler) EACH(clUnloadPlatformCompiler) \
  EACH(clWaitForEvents)
// clang-format on

namespace embers::layer {

#define EMBERS_ENUMERATOR(function) function,
enum class Function : uint8_t { EMBERS_CALLS(EMBERS_ENUMERATOR) };

#define EMBERS_NAME(function) #function,
inline const char* function_name(Function function) {
  static constexpr const char* names[] = {EMBERS_CALLS(EMBERS_NAME)};
  return names[static_cast<uint8_t>(function)];
}

}  // namespace embers::layer
