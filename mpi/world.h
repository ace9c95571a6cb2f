#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// All that Ketseal asks of MPI. One thread calls at a time, and a failure of MPI itself ends the job. A rank
// that has to wait gives up its processor, and soon sleeps.
namespace ketseal::mpi {

enum class Tag { order, reply, alarm, trade };

// The ranks on this rank's machine.
struct Node {
  std::vector<unsigned> ranks;  // In rising order, this one among them.
  unsigned threads = 1;         // This rank's share of the processors that it may run on.
};

class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  // Waits for every rank to get here.
  ~World();

  unsigned rank() const { return rank_; }
  unsigned size() const { return size_; }
  const Node& node() const { return node_; }
  static std::string host();

  // A message may have any size. With no sender named, only one may be sending under that tag.
  void send(unsigned to, Tag tag, std::string_view message);
  std::string receive(std::optional<unsigned> from, Tag tag);
  // Sends the one list of pieces to the peer while the other fills with the peer's. None is over 1 GiB.
  void trade(unsigned peer, std::span<const std::span<const std::byte>> sent,
             std::span<const std::span<std::byte>> received);
  // Replaces the bytes with as many of the peer's.
  void swap_bytes(unsigned peer, std::span<std::byte> bytes);

  // If set, it takes any message under Tag::alarm that comes during a wait, and throws.
  std::function<void(std::string_view)> on_alarm;
  // If set, it is called again and again once a wait has become long, and may throw.
  std::function<void()> on_long_wait;

  // Ends every rank, wherever it stands.
  [[noreturn]] static void abort(int status);

 private:
  void wait_until(const std::function<bool()>& done);

  unsigned rank_ = 0;
  unsigned size_ = 1;
  Node node_;
};

}  // namespace ketseal::mpi
