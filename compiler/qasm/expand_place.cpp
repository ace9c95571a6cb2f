#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/qasm/expander.h"
#include "compiler/qasm/limits.h"
#include "oplog/limits.h"

namespace ketseal::qasm {
namespace {

using Kind = Expr::Kind;

constexpr uint64_t kStepsPerFloat = 16;  // Each store of one takes memory for good.

// Negative indices count from the end.
uint32_t position_in(int64_t index, uint32_t size) {
  if (index >= size || index < -int64_t{size}) {
    throw Error(ErrorKind::input, fmt::format("the index {} is out of range for a size of {}", index, size));
  }
  return static_cast<uint32_t>(index < 0 ? index + size : index);
}

Place whole_of(Place place) {
  place.measured_index.clear();
  return place;
}

uint64_t steps_for(const Value& value) {
  uint64_t tokens = 0;
  for (size_t k = 0; k < value.words(); ++k) tokens += value.word(k).code.size();
  return value.high.size() + tokens;
}

}  // namespace

// Any other expression is given a constant temporary, so that it too can be indexed.
Place Expander::locate(const Expr& expr) {
  const Nesting nesting(depth_);
  enter(expr.at);
  if (expr.kind == Kind::name) {
    if (const auto* place = std::get_if<Place>(scopes_.find(expr.name))) {
      spend(place->scattered.size() / 64);
      return *place;
    }
  }
  if (expr.kind == Kind::physical_qubit) return physical_qubit(expr.integer);
  if (expr.kind == Kind::set ||
      (expr.kind == Kind::chain && expr.operands.back().joined_by == Symbol::concatenate)) {
    return concatenation(expr);
  }
  if (expr.kind == Kind::index) {
    Place place = locate(expr.operands[0]);
    for (const Expr& index : std::span(expr.operands).subspan(1)) narrow(place, index);
    return place;
  }
  Place place = temporary(value_of(expr));
  place.is_constant = true;
  return place;
}

Place Expander::locate_qubits(const Expr& expr) {
  Place place = locate(expr);
  here_ = expr.at;
  if (place.type.base != Base::qubit) fail(fmt::format("found {}, expected qubits", describe(place.type)));
  return place;
}

Place Expander::locate_target(const Expr& expr) {
  Place place = locate(expr);
  here_ = expr.at;
  if (place.type.base == Base::qubit) fail("found qubits, expected a classical variable to hold the value");
  if (place.is_constant) fail("a constant cannot be changed");
  return place;
}

Place Expander::physical_qubit(uint64_t number) {
  if (qubits_ != 0 && !has_physical_qubits_) {
    fail("a program that declares qubits cannot also use physical qubits such as $0");
  }
  if (number >= limits::kSourceQubits) {
    fail(fmt::format("the qubit's number is past the limit of {} qubits", limits::kSourceQubits),
         ErrorKind::limit);
  }
  has_physical_qubits_ = true;
  qubits_ = std::max(qubits_, static_cast<uint32_t>(number) + 1);
  return {{Base::qubit, 1}, static_cast<uint32_t>(number)};
}

// `a ++ b`, or `{a, b}` as Qiskit writes an alias.
Place Expander::concatenation(const Expr& expr) {
  Place result{{Base::bit, 0, true}};
  for (const Expr& operand : expr.operands) {
    const bool is_first = &operand == expr.operands.data();
    const Place part = locate(operand);
    const bool is_joined = is_first || expr.kind == Kind::set || operand.joined_by == Symbol::concatenate;
    if (is_first && part.type.base == Base::qubit) result.type.base = Base::qubit;
    if (!is_joined || part.type.base != result.type.base || !part.shape.empty() ||
        !part.measured_index.empty()) {
      fail(fmt::format("found {}, expected a register of {}s to join", describe(part.type),
                       describe({result.type.base})));
    }
    if (part.type.width > limits::kBits - result.type.width) {
      fail(fmt::format("the joined register is longer than the limit of {}", limits::kBits),
           ErrorKind::limit);
    }
    spend(part.type.width);
    for (uint32_t k = 0; k < part.type.width; ++k) result.scattered.push_back(part.at(k));
    result.type.width += part.type.width;
    result.is_constant = result.is_constant || part.is_constant;
  }
  return result;
}

// Of a set or a range. A range includes both its ends.
std::vector<uint32_t> Expander::positions(const Expr& index, uint32_t size) {
  const auto position = [&](const Expr& expr) {
    return position_in(known_integer(expr, "an index of a slice"), size);
  };
  std::vector<uint32_t> result;
  if (index.kind == Kind::set) {
    for (const Expr& member : index.operands) result.push_back(position(member));
    return result;
  }
  const Expr &start = index.operands[0], &stride = index.operands[1], &stop = index.operands[2];
  const int64_t step = stride.kind == Kind::absent ? 1 : known_integer(stride, "a step");
  if (step == 0) fail("the step of a range cannot be 0");
  const int64_t end = int64_t{size} - 1, clamped = std::clamp<int64_t>(step, -end - 2, end + 2);
  const int64_t first = start.kind != Kind::absent ? position(start) : step > 0 ? 0 : end;
  const int64_t last = stop.kind != Kind::absent ? position(stop) : step > 0 ? end : 0;
  for (int64_t k = first; step > 0 ? k <= last : k >= last; k += clamped)
    result.push_back(static_cast<uint32_t>(k));
  spend(result.size());
  return result;
}

void Expander::narrow(Place& place, const Expr& index) {
  const bool picks_several = index.kind == Kind::range || index.kind == Kind::set;
  here_ = index.at;
  if (!place.shape.empty()) {
    if (picks_several) fail("a slice of an array is not supported");
    place = place.element(position_in(known_integer(index, "an index of an array"), place.shape[0]));
    return;
  }
  const Base base = place.type.base;
  const bool is_single = place.type.width == 1 && !place.type.is_sized;
  if (is_single || base == Base::real || base == Base::duration || !place.measured_index.empty()) {
    fail(fmt::format("a single {} cannot be indexed",
                     place.measured_index.empty() ? describe(place.type) : "bit"));
  }
  const Base part = base == Base::qubit ? Base::qubit : Base::bit;
  if (picks_several) {
    std::vector<uint32_t> picked = positions(index, place.type.width);
    for (uint32_t& position : picked) position = place.at(position);
    place.type = {part, static_cast<uint32_t>(picked.size()), true};
    place.scattered = std::move(picked);
    return;
  }
  int64_t number = 0;
  if (base == Base::qubit) {
    number = known_integer(index, "a qubit's index");
  } else {
    const Value value = value_under(Division::truncating, index);
    if (!value.is_known()) {
      if (place.type.width > 64) fail("a measured index into more than 64 bits is not supported");
      // Dividing by the test makes an index out of range a fault.
      place.measured_index =
          apply(Operator::divu, value.low, apply(Operator::ltu, value.low, {place.type.width})).code;
      return;
    }
    number = integer_of(value, "an index");
  }
  place.first = place.at(position_in(number, place.type.width));
  place.scattered.clear();
  place.type = {part, 1};
}

Place Expander::new_variable(const Type& type, std::vector<uint32_t> shape) {
  uint64_t bits = type.width;
  for (const uint32_t size : shape) bits = std::min<uint64_t>(bits * size, kMaxVariableBits + 1);
  spend(bits / 64);
  return {.type = type, .first = tracker_.allocate(bits), .shape = std::move(shape)};
}

// It lasts to the end of the statement.
Place Expander::temporary(Value value) {
  Place place = new_variable(value.type);
  store(place, std::move(value));
  return place;
}

Value Expander::load(const Place& place) {
  if (!place.shape.empty()) fail("found an array, expected one value");
  if (place.type.base == Base::qubit) fail("found qubits, expected a classical value");
  if (place.type.base == Base::duration) fail("a duration cannot be used as a value: time is not simulated");
  Value value{place.type};
  for (uint32_t index = 0; index < place.type.width;) {
    BitRange run = place.run_at(index);
    run.count = std::min(run.count, 64 - index % 64);
    Word shifted = apply(Operator::shl, tracker_.read(run), {index % 64});
    if (index % 64 != 0) shifted = apply(Operator::bit_or, value.word(index / 64), shifted);
    value.set_word(index / 64, std::move(shifted));
    index += run.count;
  }
  spend(steps_for(value) + place.scattered.size());
  if (!place.measured_index.empty()) {
    Word shifted = apply(Operator::shru, std::move(value.low), {0, place.measured_index});
    return {{Base::bit, 1}, apply(Operator::bit_and, std::move(shifted), {1})};
  }
  if (place.type.base == Base::real) {
    if (!value.is_known()) refuse_measured("an angle or a float");
    return real_value(floats_[static_cast<size_t>(value.low.constant)]);
  }
  if (place.type.base != Base::integer || place.type.width == 64) return value;
  value.type.base = Base::bit;
  return convert(std::move(value), place.type);
}

void Expander::store(const Place& place, Value value) {
  const Type type = place.measured_index.empty() ? place.type : Type{Base::bit, 1};
  if (type.base == Base::bit && value.type.base == Base::bit && value.type.width != type.width) {
    fail(fmt::format("found {}, expected {}", describe(value.type), describe(type)));
  }
  value = convert(std::move(value), type);
  if (!place.measured_index.empty()) {
    const Place whole = whole_of(place);
    const Word flips = apply(Operator::bit_xor, load(place).low, value.low);
    Word bits =
        apply(Operator::bit_xor, load(whole).low, apply(Operator::shl, flips, {0, place.measured_index}));
    store(whole, {whole.type, std::move(bits)});
    return;
  }
  if (type.base == Base::real) {
    spend(kStepsPerFloat);
    floats_.push_back(value.real);
    value.low = {static_cast<int64_t>(floats_.size() - 1)};
  }
  spend(steps_for(value) + place.scattered.size());
  if (type.width == 0) return;
  if (const BitRange all = place.run_at(0); all.count == type.width) {
    tracker_.write(all, std::move(value.low));
    return;
  }
  // A later piece of the value may read bits that an earlier one overwrites, so all go through a copy.
  if (!value.is_known()) {
    const Place copy = new_variable({Base::bit, type.width, true});
    for (uint32_t first = 0; first < type.width; first += 64)
      tracker_.write(copy.run_at(first), value.word(first / 64));
    value = load(copy);
  }
  for (uint32_t index = 0; index < type.width;) {
    const BitRange run = place.run_at(index);
    tracker_.write(run, extract(value, index, run.count));
    index += run.count;
  }
}

void Expander::assign(const Place& place, const Expr& expr) {
  if (place.type.base == Base::duration) return;
  if (!place.shape.empty()) {
    assign_array(place, expr);
  } else if (expr.kind == Kind::measure && place.type.base == Base::bit && place.measured_index.empty()) {
    measure(locate_qubits(expr.operands[0]), place);
  } else {
    Value value = value_of(expr);
    here_ = expr.at;
    store(place, std::move(value));
  }
}

void Expander::assign_array(const Place& place, const Expr& expr) {
  here_ = expr.at;
  if (expr.kind == Kind::set) {
    if (expr.operands.size() != place.shape[0]) {
      fail(fmt::format("found {} elements, expected {}", expr.operands.size(), place.shape[0]));
    }
    for (uint32_t k = 0; k < place.shape[0]; ++k) assign(place.element(k), expr.operands[k]);
    return;
  }
  Place from = locate(expr), to = place;
  if (from.shape != to.shape) fail("expected an array of the same shape");
  uint32_t elements = 1;
  for (const uint32_t size : to.shape) elements *= to.type.width == 0 ? 0 : size;
  spend(elements);
  from.shape = to.shape = {elements};
  for (uint32_t k = 0; k < elements; ++k) store(to.element(k), load(from.element(k)));
}

void Expander::measure(const Place& qubits, const Place& bits) {
  if (modifier_depth_ != 0) fail("a gate that holds a measurement cannot take a modifier");
  if (qubits.type.width != bits.type.width) {
    fail(fmt::format("cannot measure {} into {}: the sizes differ", describe(qubits.type),
                     describe(bits.type)));
  }
  for (uint32_t k = 0; k < bits.type.width; ++k) tracker_.measure(qubits.at(k), bits.at(k));
}

}  // namespace ketseal::qasm
