// Whole numbers that depend on named ones, such as i * width + j. The layer of `profile` uses this
// too, so it needs no library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace embers {

using SymbolValues = std::map<std::string, int64_t>;

struct Polynomial {
  using Product = std::vector<std::string>;  // sorted; empty for the constant term

  std::map<Product, int64_t> terms;  // none is zero

  Polynomial(int64_t constant = 0) { add({}, constant); }  // NOLINT(google-explicit-constructor)
  static Polynomial symbol(const std::string& name) {
    Polynomial single;
    single.add({name}, 1);
    return single;
  }

  void add(Product product, int64_t factor) {
    std::ranges::sort(product);
    if ((terms[product] += factor) == 0) terms.erase(product);
  }
  friend Polynomial operator+(Polynomial sum, const Polynomial& more) {
    for (const auto& [product, factor] : more.terms) sum.add(product, factor);
    return sum;
  }
  friend Polynomial operator-(const Polynomial& one, const Polynomial& other) {
    return one + other * -1;
  }
  friend Polynomial operator*(const Polynomial& one, const Polynomial& other) {
    Polynomial result;
    for (const auto& [left, left_factor] : one.terms) {
      for (const auto& [right, right_factor] : other.terms) {
        Product both = left;
        both.insert(both.end(), right.begin(), right.end());
        result.add(both, left_factor * right_factor);
      }
    }
    return result;
  }
  bool operator==(const Polynomial&) const = default;

  std::set<std::string> symbols() const {
    std::set<std::string> names;
    for (const auto& term : terms) names.insert(term.first.begin(), term.first.end());
    return names;
  }
  bool has(const std::string& name) const { return symbols().contains(name); }

  // `change` gives what stands for each symbol.
  template <class Change>
  Polynomial mapped(Change change) const {
    Polynomial result;
    for (const auto& [product, factor] : terms) {
      Polynomial term = factor;
      for (const std::string& name : product) term = term * change(name);
      result = result + term;
    }
    return result;
  }
  Polynomial with(const std::string& name, const Polynomial& value) const {
    return mapped([&](const std::string& own) { return own == name ? value : symbol(own); });
  }
  // By which it grows when that symbol grows by 1.
  Polynomial step_of(const std::string& name) const { return with(name, symbol(name) + 1) - *this; }

  // Empty if a symbol has no value, or the result is huge.
  std::optional<int64_t> value(const SymbolValues& values = {}) const {
    constexpr double largest = 0x1p52;  // up to which a double counts exactly
    double sum = 0;
    for (const auto& [product, factor] : terms) {
      auto term = static_cast<double>(factor);
      for (const std::string& name : product) {
        if (!values.contains(name)) return std::nullopt;
        term *= static_cast<double>(values.at(name));
      }
      if (std::abs(term) > largest || std::abs(sum += term) > largest) return std::nullopt;
    }
    return static_cast<int64_t>(sum);
  }

  // The terms that have this sign, without it.
  Polynomial part(int sign) const {
    Polynomial chosen;
    for (const auto& [product, factor] : terms)
      chosen.add(product, std::max<int64_t>(sign * factor, 0));
    return chosen;
  }

  // As C, such as "n - k - 1".
  std::string text() const {
    std::string all;
    const auto append = [&](const Product& product, int64_t factor) {
      all += factor < 0 ? (all.empty() ? "-" : " - ") : (all.empty() ? "" : " + ");
      std::string term =
          std::abs(factor) == 1 && !product.empty() ? "" : std::to_string(std::abs(factor));
      for (const std::string& name : product) term += (term.empty() ? "" : " * ") + name;
      all += term;
    };
    for (const int sign : {1, -1}) {
      const Polynomial chosen = part(sign);
      std::vector<std::pair<Product, int64_t>> list(chosen.terms.begin(), chosen.terms.end());
      std::ranges::stable_sort(list, std::greater(),
                               [](const auto& term) { return term.first.size(); });
      for (const auto& [product, factor] : list) append(product, sign * factor);
    }
    return all.empty() ? "0" : all;
  }
  std::string factor_text() const { return terms.size() > 1 ? "(" + text() + ")" : text(); }
  // That it is not negative, such as "k < n".
  std::string condition_text() const {
    const bool is_strict = terms.contains({}) && terms.at({}) == -1;
    const Polynomial sides = *this + (is_strict ? 1 : 0);
    if (sides.part(-1).value())
      return sides.part(1).text() + (is_strict ? " > " : " >= ") + sides.part(-1).text();
    return sides.part(-1).text() + (is_strict ? " < " : " <= ") + sides.part(1).text();
  }
};

}  // namespace embers
