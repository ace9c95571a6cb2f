#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "mpi/message.h"
#include "mpi/server.h"
#include "mpi/world.h"

// Rank 0 leads: it calls a method of Server or Shard on the ranks, itself included, and gets their answers.
namespace ketseal::mpi {

// A method that each rank runs by itself. If it throws, the team can go on.
template <auto kMethod>
struct Apart {
  static constexpr auto kPointer = kMethod;
  static constexpr bool kTogether = false;
};

// One in which the ranks trade. If it throws, others may wait for ever, and the job has to be aborted.
template <auto kMethod>
struct Together {
  static constexpr auto kPointer = kMethod;
  static constexpr bool kTogether = true;
};

using Calls = std::tuple<
    Apart<&Server::require_room>, Apart<&Server::open>, Apart<&Server::probe>, Apart<&Server::start>,
    Apart<&Server::has_room_for_copy>, Apart<&Server::copy>, Apart<&Server::assign>, Apart<&Server::release>,
    Apart<&Server::defer_signals>, Apart<&Server::caught_signal>, Together<&Server::replay>,
    Apart<&Shard::restart>, Apart<&Shard::apply>, Apart<&Shard::collapse>, Apart<&Shard::term_sums>,
    Apart<&Shard::leaf_weights>, Apart<&Shard::leaf_digests>, Apart<&Shard::read_leaf>,
    Apart<&Shard::write_leaf>, Together<&Shard::exchange>, Together<&Shard::pair_up>, Apart<&Shard::weight>,
    Apart<&Shard::heaviest>, Together<&Shard::digest>, Together<&Shard::draw_indices>>;

template <auto kMethod, size_t kNumber = 0>
constexpr size_t call_number() {
  if constexpr (kIsAny<std::tuple_element_t<kNumber, Calls>, Apart<kMethod>, Together<kMethod>>) {
    return kNumber;
  } else {
    return call_number<kMethod, kNumber + 1>();
  }
}

// A method of Shard takes the state's number before its own arguments.
template <class Method>
struct Signature;
template <class Owner, class Returned, class... Parameters>
struct Signature<Returned (Owner::*)(Parameters...)> {
  using Result = Returned;
  using Arguments = std::tuple<std::decay_t<Parameters>...>;
  static constexpr bool kOnShard = std::is_same_v<Owner, Shard>;

  static std::string pack_call(const std::decay_t<Parameters>&... arguments) requires(!kOnShard) {
    return pack(arguments...);
  }
  static std::string pack_call(uint64_t state,
                               const std::decay_t<Parameters>&... arguments) requires kOnShard {
    return pack(state, arguments...);
  }
};
template <class Owner, class Returned, class... Parameters>
struct Signature<Returned (Owner::*)(Parameters...) const> : Signature<Returned (Owner::*)(Parameters...)> {};

class Team {
 public:
  // Throws nothing but what MPI's start does.
  Team();

  World& world() { return world_; }
  Server& own() { return server_; }

  // On every rank but 0: answers calls until it is dismissed.
  void serve();
  // On rank 0: lets the others go. If they cannot be reached, it ends the job with this exit status.
  void dismiss(int status);

  // Throws if an earlier call was given up.
  void require_in_step() const;

  // Calls go to this many ranks, from 0 up.
  unsigned size() const { return size_; }
  void enlist(uint64_t ranks) { size_ = static_cast<unsigned>(ranks); }

  // Gives the answers in the order of the ranks, or throws the error of the lowest rank that has one.
  template <auto kMethod>
  auto call(const auto&... arguments) {
    return call_ranks<kMethod>({0, size_}, arguments...);
  }

  // The same on the idle ranks too.
  template <auto kMethod>
  auto call_everyone() {
    return call_ranks<kMethod>({0, world_.size()});
  }

  // The same on one rank.
  template <auto kMethod>
  auto call_on(unsigned rank, const auto&... arguments) {
    return call_ranks<kMethod>({rank, rank + 1}, arguments...);
  }

 private:
  // One rank, or all from 0 up to `last`.
  struct Ranks {
    unsigned first = 0;
    unsigned last = 0;
  };

  template <auto kMethod>
  auto call_ranks(Ranks ranks, const auto&... arguments) {
    using Call = Signature<decltype(kMethod)>;
    std::vector<std::string> answers = order(ranks, call_number<kMethod>(), Call::pack_call(arguments...));
    if constexpr (!std::is_void_v<typename Call::Result>) {
      std::vector<typename Call::Result> results;
      for (std::string& answer : answers) {
        const std::string consumed = std::move(answer);
        std::string_view rest = consumed;
        results.push_back(take<typename Call::Result>(rest));
      }
      return results;
    }
  }

  std::vector<std::string> order(Ranks ranks, size_t call, std::string arguments);
  void pass_on(std::string_view order, unsigned ranks);

  World world_;
  Server server_{world_};
  unsigned size_ = 1;
  bool in_step_ = true;  // Every other rank is waiting for an order.
};

}  // namespace ketseal::mpi
