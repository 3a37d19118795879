#include "kernel/equality/inputs.hpp"

#include <cmath>

#include "base/text.hpp"
#include "kernel/arguments/contents.hpp"

namespace embers {
namespace {

using InputKind = Input::Kind;

double unit_share(uint64_t bits) { return static_cast<double>(bits >> 40) * 0x1p-24; }

// Whole numbers stay small, as a counter may index a list.
template <class Number>
Number poison(const ArgumentSpec& spec, uint64_t bits) {
  if constexpr (std::is_integral_v<Number>)
    return static_cast<Number>(spec.is_scratch ? 0x5A5A5A5A5A5A5A5A : 1 + bits % 3);
  return static_cast<Number>(0.25 + unit_share(bits) / 2);
}

// Large reals stop where their sixth power would overflow a float, as it does in many a force law.
template <class Number>
double extreme_size(InputKind kind, uint64_t bits) {
  const double share = unit_share(bits);
  if (kind != InputKind::signs) {
    const int most = std::is_integral_v<Number> ? std::min<int>(8 * sizeof(Number) - 1, 40)
                                                : (sizeof(Number) == 2 ? 7 : 20);
    return std::exp2(most * (1 + share) / 2);
  }
  const double size = std::ldexp(share, static_cast<int>(bits >> 8 & 7));
  return std::is_integral_v<Number> ? 1 + size * (sizeof(Number) == 1 ? 0.99 : 100) : size;
}

template <class Number>
Number extreme(InputKind kind, uint64_t bits) {
  const bool is_negative =
      kind == InputKind::negative || (kind == InputKind::signs && (bits & 1) != 0);
  const double value = (is_negative ? -1 : 1) * extreme_size<Number>(kind, bits);
  if constexpr (std::is_integral_v<Number>) return static_cast<Number>(static_cast<int64_t>(value));
  return static_cast<Number>(value);
}

// Many zeros, and values that a kernel may well compare with.
template <class Number>
Number sparse(Number usual, uint64_t bits) {
  if ((bits & 1) == 0) return Number{};
  if (std::is_integral_v<Number> || (bits & 6) != 0) return usual;
  return static_cast<Number>((bits & 8) != 0 ? 1.0 : 0.5);
}

// A long buffer repeats a prime count of elements, which is far quicker to make.
std::string varied_content(const ArgumentSpec& spec, InputKind kind) {
  constexpr size_t period = 262'147;
  const auto seed = static_cast<uint64_t>(kind);
  const size_t bytes = spec.extent.total() * spec.type.bytes;
  const bool keeps_range = kind == InputKind::fresh || kind == InputKind::zeros;
  std::string content = keeps_range ? content_of(spec, SIZE_MAX, seed) : std::string(bytes, '\0');
  if (kind == InputKind::fresh) return content;
  const size_t made = std::min(bytes, period * spec.type.bytes);
  spec.type.for_each_number(made, [&](const Lane& /*lane*/, auto zero, size_t at, size_t index) {
    using Number = decltype(zero);
    const uint64_t bits = random_bits(spec.place + 256 * (seed + Input::kinds), index);
    if (kind == InputKind::poisoned) {
      put_number(content, at, poison<Number>(spec, bits));
    } else if (kind == InputKind::zeros) {
      put_number(content, at, sparse(number_at<Number>(content, at), bits));
    } else {
      put_number(content, at, extreme<Number>(kind, bits));
    }
  });
  for (size_t at = made; at < bytes; at += made)
    content.copy(&content[at], std::min(made, bytes - at));
  // Whole rows of zeros, too.
  if (kind == InputKind::zeros)
    std::fill(content.end() - static_cast<ptrdiff_t>(spec.extent.total() / 4 * spec.type.bytes),
              content.end(), '\0');
  return content;
}

// `factor` gets random bits. A number that is not normal may well be bits of something else.
template <class Factor>
std::string scaled_reals(const ElementType& type, std::string_view content, size_t seed,
                         Factor factor) {
  std::string result(content);
  type.for_each_number(
      content.size(), [&](const Lane& /*lane*/, auto zero, size_t at, size_t index) {
        using Number = decltype(zero);
        if constexpr (!std::is_integral_v<Number>) {
          const auto value = static_cast<double>(number_at<Number>(content, at));
          if (std::isfinite(value) && std::abs(value) >= least_normal(sizeof zero))
            put_number(
                result, at,
                static_cast<Number>(value * factor(random_bits(seed, index), value, sizeof zero)));
        }
      });
  return result;
}

}  // namespace

std::string_view words_for(Input::Kind kind) {
  return name_list(
             "",
             ". That is with other numbers in what it overwrites, and in buffers that have "
             "no fill. If one always starts as zeros, give it the fill :0",
             ". That is with another seed for :random",
             ". That is with both signs for :random. If it cannot be so, give a range, as in "
             ":random=0,1",
             ". That is with large negative values for :random. If it cannot be so, give a range, "
             "as in :random=0,1",
             ". That is with large values for :random. If it cannot be so, give a range, as "
             "in :random=0,1",
             ". That is with zeros and round values among those of :random. If it cannot be "
             "so, give a range, as in :random=0.1,1")
      .at(static_cast<size_t>(kind));
}

bool has_own_data(const ArgumentSpec& spec) {
  return spec.fill != ArgumentSpec::Fill::none && spec.fill != ArgumentSpec::Fill::random;
}

bool is_varied(const ArgumentSpec& spec, Input::Kind kind, bool is_output) {
  if (!spec.has_memory() || kind == InputKind::given) return false;
  if (kind == InputKind::poisoned)
    return spec.fill == ArgumentSpec::Fill::none || (is_output && has_own_data(spec));
  return spec.fill == ArgumentSpec::Fill::random &&
         (kind == InputKind::fresh || spec.bounds.empty());
}

Contents contents_for(std::span<const ArgumentSpec> specs, const Input& input) {
  Contents contents;
  for (const ArgumentSpec& spec : specs) {
    for (const InputKind kind : {input.kind, InputKind::poisoned}) {
      if (!input.is_given() && !input.spared.contains(spec.place) &&
          !contents.contains(spec.place) && is_varied(spec, kind, false))
        contents[spec.place] = varied_content(spec, kind);
    }
  }
  return contents;
}

std::string nudged(const ElementType& type, std::string_view content) {
  std::string result(content);
  type.for_each_number(content.size(), [&](const Lane& /*lane*/, auto zero, size_t at,
                                           size_t index) {
    using Number = decltype(zero);
    const auto number = number_at<Number>(content, at);
    if constexpr (std::is_integral_v<Number>) {
      put_number(result, at, static_cast<Number>(number > 0 ? number - 1 : number + 1));
    } else {
      const auto value = static_cast<double>(number);
      const bool is_plain = std::isfinite(value) && std::abs(value) >= least_normal(sizeof zero);
      put_number(
          result, at,
          static_cast<Number>(
              !is_plain ? 0.0625 : value * ((random_bits(0, index) & 1) != 0 ? 0.9375 : 1.0625)));
    }
  });
  return result;
}

std::string jittered(const ElementType& type, std::string_view content, double share, size_t seed) {
  return scaled_reals(type, content, seed, [&](uint64_t bits, double /*value*/, size_t /*bytes*/) {
    return 1 - 2 * share * unit_share(bits);
  });
}

// Round values stay, since a kernel that treats them otherwise does not do so by rounding.
std::string shaken(const ElementType& type, std::string_view content, size_t seed, size_t round) {
  return scaled_reals(type, content, seed + 256 * (round / 2),
                      [&](uint64_t bits, double value, size_t bytes) {
                        const double way = ((bits ^ round) & 1) != 0 ? 1 : -1;
                        return value == 0.5 || value == 1
                                   ? 1
                                   : 1 + way * (2 + 2 * unit_share(bits)) * epsilon_of(bytes);
                      });
}

}  // namespace embers
