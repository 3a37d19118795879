#include "render/imgui_backend.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <glm/common.hpp>

#include "core/error.hpp"
#include "render/painter.hpp"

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

// The lists that draw only on `plate`. None, if any other draws on it too.
std::vector<ImDrawList*> lists_on(Rect plate, const ImDrawData& data) {
  std::vector<ImDrawList*> lists;
  for (int n = 0; n < data.CmdListsCount; ++n) {
    glm::vec2 low(FLT_MAX);
    glm::vec2 high(0);
    for (const ImDrawVert& vertex : data.CmdLists[n]->VtxBuffer) {
      const glm::vec2 at = glm::clamp({vertex.pos.x, vertex.pos.y}, glm::vec2(0),
                                      {data.DisplaySize.x, data.DisplaySize.y});
      low = glm::min(low, at);
      high = glm::max(high, at);
    }
    const glm::vec2 scale(data.FramebufferScale.x, data.FramebufferScale.y);
    const glm::vec4 box(low * scale, high * scale);
    const glm::vec4 edge(plate.left, plate.top, plate.right, plate.bottom);
    if (box.x >= edge.x && box.y >= edge.y && box.z <= edge.z && box.w <= edge.w) {
      lists.push_back(data.CmdLists[n]);
    } else if (box.x < edge.z && box.y < edge.w && box.z > edge.x && box.w > edge.y) {
      return {};
    }
  }
  return lists;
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
  kept_lists_.clear();
}

// The UI is laid out far less often than it is drawn, and software GL takes milliseconds over it.
void ImGuiBackend::draw(const Look& look, Size size) {
  ImDrawData* data = ImGui::GetDrawData();
  if (kept_lists_.empty()) {
    Painter::lay_plate(look, size);
    ImGui_ImplOpenGL3_RenderDrawData(data);
    if (!software_) return;
    kept_ = look.plate;
    kept_lists_ = lists_on(kept_, *data);
    if (!kept_lists_.empty()) plate_.keep(kept_, surface_.framebuffer(), size);
    return;
  }
  plate_.show(kept_, surface_.framebuffer());
  if (std::ssize(kept_lists_) == data->CmdListsCount) return;
  for (ImDrawList* list : kept_lists_) list->CmdBuffer.resize(0);
  ImGui_ImplOpenGL3_RenderDrawData(data);
}

}  // namespace embers
