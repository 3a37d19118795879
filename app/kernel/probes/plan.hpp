// A kernel with probes in it, and what each of them stands for.
#pragma once

#include "kernel/counting/site.hpp"
#include "kernel/source/accesses.hpp"
#include "kernel/source/values.hpp"

namespace embers {

// Code that runs from its start to its end. Each work-item counts how often it enters one. The
// count of block 0 is that of the work-items which write to a buffer or an image.
struct Block {
  int parent = -1;                // -1 for a function's body, which lies in the block of its call
  const Node* branch = nullptr;   // that decides who enters
  const Node* barrier = nullptr;  // that some miss if a group disagrees there
  int loops = 0;                  // around it, with those of its callers
};

// An argument or a variable that accesses are checked against.
struct Root {
  const Node* declaration;
  Space space;
  bool is_argument;
};

struct Probe {
  Access access;
  Site site;  // all that is known before a run, of its load or else its store
  int block = 0;
  std::vector<size_t> roots;
  bool accumulates = false;   // it writes to one place in every turn of a loop
  bool is_whole = false;      // a struct whose members have probes of their own
  bool synchronises = false;  // an atomic, or as good as one
  bool is_heeded = false;     // such an access whose value is used
  bool counts = false;        // an atomic that adds
};

struct Operation {
  Site site;
  int block;
  int hoisted_to;  // the block before the outermost loop that does not change its value
};

struct ProbePlan {
  std::string text;  // whose kernel is called embers_probed
  std::vector<Block> blocks;
  std::vector<Root> roots;
  std::vector<Probe> probes;
  std::vector<Operation> operations;
  std::vector<const Node*> barriers;
  std::optional<Place> unchecked;  // the first access to shared memory that has no probe
  bool follows_size = false;       // what it touches may depend on the local size
  bool has_own_size = false;       // by reqd_work_group_size
};

// `is_linked` says that other units may call its functions. Throws Error.
ProbePlan add_probes(const Source& source, const Node& kernel, bool is_linked);

// Empty for what costs a GPU nothing, or is no arithmetic.
std::optional<Site> operation_site(const Node& node, const Source& source, Steadiness& steadiness);
Site site_at(const Node& node, const Source& source);

}  // namespace embers
