#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

#include "api/devices.h"
#include "certs/run_statement.h"
#include "oplog/job.h"
#include "oplog/oplog.h"

// Values as they pass between ranks. All of a job's ranks run one program, so a plain value goes as its
// bytes.
namespace ketseal::mpi {

template <class Value, class... Types>
constexpr bool kIsAny = (std::is_same_v<std::remove_const_t<Value>, Types> || ...);

// The fields of the records that hold lists. A record that gains a field stops compiling here.
template <class Record>
auto fields_of(Record& record) {
  if constexpr (kIsAny<Record, If, Observable>) {
    auto& [a] = record;
    return std::tie(a);
  } else if constexpr (kIsAny<Record, Oplog, Set, Register, PauliTerm, ProbedImplementation, ProbeResult>) {
    auto& [a, b] = record;
    return std::tie(a, b);
  } else if constexpr (kIsAny<Record, Gate>) {
    auto& [a, b, c, d] = record;
    return std::tie(a, b, c, d);
  } else if constexpr (kIsAny<Record, DeviceOptions>) {
    auto& [a, b, c, d, e] = record;
    return std::tie(a, b, c, d, e);
  } else if constexpr (kIsAny<Record, Header, Request>) {
    auto& [a, b, c, d, e, f] = record;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (kIsAny<Record, Implementation>) {
    auto& [a, b, c, d, e, f, g] = record;
    return std::tie(a, b, c, d, e, f, g);
  } else {
    return std::apply([](auto&... fields) { return std::tie(fields...); }, record);
  }
}

template <class Value>
constexpr bool kIsPlain = std::is_trivially_copyable_v<Value>;
template <class Value>
concept List = requires(Value list) {
  list.resize(0);
};

template <class Value>
void put(std::string& message, const Value& value) {
  if constexpr (kIsPlain<Value>) {
    message.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (List<Value>) {
    put(message, value.size());
    if constexpr (kIsPlain<typename Value::value_type>) {
      message.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else {
      for (const auto& item : value) put(message, item);
    }
  } else if constexpr (kIsAny<Value, Op>) {
    put(message, value.index());
    std::visit([&](const auto& held) { put(message, held); }, value);
  } else {
    std::apply([&](const auto&... fields) { (put(message, fields), ...); }, fields_of(value));
  }
}

template <class... Values>
std::string pack(const Values&... values) {
  std::string message;
  (put(message, values), ...);
  return message;
}

template <size_t kIndex = 0>
Op blank_op(size_t index) {
  if constexpr (kIndex + 1 < std::variant_size_v<Op>) {
    if (index > kIndex) return blank_op<kIndex + 1>(index);
  }
  return Op(std::in_place_index<kIndex>);
}

// Takes a value off the front of the message.
template <class Value>
Value take(std::string_view& message) {
  Value value{};
  const auto take_bytes = [&](void* to, size_t count) {
    message.remove_prefix(message.copy(static_cast<char*>(to), count));
  };
  const auto fill = [&]<class Part>(Part& part) { part = take<Part>(message); };
  if constexpr (kIsPlain<Value>) {
    take_bytes(&value, sizeof value);
  } else if constexpr (List<Value>) {
    value.resize(take<size_t>(message));
    if constexpr (kIsPlain<typename Value::value_type>) {
      take_bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      for (auto& item : value) fill(item);
    }
  } else if constexpr (kIsAny<Value, Op>) {
    value = blank_op(take<size_t>(message));
    std::visit(fill, value);
  } else {
    std::apply([&](auto&... fields) { (fill(fields), ...); }, fields_of(value));
  }
  return value;
}

}  // namespace ketseal::mpi
