#include "kernel/arguments/pixel_format.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

struct ChannelOrder {
  std::string_view name;
  size_t channels;
};

struct ChannelType {
  std::string_view name;
  std::string_view scalar;
  bool is_packed = false;  // one number holds every channel
};

// Both are in the order of OpenCL's constants, which start at these.
constexpr uint32_t first_order = 0x10B0;
constexpr uint32_t first_type = 0x10D0;

// clang-format off
constexpr auto channel_orders = std::to_array<ChannelOrder>({
    {"r", 1}, {"a", 1}, {"rg", 2}, {"ra", 2}, {"rgb", 3}, {"rgba", 4}, {"bgra", 4}, {"argb", 4},
    {"intensity", 1}, {"luminance", 1}, {"rx", 2}, {"rgx", 3}, {"rgbx", 4}, {"depth", 1},
    {"depth_stencil", 1}, {"srgb", 3}, {"srgbx", 4}, {"srgba", 4}, {"sbgra", 4}, {"abgr", 4}});
constexpr auto channel_types = std::to_array<ChannelType>({
    {"snorm_int8", "char"}, {"snorm_int16", "short"}, {"unorm_int8", "uchar"},
    {"unorm_int16", "ushort"}, {"unorm_short_565", "ushort", true},
    {"unorm_short_555", "ushort", true}, {"unorm_int_101010", "uint", true},
    {"signed_int8", "char"}, {"signed_int16", "short"}, {"signed_int32", "int"},
    {"unsigned_int8", "uchar"}, {"unsigned_int16", "ushort"}, {"unsigned_int32", "uint"},
    {"half_float", "half"}, {"float", "float"}, {"unorm_int24", "uint", true},
    {"unorm_int_101010_2", "uint", true}});
// clang-format on

uint32_t place_named(const auto& table, std::string_view name, std::string_view what) {
  if (name.starts_with("cl_")) name.remove_prefix(3);
  std::vector<std::string_view> names;
  for (const auto& entry : table) {
    if (entry.name == name) return static_cast<uint32_t>(names.size());
    names.push_back(entry.name);
  }
  throw InputError("'{}' is not a channel {}. {}", one_line(name), what, suggest(name, names));
}

bool is_normalised(const ChannelType& type) { return type.name.find("norm") == 1; }

[[noreturn]] void refuse_format() {
  throw InputError(
      "an image is WxH, with 1, 2 or 4 channels of up to 32 bits, as in image:float4:1920x1080; or "
      "with OpenCL's names for its format, as in image:bgra/unorm_int8:1920x1080.");
}

}  // namespace

PixelFormat PixelFormat::of(const ElementType& element) {
  const size_t lanes = element.lanes.size();
  for (const ChannelType& type : channel_types) {
    if (!element.is_struct && !is_normalised(type) && type.scalar == element.scalar().name &&
        (lanes <= 2 || lanes == 4))
      return named(fmt::format("{}/{}", std::string_view("rgba").substr(0, lanes), type.name));
  }
  refuse_format();
}

PixelFormat PixelFormat::named(std::string_view name) {
  if (name == "unorm") name = "r/unorm_int8";
  if (name == "unorm2") name = "rg/unorm_int8";
  if (name == "unorm4") name = "rgba/unorm_int8";
  const std::vector<std::string_view> parts = split(name, '/');
  if (parts.size() != 2) refuse_format();
  return {first_order + place_named(channel_orders, parts[0], "order"),
          first_type + place_named(channel_types, parts[1], "type")};
}

std::string PixelFormat::name() const {
  if (order - first_order >= channel_orders.size() || type - first_type >= channel_types.size())
    throw Error("it takes an image in a format of its driver's own ({:#x}, {:#x}).", order, type);
  return fmt::format("{}/{}", channel_orders.at(order - first_order).name,
                     channel_types.at(type - first_type).name);
}

ElementType PixelFormat::storage() const {
  const ChannelType& channel = channel_types.at(type - first_type);
  const size_t count = channel.is_packed ? 1 : channel_orders.at(order - first_order).channels;
  ElementType element =
      *find_element_type(std::string(channel.scalar) + (count > 1 ? std::to_string(count) : ""));
  element.bytes = count * element.scalar().bytes;  // three channels have no padding
  return element;
}

Scalar::Kind PixelFormat::kind() const {
  return is_normalised(channel_types.at(type - first_type)) ? Scalar::Kind::real
                                                            : storage().scalar().kind;
}

}  // namespace embers
