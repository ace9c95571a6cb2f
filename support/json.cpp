#include "support/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/files.h"

namespace ketseal {
namespace {

// Walks over text and leaves its place in `*place`, since the parser tells its listener no positions.
struct TrackedIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** place;

  reference operator*() const { return **place; }
  TrackedIterator& operator++() {
    ++*place;
    return *this;
  }
  bool operator==(const TrackedIterator& other) const { return *place == *other.place; }
};

// From "[json.exception...] parse error at ...: syntax error while parsing value - REASON; last read: '...'",
// in which the text last read may be long and may hold anything.
std::string reason_in(std::string message) {
  if (message.find("number overflow") < message.find('\'')) return "a number is too large";
  if (const size_t read = message.find("; last read: "); read != std::string::npos) message.erase(read);
  if (const size_t dash = message.find(" - "); dash != std::string::npos) message.erase(0, dash + 3);
  return message;
}

template <class Integer>
std::optional<Integer> shortest_decimal(std::string_view text) {
  Integer value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (text.starts_with("-0") || (text.starts_with('0') && text.size() > 1)) return std::nullopt;
  return value;
}

}  // namespace

// Listens to nlohmann's parser, which fixes the names of the public functions.
class JsonDocument::Builder {
 public:
  explicit Builder(JsonDocument& document) : document_(document), place_(document.text_.data()) {}

  void build() {
    const char* end = place_ + document_.text_.size();
    nlohmann::json::sax_parse(TrackedIterator{&place_}, TrackedIterator{&end}, this);
  }

  bool null() { return add({.kind = Kind::null}); }
  bool boolean(bool value) { return add({.kind = Kind::boolean, .integer = value ? 1 : 0}); }
  bool number_integer(int64_t value) { return add({.kind = Kind::integer, .integer = value}); }
  bool number_unsigned(uint64_t value) {
    return value <= INT64_MAX ? number_integer(static_cast<int64_t>(value))
                              : number_float(static_cast<double>(value), {});
  }
  bool number_float(double value, std::string_view /*text*/) {
    return add({.kind = Kind::real, .integer = std::bit_cast<int64_t>(value)});
  }
  bool string(const std::string& text) { return add({.kind = Kind::string, .string = keep(text)}); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_array(size_t /*size*/) { return open(Kind::array); }
  bool start_object(size_t /*size*/) { return open(Kind::object); }
  bool end_array() { return close(); }
  bool end_object() {
    const JsonValue object(document_, open_.back());
    close();
    refuse_repeated_keys(object);
    return true;
  }
  bool key(const std::string& text) {
    key_ = keep(text);
    token_end_ = offset();
    return true;
  }
  bool parse_error(size_t bytes_read, const std::string& /*token*/, const std::exception& error) {
    throw Error(ErrorKind::input, document_.position_of(std::min(bytes_read - 1, document_.text_.size())),
                "not valid JSON: " + reason_in(error.what()));
  }

 private:
  uint32_t offset() const { return static_cast<uint32_t>(place_ - document_.text_.data()); }

  Text keep(const std::string& text) {
    const Text kept = {static_cast<uint32_t>(document_.strings_.size()), static_cast<uint32_t>(text.size())};
    document_.strings_ += text;
    return kept;
  }

  bool add(Node node) {
    std::vector<Node>& nodes = document_.nodes_;
    if (nodes.size() == kJsonValues)
      refuse(fmt::format("more JSON values than the limit of {}", kJsonValues));
    if (!open_.empty()) ++nodes[open_.back()].size;
    node.key = key_;
    node.offset = std::exchange(token_end_, offset());
    node.next = static_cast<uint32_t>(nodes.size() + 1);
    nodes.push_back(node);
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == kJsonDepth) refuse(fmt::format("JSON nests deeper than the limit of {}", kJsonDepth));
    add({.kind = kind});
    open_.push_back(static_cast<uint32_t>(document_.nodes_.size() - 1));
    return true;
  }

  bool close() {
    document_.nodes_[open_.back()].next = static_cast<uint32_t>(document_.nodes_.size());
    open_.pop_back();
    token_end_ = offset();
    return true;
  }

  void refuse_repeated_keys(JsonValue object) {
    keys_.clear();
    for (const JsonValue member : object.members()) keys_.emplace_back(member.key(), member.node_);
    std::sort(keys_.begin(), keys_.end());
    for (size_t k = 1; k < keys_.size(); ++k) {
      if (keys_[k].first != keys_[k - 1].first) continue;
      throw Error(ErrorKind::input, JsonValue(document_, keys_[k].second).position(),
                  fmt::format("the key {} is repeated", quote_briefly(keys_[k].first)));
    }
  }

  [[noreturn]] void refuse(const std::string& message) const {
    throw Error(ErrorKind::limit, document_.position_of(offset() - 1), message);
  }

  JsonDocument& document_;
  const char* place_;
  uint32_t token_end_ = 0;
  Text key_;
  std::vector<uint32_t> open_;
  std::vector<std::pair<std::string_view, uint32_t>> keys_;
};

JsonValue JsonDocument::parse(std::string_view text, uint64_t line) {
  text_ = text;
  line_ = line;
  nodes_.clear();
  strings_.clear();
  if (text.size() > UINT32_MAX)
    throw Error(ErrorKind::limit, position_of(0), "JSON is longer than the limit of 4 GiB");
  // The parser would skip a byte order mark, and take a zero byte for the end.
  if (without_bom(text).size() != text.size()) {
    throw Error(ErrorKind::input, position_of(0), "not valid JSON: unexpected byte order mark");
  }
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw Error(ErrorKind::input, position_of(zero), "not valid JSON: unexpected zero byte");
  }
  Builder(*this).build();
  return {*this, 0};
}

Position JsonDocument::position_of(size_t offset) const {
  Position position = {file_, line_, 1};
  for (const char byte : text_.substr(0, offset)) {
    if (byte == '\n') {
      ++position.line;
      position.column = 1;
    } else if ((byte & 0xC0) != 0x80) {  // Columns count characters.
      ++position.column;
    }
  }
  return position;
}

JsonValue::Items::Iterator& JsonValue::Items::Iterator::operator++() {
  value.node_ = value.document_->nodes_[value.node_].next;
  return *this;
}

size_t JsonValue::Items::size() const {
  return parent_.document_->nodes_[parent_.node_].size;
}

JsonValue::Items::Iterator JsonValue::Items::begin() const {
  return {JsonValue(*parent_.document_, parent_.node_ + 1)};
}

JsonValue::Items::Iterator JsonValue::Items::end() const {
  return ++Iterator{parent_};
}

bool JsonValue::is_null() const {
  return document_->nodes_[node_].kind == JsonDocument::Kind::null;
}

bool JsonValue::is_string() const {
  return document_->nodes_[node_].kind == JsonDocument::Kind::string;
}

bool JsonValue::is_array() const {
  return document_->nodes_[node_].kind == JsonDocument::Kind::array;
}

bool JsonValue::boolean() const {
  const auto& node = document_->nodes_[node_];
  if (node.kind != JsonDocument::Kind::boolean) expected("true or false");
  return node.integer != 0;
}

double JsonValue::number() const {
  const auto& node = document_->nodes_[node_];
  if (node.kind == JsonDocument::Kind::integer) return static_cast<double>(node.integer);
  if (node.kind != JsonDocument::Kind::real) expected("a number");
  return std::bit_cast<double>(node.integer);
}

int64_t JsonValue::integer(int64_t lowest, int64_t highest) const {
  const auto& node = document_->nodes_[node_];
  if (node.kind != JsonDocument::Kind::integer || node.integer < lowest || node.integer > highest) {
    expected(fmt::format("an integer from {} to {}", lowest, highest));
  }
  return node.integer;
}

std::string_view JsonValue::string() const {
  if (!is_string()) expected("a string");
  return document_->text_of(document_->nodes_[node_].string);
}

int64_t JsonValue::int64_string() const {
  const auto value = is_string() ? shortest_decimal<int64_t>(string()) : std::nullopt;
  if (!value) expected("a signed 64-bit integer in a string");
  return *value;
}

uint64_t JsonValue::uint64_string() const {
  const auto value = is_string() ? shortest_decimal<uint64_t>(string()) : std::nullopt;
  if (!value) expected("an unsigned 64-bit integer in a string");
  return *value;
}

JsonValue::Items JsonValue::items() const {
  if (!is_array()) expected("an array");
  return Items(*this);
}

JsonValue::Items JsonValue::members() const {
  if (document_->nodes_[node_].kind != JsonDocument::Kind::object) expected("an object");
  return Items(*this);
}

std::string_view JsonValue::key() const {
  return document_->text_of(document_->nodes_[node_].key);
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  for (const JsonValue member : members()) {
    if (member.key() == key) return member;
  }
  return std::nullopt;
}

JsonValue JsonValue::operator[](std::string_view key) const {
  const std::optional<JsonValue> member = find(key);
  if (!member) throw Error(ErrorKind::input, position(), fmt::format("the field \"{}\" is missing", key));
  return *member;
}

void JsonValue::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const JsonValue member : members()) {
    if (std::find(keys.begin(), keys.end(), member.key()) != keys.end()) continue;
    std::string known;
    for (const std::string_view key : keys) known += fmt::format("{}{}", known.empty() ? "" : ", ", key);
    throw Error(ErrorKind::input, member.position(),
                fmt::format("unknown field {}; the fields here are {}", quote_briefly(member.key()), known));
  }
}

Position JsonValue::position() const {
  return document_->position_of(
      document_->text_.find_first_not_of(" \t\r\n,:", document_->nodes_[node_].offset));
}

void JsonValue::expected(std::string_view what) const {
  using Kind = JsonDocument::Kind;
  const auto& node = document_->nodes_[node_];
  std::string found;
  switch (node.kind) {
    case Kind::null: found = "null"; break;
    case Kind::boolean: found = boolean() ? "true" : "false"; break;
    case Kind::integer: found = std::to_string(node.integer); break;
    case Kind::real: found = nlohmann::json(number()).dump(); break;
    case Kind::string: found = quote_briefly(string()); break;
    case Kind::array: found = fmt::format("an array of length {}", node.size); break;
    case Kind::object: found = "an object"; break;
  }
  throw Error(ErrorKind::input, position(), fmt::format("expected {}, found {}", what, found));
}

std::string json_quote(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string quote_briefly(std::string_view text) {
  constexpr size_t kLongest = 80;
  const nlohmann::json start = text.substr(0, kLongest);
  return start.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) +
         (text.size() > kLongest ? "..." : "");
}

}  // namespace ketseal
