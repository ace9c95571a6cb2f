#include "verifier/attempts.h"

#include <new>

#include "support/error.h"

namespace ketseal::verifier {

Attempt attempt(const Check& check) {
  Attempt result;
  try {
    check(result);
  } catch (const Error& error) {
    switch (error.kind) {
      case ErrorKind::device:
      case ErrorKind::stopped: throw;
      case ErrorKind::check: result.answer = Replayed::differs; break;
      case ErrorKind::limit:
      case ErrorKind::memory: result.answer = Replayed::over_limits; break;
      default: result.answer = Replayed::unreadable;
    }
    result.reason = error.what();
  } catch (const std::bad_alloc&) {
    result = {Replayed::over_limits, "out of memory"};
  }
  return result;
}

Attempt Attempts::once(const std::string& key, const Allowance& allowance, const Check& check) {
  std::unique_lock all(mutex_);
  Slot& slot = slots_[key];
  all.unlock();

  const std::lock_guard lock(slot.mutex);
  const bool more_room = allowance.work > slot.allowance.work || allowance.memory > slot.allowance.memory;
  if (slot.last && (slot.last->answer != Replayed::over_limits || !more_room)) return *slot.last;
  slot.allowance = allowance;
  return slot.last.emplace(attempt(check));
}

}  // namespace ketseal::verifier
