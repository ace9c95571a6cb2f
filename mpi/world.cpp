#include "mpi/world.h"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

namespace ketseal::mpi {
namespace {

using Clock = std::chrono::steady_clock;

// MPI counts in an int, so a message goes in pieces of this size, and then a shorter one.
constexpr size_t kPieceBytes = size_t{1} << 22;
// A peer that is in step answers within this time. After it, a rank sleeps for a small part of what it has
// waited so far, which bounds both the delay and the processor time that waiting costs.
constexpr std::chrono::microseconds kEagerWait{500}, kLongestSleep{1000};
constexpr int kWaitPerSleep = 16;
// Well within the second that mpirun leaves between SIGTERM and SIGKILL.
constexpr std::chrono::milliseconds kLongWait{200};

int to_int(auto number) {
  return static_cast<int>(number);
}

bool all_done(std::span<MPI_Request> requests) {
  int done = 0;
  MPI_Testall(to_int(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  return done != 0;
}

bool has_come(int from, Tag tag, MPI_Status& status) {
  int found = 0;
  MPI_Iprobe(from, to_int(tag), MPI_COMM_WORLD, &found, &status);
  return found != 0;
}

// Open MPI spends longer looking for networks than a small run takes. Ranks that mpirun has put on one node
// need none, and a setting of the user's own stands.
void keep_to_one_node() {
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* here = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (all != nullptr && here != nullptr && std::string_view(all) == here) setenv("OMPI_MCA_pml", "ob1", 0);
}

// A launcher may give each rank processors of its own, or let several roam over the same ones.
Node survey_node(unsigned rank) {
  struct Neighbour {
    unsigned rank;
    cpu_set_t processors;
  };
  Neighbour own{rank, {}};
  sched_getaffinity(0, sizeof own.processors, &own.processors);

  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int count = 0;
  MPI_Comm_size(machine, &count);
  std::vector<Neighbour> neighbours(static_cast<size_t>(count));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, neighbours.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);

  Node node;
  int sharers = 0;
  for (Neighbour& neighbour : neighbours) {
    node.ranks.push_back(neighbour.rank);
    CPU_AND(&neighbour.processors, &neighbour.processors, &own.processors);
    if (CPU_COUNT(&neighbour.processors) > 0) ++sharers;
  }
  node.threads = static_cast<unsigned>(std::max(CPU_COUNT(&own.processors) / std::max(sharers, 1), 1));
  return node;
}

}  // namespace

World::World() {
  keep_to_one_node();
  int provided = 0, rank = 0, size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rank_ = static_cast<unsigned>(rank);
  size_ = static_cast<unsigned>(size);
  node_ = survey_node(rank_);
}

World::~World() {
  MPI_Finalize();
}

std::string World::host() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return {name.data(), static_cast<size_t>(length)};
}

void World::send(unsigned to, Tag tag, std::string_view message) {
  std::vector<MPI_Request> requests;
  for (size_t at = 0; at <= message.size(); at += kPieceBytes) {
    const std::string_view piece = message.substr(at, kPieceBytes);
    MPI_Isend(piece.data(), to_int(piece.size()), MPI_BYTE, to_int(to), to_int(tag), MPI_COMM_WORLD,
              &requests.emplace_back());
  }
  wait_until([&] { return all_done(requests); });
}

std::string World::receive(std::optional<unsigned> from, Tag tag) {
  std::string message;
  for (int count = kPieceBytes; count == kPieceBytes;) {
    MPI_Status status{};
    wait_until([&] { return has_come(from ? to_int(*from) : MPI_ANY_SOURCE, tag, status); });
    MPI_Get_count(&status, MPI_BYTE, &count);
    const size_t at = message.size();
    message.resize(at + static_cast<size_t>(count));
    std::vector<MPI_Request> request(1);
    MPI_Irecv(&message[at], count, MPI_BYTE, status.MPI_SOURCE, to_int(tag), MPI_COMM_WORLD, request.data());
    wait_until([&] { return all_done(request); });
  }
  return message;
}

// Messages between two ranks under one tag never overtake each other, so the pieces pair up in order.
void World::trade(unsigned peer, std::span<const std::span<const std::byte>> sent,
                  std::span<const std::span<std::byte>> received) {
  std::vector<MPI_Request> requests;
  for (const std::span<std::byte> piece : received) {
    MPI_Irecv(piece.data(), to_int(piece.size()), MPI_BYTE, to_int(peer), to_int(Tag::trade), MPI_COMM_WORLD,
              &requests.emplace_back());
  }
  for (const std::span<const std::byte> piece : sent) {
    MPI_Isend(piece.data(), to_int(piece.size()), MPI_BYTE, to_int(peer), to_int(Tag::trade), MPI_COMM_WORLD,
              &requests.emplace_back());
  }
  wait_until([&] { return all_done(requests); });
}

void World::swap_bytes(unsigned peer, std::span<std::byte> bytes) {
  std::vector<std::byte> copy;
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    const std::span<std::byte> piece = bytes.subspan(at, std::min(kPieceBytes, bytes.size() - at));
    copy.assign(piece.begin(), piece.end());
    trade(peer, std::array{std::span<const std::byte>(copy)}, std::array{piece});
  }
}

void World::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

// MPI's own waits spin, and would take the processor from a rank that has work.
void World::wait_until(const std::function<bool()>& done) {
  for (const Clock::time_point start = Clock::now(); !done();) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < kEagerWait) {
      std::this_thread::yield();
    } else if (MPI_Status status{}; on_alarm && has_come(MPI_ANY_SOURCE, Tag::alarm, status)) {
      const std::function<void(std::string_view)> heed = std::exchange(on_alarm, nullptr);
      heed(receive(static_cast<unsigned>(status.MPI_SOURCE), Tag::alarm));
    } else {
      if (on_long_wait && waited > kLongWait) on_long_wait();
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / kWaitPerSleep, kLongestSleep));
    }
  }
}

}  // namespace ketseal::mpi
