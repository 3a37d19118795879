#include "demo/render/imgui_backend.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <glm/common.hpp>

#include "base/error.hpp"
#include "demo/render/painter.hpp"

namespace embers {

namespace {

// Before 1.87 ImGui has no input queue, and misses a key that goes down and up within one slow
// frame. GLFW's sticky keys hold it down until it has been read.
void catch_quick_keys([[maybe_unused]] GLFWwindow* window) {
#if IMGUI_VERSION_NUM < 18700
  for (int key = GLFW_KEY_SPACE; key <= GLFW_KEY_LAST; ++key)
    ImGui::GetIO().KeysDown[key] = glfwGetKey(window, key) == GLFW_PRESS;
#endif
}

bool lies_on(Rect plate, const ImDrawList& list, const ImDrawData& data) {
  const glm::vec2 display(data.DisplaySize.x, data.DisplaySize.y);
  const glm::vec2 scale(data.FramebufferScale.x, data.FramebufferScale.y);
  const glm::vec4 edge(plate.left, plate.top, plate.right, plate.bottom);
  return std::ranges::all_of(list.VtxBuffer, [&](const ImDrawVert& vertex) {
    const glm::vec2 at = glm::clamp({vertex.pos.x, vertex.pos.y}, glm::vec2(0), display) * scale;
    return at.x >= edge.x && at.y >= edge.y && at.x <= edge.z && at.y <= edge.w;
  });
}

}  // namespace

ImGuiBackend::ImGuiBackend(const Surface& surface) : surface_(surface) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
    throw Error("Dear ImGui cannot load OpenGL. Install libgl1.");
  }
  ImGui_ImplOpenGL3_CreateDeviceObjects();
  if (surface.window() == nullptr) return;
  ImGui_ImplGlfw_InitForOpenGL(surface.window(), true);
  glfwSetInputMode(surface.window(), GLFW_STICKY_KEYS, GLFW_TRUE);
}

ImGuiBackend::~ImGuiBackend() {
  ImGui_ImplOpenGL3_Shutdown();
  if (surface_.window() != nullptr) ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

void ImGuiBackend::measure_scale() {
  if (surface_.window() == nullptr) return;
  glfwGetWindowContentScale(surface_.window(), &pixel_scale_, nullptr);
  int units = 0;
  glfwGetWindowSize(surface_.window(), &units, nullptr);
  const int pixels = surface_.size().width;
  if (units > 0 && pixels > 0)
    pixels_per_unit_ = static_cast<float>(pixels) / static_cast<float>(units);
}

void ImGuiBackend::reload_fonts() {
#if IMGUI_VERSION_NUM < 19200  // later versions keep the texture up to date themselves
  ImGui_ImplOpenGL3_DestroyFontsTexture();
  ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
}

void ImGuiBackend::begin_frame(bool read_window) {
  ImGui_ImplOpenGL3_NewFrame();
  if (surface_.window() != nullptr) {
    if (read_window) {
      ImGui_ImplGlfw_NewFrame();
      catch_quick_keys(surface_.window());
    }
  } else {
    const Size size = surface_.size();
    ImGui::GetIO().DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
  }
  ImGui::GetIO().DeltaTime = std::max(static_cast<float>(since_frame_.lap_ms() / 1000), 1e-6F);
  ImGui::NewFrame();
}

void ImGuiBackend::end_frame() {
  ImGui::Render();
  kept_.clear();
}

// The UI is laid out far less often than it is drawn. Software GL takes milliseconds over it, and a
// GPU's driver most of the host's time in a frame.
void ImGuiBackend::draw(const Look& look, Rect opaque, Size size) {
  ImDrawData* data = ImGui::GetDrawData();
  if (kept_.empty()) {
    Painter::lay_plate(look, size);
    ImGui_ImplOpenGL3_RenderDrawData(data);
    for (const Rect part : {look.plate, opaque}) {
      if (part.right > part.left)
        plate_.keep(kept_.emplace_back(part), surface_.framebuffer(), size);
    }
    return;
  }
  for (int n = 0; n < data->CmdListsCount; ++n) {
    ImDrawList* list = data->CmdLists[n];
    if (std::ranges::none_of(kept_, [&](Rect part) { return lies_on(part, *list, *data); }))
      continue;
    data->TotalVtxCount -= list->VtxBuffer.Size;
    list->CmdBuffer.resize(0);
    list->IdxBuffer.resize(0);
    list->VtxBuffer.resize(0);
  }
  if (data->TotalVtxCount > 0) ImGui_ImplOpenGL3_RenderDrawData(data);
  for (const Rect part : kept_) plate_.show(part, surface_.framebuffer());
}

}  // namespace embers
