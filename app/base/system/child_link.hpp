// How Embers talks to a child of its own: each message is one line of JSON. Work goes there so
// that a driver or a kernel which crashes or never ends takes only the child with it.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/system/child_process.hpp"

namespace embers {

using Message = nlohmann::json;

std::string line_of(const Message& message);

// It has ended, or been silent for too long. The result's output is the last line that it printed.
struct ChildLost : Error {
  explicit ChildLost(ChildResult how)
      : Error("a child process was lost."), result(std::move(how)) {}
  ChildResult result;
};

class ChildLink {
 public:
  ChildLink(const std::filesystem::path& program, std::vector<std::string> arguments)
      : process_(program, std::move(arguments)) {}

  void send(const Message& request) { process_.send(line_of(request)); }

  // Empty once `is_cancelled` says so. Throws ChildLost, or the InputError or Error of the child.
  std::optional<Message> receive(double limit_s, const std::function<bool()>& is_cancelled = {});

 private:
  ChildProcess process_;
  std::string unread_;
  std::string last_words_;
};

// The child's side. It answers each request in turn, and returns when there are no more. An error
// other than InputError is the caller's to tell, as {"error": TEXT}.
void serve_parent(const std::function<Message(const Message&)>& answer);
void tell_parent(const Message& message);

}  // namespace embers
