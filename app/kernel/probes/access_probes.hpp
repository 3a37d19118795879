#pragma once

#include "kernel/probes/plan.hpp"
#include "kernel/source/edits.hpp"
#include "kernel/source/values.hpp"

namespace embers {

// Puts a probe on each access, with the arguments and arrays that it may lead into.
class AccessProbes {
 public:
  AccessProbes(const Source& source, const Node& kernel, ProbePlan& plan, Edits& edits)
      : source_(source), kernel_(kernel), origins_(kernel), plan_(plan), edits_(edits) {}

  // `user` makes the access, in this block and in this innermost loop.
  void add(const Access& access, const Node& user, int block, const Node* loop);
  void leave_unchecked(const Node& node);
  // Once all have been added: statements that say where each root lies. Those for what a function's
  // body declares become edits, and the rest are by function, or under null for the file's own.
  std::map<const Node*, std::string> declare_roots();

 private:
  std::optional<Root> root_for(const Node* origin) const;
  std::vector<size_t> roots_of(const Access& access);
  bool is_in_registers(const Access& access);
  std::string opening(const Probe& probe, unsigned flags);
  void probe_element(Probe probe, const Node& user);
  void probe_vector(const Probe& probe);
  void probe_copy(const Probe& probe);
  void probe_image(const Probe& probe);
  void note_value(const Node& value);

  const Source& source_;
  const Node& kernel_;
  Origins origins_;
  Steadiness steadiness_;
  ProbePlan& plan_;
  Edits& edits_;
};

}  // namespace embers
