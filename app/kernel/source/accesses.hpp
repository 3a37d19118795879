// Where a source reads or writes memory.
#pragma once

#include "kernel/source/origins.hpp"

namespace embers {

struct Access {
  enum class Form {
    element,  // such as a[i].mass
    pointer,  // that a built-in function follows, as an atomic does
    vector,   // of a vload or a vstore
    image,
    copy,  // one end of a copy that the whole group makes
  };

  Form form = Form::element;
  const Node* node = nullptr;    // the element, or else the call
  const Node* target = nullptr;  // the element, or else the argument that says where
  bool reads = false;
  bool writes = false;
  bool is_atomic = false;
  bool in_struct = false;
  // A bit for each component of a vector that is in use; 0 if that cannot be told.
  uint32_t components = ~0U;
  // Of a struct that is copied only for the sake of these.
  std::vector<std::string> members;

  // A vector's pointer, and such an element as that of p->x, must be followed first.
  bool has_address() const { return form == Form::element && target->is_lvalue; }
  Origins::Set origins(const Origins& known) const {
    return has_address() ? known.of_object(*target) : known.of_pointer(*target);
  }
};

// Those that this node makes itself, and not those of its operands.
std::vector<Access> accesses_by(const Node& node, const Source& source);

// Of vload4, vstore_half and the like.
struct VectorCall {
  explicit VectorCall(const Node& call);

  const Node& offset;
  const Node& pointer;
  int width = 1;
  int step = 1;  // in elements, for each one of the offset
  bool is_half = false;
};

// Whether all of a group's work-items wait for each other in this built-in function.
bool meets_group(std::string_view function);

}  // namespace embers
