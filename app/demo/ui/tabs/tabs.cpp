#include "demo/ui/tabs/tabs.hpp"

#include <algorithm>

#include "demo/ui/widgets.hpp"

namespace embers {
namespace {

struct Page {
  Tab id;
  std::string_view tab;
  std::string_view title;
  void (*draw)(View&);
};

constexpr auto pages = std::to_array<Page>({{Tab::why, "Why", "Verdict", why_tab},
                                            {Tab::limits, "Why", "Limits", limits_tab},
                                            {Tab::timings, "Why", "Timings", timings_tab},
                                            {Tab::sweep, "Sweep", "Sweep", sweep_tab},
                                            {Tab::scene, "Scene", "Particles", scene_tab},
                                            {Tab::look, "Scene", "Look", look_tab},
                                            {Tab::kernel, "Setup", "Kernels", kernel_tab},
                                            {Tab::device, "Setup", "Device", device_tab},
                                            {Tab::labs, "Labs", "Labs", labs_tab}});

std::string_view tab_of(Tab page) {
  return page == Tab::none ? "" : std::ranges::find(pages, page, &Page::id)->tab;
}

size_t place_in(const std::vector<std::string_view>& names, std::string_view name) {
  return static_cast<size_t>(std::ranges::find(names, name) - names.begin());
}

}  // namespace

Tab page_after(Tab page) {
  if (page == Tab::none) return pages.front().id;
  const auto next = std::ranges::find(pages, page, &Page::id) - pages.begin() + 1;
  return next == std::ssize(pages) ? Tab::none : pages.at(next).id;
}

void tab_buttons(View& view) {
  std::vector<std::string_view> tabs;
  for (const Page& page : pages) {
    if (tabs.empty() || tabs.back() != page.tab) tabs.push_back(page.tab);
  }
  const size_t open = place_in(tabs, tab_of(view.draft.tab));
  const auto clicked = choice_buttons(tabs, open, SIZE_MAX);
  if (!clicked) return;
  view.controls.source.open = view.controls.lab.open = false;
  const Tab first = std::ranges::find(pages, tabs[*clicked], &Page::tab)->id;
  if (clicked != open && first == Tab::why) return view.commands.push_back(Command::why);
  view.draft.tab = clicked == open ? Tab::none : first;
}

void draw_page(View& view) {
  const Page& open = *std::ranges::find(pages, view.draft.tab, &Page::id);
  std::vector<std::string_view> titles;
  for (const Page& page : pages) {
    if (page.tab == open.tab) titles.push_back(page.title);
  }
  if (titles.size() > 1) {
    const FontScope font(view.theme.small);
    ImGui::PushID("pages");
    if (const auto clicked = choice_buttons(titles, place_in(titles, open.title), SIZE_MAX))
      view.draft.tab = std::ranges::find(pages, titles[*clicked], &Page::title)->id;
    ImGui::PopID();
  }
  open.draw(view);
}

}  // namespace embers
