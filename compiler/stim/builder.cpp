#include "compiler/stim/builder.h"

#include <fmt/core.h>

#include <algorithm>

namespace ketseal::stim {

void append_pauli(Targets& targets, uint32_t qubit, Pauli pauli) {
  if (pauli == Pauli::x || pauli == Pauli::y) targets.push_back(frames::pauli_x(qubit));
  if (pauli == Pauli::z || pauli == Pauli::y) targets.push_back(frames::pauli_z(qubit));
}

uint32_t Builder::qubit(const Target& target) {
  const auto [entry, added] = qubits_.try_emplace(target.value, log_.qubits);
  if (added && ++log_.qubits > frames::kMaxQubits) throw past_limit(frames::kMaxQubits, "qubits in use");
  return entry->second;
}

uint32_t Builder::lookback(const Target& target) const {
  if (target.value <= records_) return target.value;
  throw parser_.error(target.offset,
                      fmt::format("found rec[-{}], but only {} measurement{} before it", target.value,
                                  records_, records_ == 1 ? " comes" : "s come"));
}

uint64_t Builder::channel(frames::Channel channel) {
  const auto [entry, added] = channels_.try_emplace(channel, log_.channels.size());
  if (added) log_.channels.push_back(std::move(channel));
  if (log_.channels.size() > frames::kMaxChannels)
    throw past_limit(frames::kMaxChannels, "different channels");
  return entry->second;
}

uint64_t Builder::observable(double index) {
  if (index >= frames::kMaxObservables) throw past_limit(frames::kMaxObservables, "observables");
  const auto number = static_cast<uint32_t>(index);
  log_.observables = std::max(log_.observables, number + 1);
  return number;
}

void Builder::extend(frames::Kind kind, std::span<const uint32_t> targets, uint64_t number) {
  static_assert(frames::kMaxOpTargets % 2 == 0, "a full op parts no pair");
  while (!targets.empty()) {
    const frames::Op* last = log_.ops.empty() ? nullptr : &log_.ops.back();
    const bool joins = last != nullptr && last->kind == kind && last->number == number &&
                       last->targets.size() < frames::kMaxOpTargets;
    if (!joins) add(kind, {}, number);
    Targets& held = log_.ops.back().targets;
    const auto some = targets.first(std::min(targets.size(), frames::kMaxOpTargets - held.size()));
    count(kind, some.size(), 0);
    held.insert(held.end(), some.begin(), some.end());
    targets = targets.subspan(some.size());
  }
}

void Builder::add(frames::Kind kind, std::span<const uint32_t> targets, uint64_t number) {
  ++size_;
  count(kind, targets.size(), number);
  log_.ops.push_back({kind, {targets.begin(), targets.end()}, number});
  offsets_.push_back(offset_);
}

void Builder::apply(std::string_view recipe, std::span<const uint32_t> sites, size_t width) {
  while (!recipe.empty() && !sites.empty()) {
    const std::string_view step = take_word(recipe);
    if (step == "CX" || step == "CZ") {
      extend(step == "CX" ? frames::Kind::cx : frames::Kind::cz, sites);
      continue;
    }
    step_.clear();
    if (step == "XC") {
      for (size_t k = 0; k < sites.size(); ++k) step_.push_back(sites[k ^ 1]);
      extend(frames::Kind::cx, step_);
      continue;
    }
    const Pauli pauli = pauli_named(step[0]);
    for (size_t k = step[1] == '1' ? 1 : 0; k < sites.size(); k += width) {
      if (pauli == Pauli::i) step_.push_back(sites[k]);
      append_pauli(step_, sites[k], pauli);
    }
    extend(step[0] == 'H' ? frames::Kind::h : step[0] == 'S' ? frames::Kind::s : frames::Kind::pauli, step_);
  }
}

void Builder::open_block(uint64_t repeats) {
  if (blocks_.size() == frames::kMaxDepth) throw past_limit(frames::kMaxDepth, "nested blocks");
  blocks_.push_back({log_.ops.size(), records_});
  add(frames::Kind::repeat, {}, repeats);
}

void Builder::close_block() {
  if (blocks_.empty()) throw parser_.error(offset_, "found '}', but no REPEAT block is open");
  const Block block = blocks_.back();
  blocks_.pop_back();
  if (block.op + 1 == log_.ops.size()) {
    log_.ops.pop_back();
    offsets_.pop_back();
    return;
  }
  const uint64_t trips = std::min<uint64_t>(log_.ops[block.op].number, frames::kMaxLookback);
  records_ = std::min<uint64_t>(block.records_before + trips * (records_ - block.records_before),
                                frames::kMaxLookback);
  // A block that is too long is reported where it starts.
  offset_ = offsets_[block.op];
  add(frames::Kind::end, {});
}

frames::Oplog Builder::finish() {
  if (!blocks_.empty()) {
    throw parser_.error(offsets_[blocks_.back().op], "found no '}' to end this REPEAT block");
  }
  try {
    frames::validate(log_);
  } catch (const Error& error) {
    if (!error.op) throw;
    const std::string_view message = error.what();
    throw parser_.error(offsets_.at(*error.op), std::string(message.substr(message.find(": ") + 2)),
                        error.kind);
  }
  return std::move(log_);
}

void Builder::count(frames::Kind kind, size_t targets, uint64_t number) {
  size_ += targets;
  if (size_ > frames::kMaxLogSize) throw past_limit(frames::kMaxLogSize, "ops and targets");
  const uint64_t added = kind == frames::Kind::measure ? targets : kind == frames::Kind::pad ? number : 0;
  records_ = std::min<uint64_t>(records_ + added, frames::kMaxLookback);
}

Error Builder::past_limit(uint64_t limit, std::string_view what) const {
  return parser_.error(offset_, fmt::format("the circuit passes the limit of {} {}", limit, what),
                       ErrorKind::limit);
}

}  // namespace ketseal::stim
