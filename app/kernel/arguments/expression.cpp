#include "kernel/arguments/expression.hpp"

#include <cctype>
#include <cmath>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

// Loosest first. Within a level, a longer operator stands before its own first letter.
constexpr auto operator_levels = name_list("||", "&&", "== !=", "<= >= < >", "+ -", "* / %");

class Parser {
 public:
  Parser(std::string_view text, const Names& names)
      : text_(text), rest_(trim(text)), names_(names) {}

  // A part that is not `live` stands behind a || or && that has been decided, and cannot fail.
  int64_t expression(size_t level = 0, bool live = true) {
    if (level == operator_levels.size()) return operand(live);
    int64_t left = expression(level + 1, live);
    for (std::string_view symbol; !(symbol = take_operator(operator_levels.at(level))).empty();) {
      const bool decided = (symbol == "||" && left != 0) || (symbol == "&&" && left == 0);
      const int64_t right = expression(level + 1, live && !decided);
      left = live ? apply(symbol, left, right) : 0;
    }
    return left;
  }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_ = trim(rest_.substr(word.size()));
    return true;
  }

  void require_end() const {
    if (!rest_.empty())
      fail(fmt::format("'{}' is out of place. The operators are + - * / % == != < <= > >= && || !",
                       one_line(rest_, 20)));
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw InputError("in '{}', {}.", one_line(text_), why);
  }

  std::string_view take_operator(std::string_view symbols) {
    for (const std::string_view symbol : split(symbols, ' ')) {
      if (take(symbol)) return symbol;
    }
    return {};
  }

  int64_t apply(std::string_view symbol, int64_t a, int64_t b) const {
    if (symbol == "||") return int64_t{a != 0 || b != 0};
    if (symbol == "&&") return int64_t{a != 0 && b != 0};
    if (symbol == "==" || symbol == "!=") return int64_t{(a == b) == (symbol == "==")};
    if (symbol[0] == '<' || symbol[0] == '>')
      return int64_t{a == b ? symbol.size() == 2 : (a < b) == (symbol[0] == '<')};
    if (symbol == "/" || symbol == "%") {
      if (b == 0) fail("there is a division by 0");
      return symbol == "/" ? a / b : a % b;
    }
    const double size = std::abs(static_cast<double>(a));
    const double other = std::abs(static_cast<double>(b));
    if ((symbol == "*" ? size * other : size + other) > 0x1p62) fail("a result is too large");
    return symbol == "*" ? a * b : (symbol == "+" ? a + b : a - b);
  }

  int64_t operand(bool live) {
    if (++depth_ > 64) fail("too much is nested");
    int64_t value = 0;
    if (take("(")) {
      value = expression(0, live);
      if (!take(")")) fail("a bracket is not closed");
    } else if (take("!")) {
      value = int64_t{operand(live) == 0};
    } else if (take("-")) {
      value = -operand(live);
    } else {
      value = !rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_[0])) != 0 ? number()
                                                                                        : name();
    }
    --depth_;
    return value;
  }

  int64_t number() {
    size_t end = 0;
    while (
        end < rest_.size() &&
        (std::string_view("0123456789,. eEkKmMgGiI").find(rest_[end]) != std::string_view::npos ||
         (rest_[end] == '+' && (rest_[end - 1] == 'e' || rest_[end - 1] == 'E'))))
      ++end;
    const uint64_t value = parse_count(rest_.substr(0, end), 0, uint64_t{1} << 53);
    rest_.remove_prefix(end);
    return static_cast<int64_t>(value);
  }

  // The longest that is known, since an x may follow it with no space between.
  int64_t name() {
    size_t word = 0;
    while (word < rest_.size() && is_name_letter(rest_[word])) ++word;
    if (word == 0) fail("a number or a name is missing");
    for (size_t end = word; end > 0; --end) {
      if (end < word && rest_[end] != 'x') continue;
      if (const auto found = names_.find(rest_.substr(0, end)); found != names_.end()) {
        take(found->first);
        return found->second;
      }
    }
    fail(fmt::format(
        "'{}' is no number, and no name that -D, @define or --tune gives a whole number",
        one_line(rest_.substr(0, word), 40)));
  }

  std::string_view text_;
  std::string_view rest_;
  const Names& names_;
  int depth_ = 0;
};

uint64_t within(int64_t value, std::string_view text, uint64_t min, uint64_t max) {
  if (value < 0 || static_cast<uint64_t>(value) < min || static_cast<uint64_t>(value) > max) {
    throw InputError("'{}' gives {}, which is not a whole number from {} to {}.", one_line(text),
                     value, format_count(min), format_count(max));
  }
  return static_cast<uint64_t>(value);
}

}  // namespace

bool is_expression(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty()) return false;
  return std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_' ||
         text.find_first_of("*/%(") != std::string_view::npos ||
         (text.find_first_of("+-", 1) != std::string_view::npos && !contains_any_case(text, "e+") &&
          !contains_any_case(text, "e-"));
}

int64_t evaluate(std::string_view text, const Names& names) {
  Parser parser(text, names);
  const int64_t value = parser.expression();
  parser.require_end();
  return value;
}

uint64_t evaluate_count(std::string_view text, const Names& names, uint64_t min, uint64_t max) {
  return is_expression(text) ? within(evaluate(text, names), text, min, max)
                             : parse_count(text, min, max);
}

std::vector<size_t> evaluate_sides(std::string_view text, const Names& names, size_t min) {
  if (const size_t comma = text.rfind(',');
      comma != std::string_view::npos &&
      text.find_first_not_of("0123456789, ") == std::string_view::npos &&
      trim(text.substr(comma + 1)).size() != 3)
    throw InputError("'{}' is not X, XxY or XxYxZ, such as 1Mi or 1920x1080.", one_line(text));
  Parser parser(text, names);
  std::vector<size_t> sides;
  double total = 1;
  do {
    sides.push_back(within(parser.expression(), text, min, 64 * gibi));
    total *= static_cast<double>(sides.back());
  } while (parser.take("x") || parser.take("X"));
  parser.require_end();
  if (sides.size() > 3)
    throw InputError("'{}' is not X, XxY or XxYxZ, such as 1Mi or 1920x1080.", one_line(text));
  if (min > 0 && total > 64 * gibi)
    throw InputError("'{}' is more than 64Gi in all.", one_line(text));
  return sides;
}

Range evaluate_range(std::string_view text, const Names& names) {
  std::vector<size_t> sides = evaluate_sides(text, names, 1);
  sides.resize(3);
  return {sides[0], sides[1], sides[2]};
}

}  // namespace embers
