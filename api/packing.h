#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

// The bytes of a checkpoint's record. A type that is not plain has a fields_of() in its namespace, which ties
// its fields in the file's order, for writing and for reading alike.
namespace ketseal {

static_assert(std::endian::native == std::endian::little);

template <class Value>
constexpr bool kPlain = std::is_trivially_copyable_v<Value>;

// Passes a value through an archive: a number as its bytes, a list after its length, a record field by field.
template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
  if constexpr (kPlain<Value>) {
    archive.bytes(&value, sizeof value);
  } else if constexpr (requires { value.resize(0); }) {
    uint64_t length = value.size();
    transfer(archive, length);
    if constexpr (kPlain<typename Value::value_type>) {
      value.resize(archive.room_for(length, sizeof value[0]));
      archive.bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      value.resize(archive.room_for(length, sizeof(uint64_t)));
      for (auto& item : value) transfer(archive, item);
    }
  } else {
    std::apply([&](auto&... fields) { (transfer(archive, fields), ...); }, fields_of(value));
  }
}

struct Packer {
  std::string text;

  static uint64_t room_for(uint64_t items, size_t /*item_bytes*/) { return items; }
  void bytes(const void* from, size_t count) { text.append(static_cast<const char*>(from), count); }
};

struct Unpacker {
  std::string_view rest;
  bool whole = true;

  uint64_t room_for(uint64_t items, size_t item_bytes) {
    whole = whole && items <= rest.size() / item_bytes;
    return whole ? items : 0;
  }
  void bytes(void* to, size_t count) {
    rest.remove_prefix(rest.copy(static_cast<char*>(to), room_for(count, 1)));
  }
};

}  // namespace ketseal
