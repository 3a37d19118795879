// What Embers and its worker say to each other. The worker is a child process, so that a kernel
// which crashes or never ends takes only that with it.
#pragma once

#include "base/system/child_link.hpp"
#include "kernel/equality/folds.hpp"
#include "kernel/equality/inputs.hpp"
#include "measure/sweep.hpp"
#include "measure/verdict/equality.hpp"

namespace embers {

struct JobLaunch {
  size_t version = 0;  // of the kernel; 0 is the job's own
  LocalSize size;
  Defines defines;
  double limit_s = 0;  // 0 for the job's own time limit
  bool empty = false;  // a kernel that does nothing, launched in the same way
  unsigned order = 0;  // in which its work-items run; 0 is the usual, and 1 the most unlike that
  Input input;         // where outputs are compared, and with probes

  bool is_like(const JobLaunch& other) const {
    return version == other.version && size == other.size && defines == other.defines;
  }
};

struct BufferFacts {
  int64_t bytes = 0;
  int64_t count = 0;
  bool has_only_reals = false;
  bool has_own_type = false;  // its elements are as large as its parameter's
};

// Known once a version is built.
struct KernelFacts {
  std::string entry;
  size_t preferred_multiple = 1;
  size_t size_limit = 1;
  LocalSize required;  // by reqd_work_group_size
  uint64_t memory_bytes = 0;
  bool has_local_memory = false;
  std::map<std::string, std::string> local_remedies;  // for each __local argument of a fixed size
  std::vector<Warning> warnings;
  double clock_scale = 1;
  std::vector<std::string> arguments;          // NAME=SPEC, for its own parameters
  std::map<std::string, std::string> parents;  // of the arguments that lie in another
  std::map<std::string, int64_t> wholes;       // the value of each argument that is a whole number
  std::map<std::string, BufferFacts> buffers;
  size_t lanes = 1;  // of a warp
};

// Of the launch whose outputs the others must match.
struct ReferenceFacts {
  double ms = 0;
  std::string variation;  // between two runs; such an output is not compared
  bool changes_memory = false;
  std::string printed;
  Message fingerprints;
  bool has_scratch = false;
  std::array<std::set<size_t>, Input::kinds> varied;  // the places that each kind of input changes
  std::set<size_t> with_wholes;                       // buffers that may hold indices
};

// A launch's outputs beside the reference's, on one input.
struct Match {
  enum class Outcome {
    unwritten,
    not_finite,
    follows_order,
    equal,
    equal_as_lists,
    in_other_lists,
    folded
  };

  double ms = 0;
  std::string difference;  // empty if there is none
  std::vector<std::pair<std::string, Outcome>> outputs;
  std::map<std::string, std::vector<Folds>> folds;  // of scratch that has other numbers
  Deviation deviation;
};

// Why a launch gave no time.
struct Loss : NotTimed {
  Loss(Failure why, std::string_view reason, std::string bare = "")
      : NotTimed(why == Failure::refused || why == Failure::timeout ? CaseStatus::skipped
                                                                    : CaseStatus::failed,
                 reason, why),
        gist(bare.empty() ? what() : std::move(bare)) {}

  // What is left of the worker can no longer be trusted.
  bool is_harm() const { return failure != Failure::refused && failure != Failure::differs; }

  std::string gist;  // the reason, without its advice or the name of a file
};

constexpr const char* overrun_advice =
    "A buffer may be too short for --global, or an index out of range.";

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LocalSize, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Warning, id, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, kind, spared)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Folds, sum, extremes, are_telling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deviation, is_any, largest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Match, ms, difference, outputs, folds, deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobLaunch, version, size, defines, limit_s, empty, order, input)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BufferFacts, bytes, count, has_only_reals, has_own_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelFacts, entry, preferred_multiple, size_limit, required,
                                   memory_bytes, has_local_memory, local_remedies, warnings,
                                   clock_scale, arguments, parents, wholes, buffers, lanes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReferenceFacts, ms, variation, changes_memory, printed,
                                   fingerprints, has_scratch, varied, with_wholes)

}  // namespace embers
