#include "base/files/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/files/json.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

constexpr size_t most_fields = 65536;
constexpr uint64_t most_bytes = 1024 * gibi;

// The header is a Python dictionary, which is nearly JSON.
Json parse_header(std::string_view header) {
  std::string text;
  bool in_string = false;
  for (const char letter : trim(header)) {
    const bool is_quote = letter == '\'' || letter == '"';
    in_string ^= is_quote;
    if (in_string || is_quote) {
      text += is_quote ? '"' : letter;
    } else if (letter != ' ' && letter != 'L') {
      const bool closes = letter == ')' || letter == ']' || letter == '}';
      if (closes && text.ends_with(',')) text.pop_back();
      text += letter == '(' ? "[" : (letter == ')' ? "]" : lower_case({&letter, 1}));
    }
  }
  try {
    return parse_json(valid_utf8(text));
  } catch (const InputError&) {
    throw InputError("its header is damaged.");
  }
}

uint64_t times(uint64_t count, uint64_t each) {
  if (each != 0 && count > most_bytes / each) throw InputError("its shape is too large.");
  return count * each;
}

uint64_t product_of(const Json& shape) {
  uint64_t count = 1;
  for (const Json& side : shape) count = times(count, side.get<uint64_t>());
  return count;
}

// `count` items of a type, which is a string or a list of [name, type, shape].
void add_fields(const Json& type, const std::string& name, uint64_t count, NpyArray& array) {
  if (!type.is_string()) {
    if (type.empty()) return;
    if (count > most_fields || array.fields.size() > most_fields)
      throw InputError("its records have more than {} fields.", most_fields);
    for (uint64_t n = 0; n < count; ++n) {
      for (const Json& field : type) {
        const Json& own = field.at(0).is_array() ? field[0].at(1) : field[0];  // after a title
        add_fields(field.at(1), name + "." + own.get<std::string>(),
                   field.size() > 2 ? product_of(field[2]) : 1, array);
      }
    }
    return;
  }
  const auto text = type.get<std::string>();
  if (text.size() < 3 || std::string_view("biufcVS").find(text[1]) == std::string_view::npos)
    throw InputError("it holds '{}', which is not a number.", one_line(text, 20));
  NpyField field{name, text, array.item_bytes, parse_count(text.substr(2), 1, gibi), count};
  if (text[1] == 'c') {
    field.bytes /= 2;
    field.count *= 2;
    field.type = fmt::format("{}f{}", text[0], field.bytes);
  }
  array.item_bytes += times(field.count, field.bytes);
  if (text[1] != 'V') array.fields.push_back(field);
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(npy_magic); }

NpyArray parse_npy(std::string_view bytes) {
  const size_t start = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  size_t length = 0;
  for (size_t at = std::min(start, bytes.size()); at-- > 8;)
    length = length << 8 | static_cast<uint8_t>(bytes[at]);
  if (bytes.size() < start + length) throw InputError("it is cut short.");

  NpyArray array{.data = bytes.substr(start + length)};
  uint64_t items = 0;
  bool is_fortran = false;
  try {
    const Json header = parse_header(bytes.substr(start, length));
    if (header.at("descr").is_string()) array.type = header["descr"];
    add_fields(header["descr"], "", 1, array);
    items = product_of(header.at("shape"));
    array.shape = header["shape"].get<std::vector<uint64_t>>();
    is_fortran = header.at("fortran_order");
  } catch (const Json::exception&) {
    throw InputError("its header is damaged.");
  }
  if (is_fortran && std::ranges::count_if(array.shape, [](uint64_t side) { return side > 1; }) > 1)
    throw InputError("it is in Fortran order. Save numpy.ascontiguousarray() of it.");
  if (const uint64_t needed = times(items, array.item_bytes); needed != array.data.size())
    throw InputError("{}: its shape needs {} bytes of data, and it has {}. Save it again.",
                     needed > array.data.size() ? "it is cut short" : "it is too long", needed,
                     array.data.size());
  return array;
}

std::string npy_header(const NpyArray& array) {
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}",
                                 array.type, fmt::join(array.shape, ", "));
  text.resize(round_up(text.size() + 11, 64) - 11, ' ');
  const size_t length = text.size() + 1;
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} + text + "\n";
}

}  // namespace embers
