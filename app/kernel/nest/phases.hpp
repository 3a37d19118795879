// Writes a kernel's lines in several phases, with its guards closed between them, so that all the
// work-items of a group can meet at a barrier there.
#pragma once

#include "kernel/nest/outline.hpp"

namespace embers {

class Phases {
 public:
  // Lines before `first` are outside every phase. Each of `cuts` is the first line of a later
  // phase. `kept` are variables that are needed between phases.
  Phases(const Nest& nest, const Outline& outline, size_t first, const std::set<size_t>& cuts,
         const std::set<const Node*>& kept = {});

  // One line, for the first time. A guard is left open.
  void write(Code& code, size_t line, const Edits& edits) const;
  // What these nodes need of the lines before `line`: declarations, and with `has_guards` the
  // guards too.
  void repeat(Code& code, size_t line, std::vector<const Node*> users, const Edits& edits,
              bool has_guards = true) const;
  // The same declarations.
  std::set<size_t> needed_by(size_t line, std::vector<const Node*> users) const;
  // The statements of these lines.
  std::vector<const Node*> statements(size_t begin, size_t end) const;

  bool is_possible = true;
  // The caller declares these before the first phase, as their values last beyond their own.
  std::vector<const Node*> carried;
  std::string subscript;  // that follows the name of each

 private:
  const Node* variable_defined_by(const Node& statement) const;
  bool can_repeat(const Node& variable, size_t cut) const;

  const Nest& nest_;
  const Outline& outline_;
  size_t first_;
  std::set<size_t> cuts_;
  std::set<size_t> split_;  // the lines that declared them
};

}  // namespace embers
