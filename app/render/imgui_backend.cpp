#include "render/imgui_backend.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include "core/error.hpp"

namespace embers {

ImGuiBackend::ImGuiBackend(const Surface& surface) : surface_(surface) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
    throw Error("Dear ImGui cannot load OpenGL. Install libgl1.");
  }
  if (surface.window() != nullptr) ImGui_ImplGlfw_InitForOpenGL(surface.window(), true);
}

ImGuiBackend::~ImGuiBackend() {
  ImGui_ImplOpenGL3_Shutdown();
  if (surface_.window() != nullptr) ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

float ImGuiBackend::pixel_scale() const {
  float scale = 1;
  if (surface_.window() != nullptr) glfwGetWindowContentScale(surface_.window(), &scale, nullptr);
  return scale;
}

float ImGuiBackend::pixels_per_unit() const {
  int units = 0;
  if (surface_.window() != nullptr) glfwGetWindowSize(surface_.window(), &units, nullptr);
  return units > 0 ? static_cast<float>(surface_.size().width) / static_cast<float>(units) : 1;
}

void ImGuiBackend::reload_fonts() {
#if IMGUI_VERSION_NUM < 19200  // later versions keep the texture up to date themselves
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
#endif
}

void ImGuiBackend::begin_frame() const {
  ImGui_ImplOpenGL3_NewFrame();
  if (surface_.window() != nullptr) {
    ImGui_ImplGlfw_NewFrame();
  } else {
    const Size size = surface_.size();
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  }
  ImGui::NewFrame();
}

void ImGuiBackend::end_frame() { ImGui::Render(); }

void ImGuiBackend::draw() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

}  // namespace embers
