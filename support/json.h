#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

// The one strict reading of JSON, for op-logs and certificates. Every fault is an error with its position.
namespace ketseal {

constexpr uint32_t kJsonDepth = 32;
constexpr uint32_t kJsonValues = 1U << 23;  // In one document.

class JsonDocument;

// A view of one value. Each accessor throws an input error unless the value is of its kind.
class JsonValue {
 public:
  class Items;

  bool is_null() const;
  bool is_string() const;
  bool is_array() const;

  bool boolean() const;
  double number() const;
  int64_t integer(int64_t lowest, int64_t highest) const;
  uint32_t uint32() const { return static_cast<uint32_t>(integer(0, UINT32_MAX)); }
  std::string_view string() const;
  // A string that holds an integer in its shortest decimal form.
  int64_t int64_string() const;
  uint64_t uint64_string() const;

  // An array's values, and an object's. The latter have a key().
  Items items() const;
  Items members() const;
  std::string_view key() const;

  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue operator[](std::string_view key) const;
  // Refuses an object that has any other key.
  void allow_only(std::initializer_list<std::string_view> keys) const;

  Position position() const;
  // Throws "expected <what>, found <this value>".
  [[noreturn]] void expected(std::string_view what) const;

 private:
  friend class JsonDocument;
  JsonValue(const JsonDocument& document, uint32_t node) : document_(&document), node_(node) {}

  const JsonDocument* document_;
  uint32_t node_;
};

class JsonValue::Items {
 public:
  struct Iterator {
    JsonValue value;
    JsonValue operator*() const { return value; }
    Iterator& operator++();
    bool operator==(const Iterator& other) const { return value.node_ == other.value.node_; }
  };

  explicit Items(JsonValue parent) : parent_(parent) {}
  size_t size() const;
  Iterator begin() const;
  Iterator end() const;

 private:
  JsonValue parent_;
};

// An array's items, each through `read`. An absent array is empty.
template <class Read>
auto read_list(const std::optional<JsonValue>& array, Read read) {
  std::vector<decltype(read(*array))> list;
  if (!array) return list;
  list.reserve(array->items().size());
  for (const JsonValue item : array->items()) list.push_back(read(item));
  return list;
}

// Holds one parsed text at a time, and keeps its memory for the next.
class JsonDocument {
 public:
  explicit JsonDocument(std::string file) : file_(std::move(file)) {}

  // Refuses repeated keys. The text starts at line `line` of the file, and must outlive the values, which
  // last until the next call.
  JsonValue parse(std::string_view text, uint64_t line = 1);

 private:
  friend class JsonValue;
  class Builder;
  enum class Kind : uint8_t { null, boolean, integer, real, string, array, object };
  struct Text {
    uint32_t start = 0;  // In `strings_`.
    uint32_t size = 0;
  };
  // Values lie in the order of the text, so that a value's contents follow it.
  struct Node {
    Kind kind = Kind::null;
    uint32_t offset = 0;  // In the text; only punctuation and space lie between here and the value.
    uint32_t next = 0;    // The node after this value's contents.
    uint32_t size = 0;    // Of an array or an object.
    Text key;
    Text string;
    int64_t integer = 0;  // Also a boolean, or the bits of a real.
  };

  std::string_view text_of(Text text) const { return {strings_.data() + text.start, text.size}; }
  Position position_of(size_t offset) const;

  std::string file_;
  std::string_view text_;
  uint64_t line_ = 1;
  std::vector<Node> nodes_;
  std::string strings_;
};

// A JSON string. Only " and \ and control characters are escaped; bytes that are not UTF-8 become U+FFFD.
std::string json_quote(std::string_view text);
// The same for a message: long text is cut short, and no control character reaches the terminal.
std::string quote_briefly(std::string_view text);

}  // namespace ketseal
