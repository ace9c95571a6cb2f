#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "certs/audit_statement.h"
#include "verifier/cost.h"

// How an audit goes on past a failed check, and makes no check twice.
namespace ketseal::verifier {

struct Attempt {
  Replayed answer = Replayed::yes;
  std::string reason;
  bool on_engine = false;

  bool ok() const { return answer == Replayed::yes; }
};

// The check may fill in its attempt. If it throws, the error becomes the answer.
using Check = std::function<void(Attempt&)>;

// Lets only a device error or a stop through, which say nothing of the file.
Attempt attempt(const Check& check);

// The attempts of all threads, by a key that covers everything on which a check depends.
class Attempts {
 public:
  // A check is made again only if it was over its limits, and now has more room.
  Attempt once(const std::string& key, const Allowance& allowance, const Check& check);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Attempt> last;
    Allowance allowance;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, Slot> slots_;
};

}  // namespace ketseal::verifier
