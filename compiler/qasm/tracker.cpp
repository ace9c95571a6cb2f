#include "compiler/qasm/tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>

#include "compiler/qasm/limits.h"
#include "oplog/limits.h"
#include "support/bits.h"
#include "support/error.h"

namespace ketseal::qasm {

void Tracker::Bank::grow(uint32_t bits) {
  const size_t words = bits / 64 + 1;
  if (words <= value.size()) return;
  for (std::vector<uint64_t>* plane : {&value, &unknown, &stale}) plane->resize(words);
}

uint32_t Tracker::add_register(uint32_t bits) {
  if (bits > limits::kBits - register_bits_) {
    throw Error(ErrorKind::limit,
                fmt::format("the registers have more than the limit of {} bits", limits::kBits));
  }
  register_bits_ += bits;
  banks_[0].grow(register_bits_);
  return register_bits_ - bits;
}

uint32_t Tracker::allocate(uint64_t bits) {
  if (bits > kMaxVariableBits - (top_ - kFirstScratchBit)) {
    throw Error(ErrorKind::limit,
                fmt::format("the variables have more than the limit of {} bits", kMaxVariableBits));
  }
  const uint32_t first = top_;
  top_ += static_cast<uint32_t>(bits);
  banks_[1].grow(top_ - kFirstScratchBit);
  // They are stale because an earlier variable, or an earlier trip of a loop, may have used them.
  for (uint32_t next = first; next < top_; next += 64)
    put({next, std::min(64U, top_ - next)}, {.stale = UINT64_MAX});
  return first;
}

Tracker::Knowledge Tracker::get(BitRange range) const {
  const Bank& bank = banks_[range.first / kFirstScratchBit];
  range.first %= kFirstScratchBit;
  return {read_bits(bank.value, range), read_bits(bank.unknown, range), read_bits(bank.stale, range)};
}

void Tracker::put(BitRange range, const Knowledge& knowledge) {
  Bank& bank = banks_[range.first / kFirstScratchBit];
  range.first %= kFirstScratchBit;
  write_bits(bank.value, range, knowledge.value);
  write_bits(bank.unknown, range, knowledge.unknown);
  write_bits(bank.stale, range, knowledge.stale);
}

Word Tracker::read(BitRange range) const {
  const Knowledge now = get(range);
  Word known{static_cast<int64_t>(now.value)};
  if (now.unknown == 0) return known;
  Word held{0, {range}};
  if (now.stale == 0) return held;
  return apply(Operator::bit_or,
               apply(Operator::bit_and, std::move(held), {static_cast<int64_t>(now.unknown)}), known);
}

// Says whether the bits outlive the innermost block, which then remembers how they were.
bool Tracker::note_change(BitRange range) {
  if (blocks_.empty() || range.first >= blocks_.back().first_local) return false;
  blocks_.back().changes.push_back({range, get(range)});
  return true;
}

void Tracker::write(BitRange range, Word word) {
  if (!word.is_known()) {
    note_change(range);
    output_.add(Set{range, std::move(word.code)});
    put(range, {.unknown = UINT64_MAX});
    return;
  }
  const uint64_t value = static_cast<uint64_t>(word.constant) & low_bits(range.count);
  const Knowledge before = get(range);
  const uint64_t differs = before.unknown | (before.value ^ value);
  if (differs == 0) return;
  const bool emits = note_change(range);
  if (emits) output_.add(Set{range, code_of(std::move(word))});
  put(range, {.value = value, .stale = emits ? 0 : before.stale | differs});
}

void Tracker::measure(Qubit qubit, uint32_t bit) {
  note_change({bit});
  output_.add(Measure{qubit, bit});
  put({bit}, {.unknown = 1});
}

void Tracker::store_stale(BitRange range, std::vector<Instruction>& stores) const {
  const Knowledge now = get(range);
  // One store for each run of known bits that holds a stale one.
  for (uint64_t stale = now.stale; stale != 0;) {
    const unsigned first = lowest_bit(stale);
    const uint64_t in_run =
        stale & (now.unknown >> first == 0 ? UINT64_MAX : low_bits(first + lowest_bit(now.unknown >> first)));
    const auto count = static_cast<uint32_t>(std::bit_width(in_run)) - first;
    const auto value = static_cast<int64_t>((now.value >> first) & low_bits(count));
    stores.emplace_back(Set{{range.first + first, count}, {value}});
    stale ^= in_run;
  }
}

void Tracker::flush_registers() {
  std::vector<Instruction> stores;
  for (uint32_t first = 0; first < register_bits_; first += 64) {
    store_stale({first, std::min(64U, register_bits_ - first)}, stores);
  }
  output_.insert(output_.position(), std::move(stores));
}

void Tracker::open_block(Instruction opener) {
  blocks_.push_back({output_.position(), top_});
  output_.add(std::move(opener));
}

// Goes back to what was known when the innermost block opened.
void Tracker::undo_changes(std::vector<BitRange>& changed) {
  std::vector<Change>& changes = blocks_.back().changes;
  for (; !changes.empty(); changes.pop_back()) {
    put(changes.back().range, changes.back().before);
    changed.push_back(changes.back().range);
  }
  std::ranges::sort(changed, {}, [](BitRange range) { return std::pair(range.first, range.count); });
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  jumping_to_.reset();
}

// For bits that a block, which starts at `start`, may or may not change.
void Tracker::forget(const std::vector<BitRange>& changed, uint64_t start) {
  std::vector<Instruction> stores;
  for (const BitRange range : changed) {
    // Bits that outlive the block around it too are stored in front of that one.
    if (!note_change(range)) store_stale(range, stores);
    put(range, {.unknown = UINT64_MAX});
  }
  output_.insert(start, std::move(stores));
}

void Tracker::close_block(std::vector<BitRange> changed) {
  undo_changes(changed);
  const uint64_t start = blocks_.back().start;
  blocks_.pop_back();
  output_.add(End{});
  forget(changed, start);
}

void Tracker::branch(const Word& test, const Body& then, const Body& otherwise) {
  if (test.is_known()) {
    const Body& taken = test.constant != 0 ? then : otherwise;
    if (taken) taken();
    return;
  }
  open_block(If{test.code});
  then();
  std::vector<BitRange> changed;
  if (otherwise) {
    undo_changes(changed);
    output_.add(Else{});
    otherwise();
  }
  close_block(std::move(changed));
}

void Tracker::repeat(uint32_t limit, const std::function<void(Label exit)>& body) {
  const uint32_t loop = output_.new_loop(limit);
  for (;;) {
    const Label exit = open_label();
    labels_.back().loop = loop;
    labels_.back().repeats = true;
    open_block(Loop{loop});
    body(exit);
    labels_.pop_back();
    std::vector<BitRange> changed;
    undo_changes(changed);
    const auto is_unknown = [&](BitRange range) { return get(range).unknown == low_bits(range.count); };
    if (std::ranges::all_of(changed, is_unknown)) {
      close_block(std::move(changed));
      return;
    }
    output_.truncate(blocks_.back().start);
    blocks_.pop_back();
    forget(changed, output_.position());
  }
}

Tracker::Label Tracker::open_label() {
  labels_.push_back({blocks_.size(), top_});
  return labels_.size() - 1;
}

void Tracker::close_label() {
  const std::optional<uint32_t> loop = labels_.back().loop;
  labels_.pop_back();
  if (jumping_to_ == labels_.size()) jumping_to_.reset();
  if (!loop) return;
  output_.add(Break{*loop});
  close_block();
}

void Tracker::emit_break(Label label) {
  LabelState& state = labels_[label];
  if (!state.loop) {
    // The new loop opens just outside the outermost block that the jump leaves.
    state.loop = output_.new_loop(1);
    const uint64_t start = state.depth < blocks_.size() ? blocks_[state.depth].start : output_.position();
    output_.insert(start, {Loop{*state.loop}});
    for (OpenBlock& inner : std::span(blocks_).subspan(state.depth)) ++inner.start;
    for (LabelState& inner : std::span(labels_).subspan(label + 1)) ++inner.depth;
    blocks_.insert(blocks_.begin() + static_cast<ptrdiff_t>(state.depth), {start, state.first_local});
  }
  output_.add(Break{*state.loop});
  for (LabelState& left : std::span(labels_).subspan(label)) left.may_have_left = true;
}

void Tracker::jump(Label label) {
  const LabelState& state = labels_[label];
  const bool leaves_a_block = blocks_.size() > state.depth + (state.loop ? 1 : 0);
  if (leaves_a_block || state.repeats) emit_break(label);
  jumping_to_ = label;
}

void Tracker::emit_jump() {
  if (jumping_to_) emit_break(*jumping_to_);
  jumping_to_.reset();
}

}  // namespace ketseal::qasm
