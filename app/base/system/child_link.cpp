#include "base/system/child_link.hpp"

#include <iostream>

#include "base/system/standard_output.hpp"
#include "base/text.hpp"

namespace embers {
namespace {

// Starts each line that is a message. Drivers print lines of their own.
constexpr char message_mark = '\x1e';

}  // namespace

std::string line_of(const Message& message) {
  return message.dump(-1, ' ', false, Message::error_handler_t::replace) + "\n";
}

std::optional<Message> ChildLink::receive(double limit_s,
                                          const std::function<bool()>& is_cancelled) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(limit_s);
  for (std::optional<ChildResult> end; !is_cancelled || !is_cancelled();
       end = process_.poll(unread_)) {
    if (end) unread_ += '\n';
    for (size_t length = 0; (length = unread_.find('\n')) != std::string::npos;) {
      const std::string line = unread_.substr(0, length);
      unread_.erase(0, length + 1);
      if (!line.starts_with(message_mark) && !trim(line).empty()) last_words_ = line;
      const Message message = line.starts_with(message_mark)
                                  ? Message::parse(line.substr(1), nullptr, false)
                                  : Message();
      if (message.contains("bad_input")) throw InputError("{}", message.value("bad_input", ""));
      if (message.contains("error")) throw Error("{}", message.value("error", ""));
      if (message.is_object()) return std::optional(message);
    }
    if (end) throw ChildLost({end->end, end->code, last_words_});
    if (std::chrono::steady_clock::now() > deadline) throw ChildLost({ChildResult::End::timed_out});
  }
  return std::nullopt;
}

void tell_parent(const Message& message) {
  fmt::print(results_stream(), "\n{}{}", message_mark, line_of(message));
  std::fflush(results_stream());
}

void serve_parent(const std::function<Message(const Message&)>& answer) {
  for (std::string line; std::getline(std::cin, line);) {
    try {
      tell_parent(answer(Message::parse(line)));
    } catch (const InputError& error) {
      tell_parent({{"bad_input", error.what()}});
    }
  }
}

}  // namespace embers
