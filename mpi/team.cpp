#include "mpi/team.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <exception>

#include "cli/command_line.h"
#include "support/error.h"

namespace ketseal::mpi {
namespace {

constexpr size_t kDismissal = std::tuple_size_v<Calls>;

// It follows the arguments, so that they need no copy.
struct Envelope {
  size_t call = 0;
  size_t ranks = 0;  // The order is passed on to the ranks below this.
};

template <class Call>
std::string answer(Server& server, std::string_view message) {
  using Method = Signature<std::remove_const_t<decltype(Call::kPointer)>>;
  auto* owner = [&] {
    if constexpr (Method::kOnShard) {
      return &server.shard(take<uint64_t>(message));
    } else {
      return &server;
    }
  }();
  const auto invoke = [&] {
    return std::apply(std::bind_front(Call::kPointer, owner), take<typename Method::Arguments>(message));
  };
  if constexpr (std::is_void_v<typename Method::Result>) {
    invoke();
    return {};
  } else {
    return pack(invoke());
  }
}

struct Handler {
  std::string (*answer)(Server&, std::string_view);
  bool together;
};

constexpr auto kHandlers = std::apply(
    []<class... Call>(Call...) {
      return std::array{Handler{answer<Call>, Call::kTogether}...};
    },
    Calls());

// A reply ends in a mark that says whether it is an answer or an error.
constexpr char kAnswered = 'a', kFailed = 'f';

std::string pack_failure(unsigned rank) {
  const Error error = cli::current_error();
  return pack(error.kind, fmt::format("rank {} on {}: {}", rank, World::host(), error.what())) + kFailed;
}

Error unpack_failure(std::string_view reply) {
  const auto kind = take<ErrorKind>(reply);
  return {kind, take<std::string>(reply)};
}

}  // namespace

Team::Team() {
  if (world_.rank() == 0) world_.on_alarm = [](std::string_view reply) { throw unpack_failure(reply); };
}

// Orders go down a binary tree, so that no rank sends a large one more than twice.
void Team::pass_on(std::string_view order, unsigned ranks) {
  for (const unsigned child : {2 * world_.rank() + 1, 2 * world_.rank() + 2}) {
    if (child < ranks) world_.send(child, Tag::order, order);
  }
}

void Team::require_in_step() const {
  if (!in_step_) throw Error(ErrorKind::device, "a rank did not answer");
}

std::vector<std::string> Team::order(Ranks ranks, size_t call, std::string arguments) {
  require_in_step();
  const Handler& handler = kHandlers.at(call);
  const auto [first, last] = ranks;
  put(arguments, Envelope{call, last});
  std::vector<std::string> answers(last - first);
  std::exception_ptr failure;

  in_step_ = last == 1;
  if (first > 0) {
    world_.send(first, Tag::order, arguments);
  } else {
    pass_on(arguments, last);
  }
  try {
    if (first == 0) answers[0] = handler.answer(server_, arguments);
  } catch (const std::exception&) {
    if (handler.together) throw;
    failure = std::current_exception();
  }
  for (unsigned other = std::max(first, 1U); other < last; ++other) {
    std::string& reply = answers[other - first] = world_.receive(other, Tag::reply);
    if (reply.back() == kFailed && !failure) failure = std::make_exception_ptr(unpack_failure(reply));
  }
  in_step_ = true;
  if (failure) std::rethrow_exception(failure);
  return answers;
}

void Team::serve() {
  for (;;) {
    const std::string order = world_.receive(std::nullopt, Tag::order);
    std::string_view tail = std::string_view(order).substr(order.size() - sizeof(Envelope));
    const auto envelope = take<Envelope>(tail);
    pass_on(order, static_cast<unsigned>(envelope.ranks));
    if (envelope.call == kDismissal) return;
    const Handler& handler = kHandlers.at(envelope.call);
    try {
      world_.send(0, Tag::reply, handler.answer(server_, order) + kAnswered);
    } catch (const std::exception&) {
      world_.send(0, handler.together ? Tag::alarm : Tag::reply, pack_failure(world_.rank()));
    }
  }
}

void Team::dismiss(int status) {
  static_cast<void>(std::fflush(nullptr));
  if (!in_step_) World::abort(status);
  pass_on(pack(Envelope{kDismissal, world_.size()}), world_.size());
}

}  // namespace ketseal::mpi
