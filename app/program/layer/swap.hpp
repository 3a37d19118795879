// A fixed kernel, as `profile --fix` saves it and as the layer puts it in the original's place.
#pragma once

#include <charconv>
#include <string_view>

#include "kernel/nest/launch_plan.hpp"

namespace embers::layer {

constexpr const char* swaps_name = "swaps";  // of their file in the layer's folder
constexpr std::string_view swap_mark = "embers-swap";
constexpr int64_t swap_format = 1;

struct Swap {
  struct Parameter {
    std::string name;
    bool is_signed = false;  // it is known to be
  };

  std::string kernel, device;
  std::string source, options;  // as the program built them
  std::string fixed_source;
  std::vector<Parameter> parameters;
  LaunchPlan plan;

  // For Embers alone. The digest is that of the source with its includes, which may have changed
  // since.
  std::string working_folder, digest;
  int64_t launches = 0, total_ns = 0;  // in the run that it was made from
};

// Each value is a line with its length, and then a line with its text. A list starts with its
// count.
class SwapText {
 public:
  // With a text it reads, and else it writes.
  explicit SwapText(std::optional<std::string_view> text = {}) : rest_(text) {}

  void exchange(Swap& swap) {
    std::string mark(swap_mark);
    values(mark, format);
    is_sound &= mark == swap_mark && format == swap_format;
    values(swap.kernel, swap.device, swap.source, swap.options, swap.fixed_source,
           swap.working_folder, swap.digest, swap.launches, swap.total_ns,
           swap.plan.old_dimensions);
    list(swap.parameters, [&](Swap::Parameter& own) { values(own.name, own.is_signed); });
    list(swap.plan.sides, [&](LaunchPlan::Side& side) {
      polynomial(side.count);
      values(side.group, side.per_item, side.is_guarded);
      is_sound &=
          side.group >= 0 && side.group < 1 << 20 && side.per_item > 0 && side.per_item < 1 << 20;
    });
    list(swap.plan.conditions, [&](Polynomial& condition) { polynomial(condition); });
    entries<std::string>(swap.plan.apart, [&](std::string& name) { values(name); });
    entries<std::pair<std::string, int64_t>>(
        swap.plan.constants, [&](auto& constant) { values(constant.first, constant.second); });
    is_sound &= !swap.plan.sides.empty() && swap.plan.sides.size() <= 3;
  }
  bool is_at_end() const { return rest_.value_or("").empty(); }

  std::string written;
  int64_t format = swap_format;
  bool is_sound = true;

 private:
  void value(std::string& text) {
    if (!rest_) {
      written += std::to_string(text.size()) + "\n" + text + "\n";
      return;
    }
    size_t length = SIZE_MAX;
    const size_t start = rest_->find('\n') + 1;
    std::from_chars(rest_->data(), rest_->data() + start, length);
    is_sound &= length < rest_->size() - start && (*rest_)[start + length] == '\n';
    text = is_sound ? rest_->substr(start, length) : "";
    rest_->remove_prefix(is_sound ? start + length + 1 : rest_->size());
  }
  template <class Number>
  void value(Number& number) {
    std::string text = std::to_string(number);
    value(text);
    int64_t read = 0;
    is_sound &= std::from_chars(text.data(), text.data() + text.size(), read).ec == std::errc();
    number = static_cast<Number>(read);
  }
  template <class... Values>
  void values(Values&... all) {
    (value(all), ...);
  }
  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    size_t count = items.size();
    value(count);
    for (size_t i = 0; i < count && is_sound; ++i) each(rest_ ? items.emplace_back() : items[i]);
  }
  template <class Item, class Sorted, class Each>
  void entries(Sorted& sorted, Each each) {
    std::vector<Item> items(sorted.begin(), sorted.end());
    list(items, each);
    sorted = Sorted(items.begin(), items.end());
  }
  void polynomial(Polynomial& number) {
    entries<std::pair<Polynomial::Product, int64_t>>(number.terms, [&](auto& term) {
      list(term.first, [&](std::string& symbol) { value(symbol); });
      value(term.second);
    });
  }

  std::optional<std::string_view> rest_;
};

}  // namespace embers::layer
