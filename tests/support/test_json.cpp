#include <doctest/doctest.h>

#include <string>
#include <utility>
#include <vector>

#include "support/json.h"
#include "tests/common/scratch.h"

using namespace ketseal;
using namespace std::string_literals;
using test::failure_of;

TEST_CASE("JSON values come back as they were written") {
  JsonDocument document("f");
  const JsonValue root =
      document.parse(R"({"a":[1,[2,3],{"b":null},-4], "c":"\u00e9\n", "d":0.25, "e":true})");
  const std::vector<JsonValue> items = read_list(root["a"], [](JsonValue item) { return item; });
  REQUIRE(items.size() == 4);
  CHECK(items[1].items().size() == 2);
  CHECK(items[2]["b"].is_null());
  CHECK(items[3].integer(-4, 0) == -4);
  CHECK(root["c"].string() == "é\n");
  CHECK(root["d"].number() == 0.25);
  CHECK(root["e"].boolean());
  CHECK_FALSE(root.find("b").has_value());
}

TEST_CASE("text that is not strict JSON is refused at its position") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "input: f:1:1: not valid JSON: unexpected end of input; expected '[', '{', or a literal"},
      {"{}\n x", "input: f:2:2: not valid JSON: invalid literal"},
      {"[\"é\",]", "input: f:1:6: not valid JSON: unexpected ']'; expected '[', '{', or a literal"},
      {"[1e999]", "input: f:1:6: not valid JSON: a number is too large"},
      {"\"\xff\"", "input: f:1:2: not valid JSON: invalid string: ill-formed UTF-8 byte"},
      {"{}\0{}"s, "input: f:1:3: not valid JSON: unexpected zero byte"},
      {"\xEF\xBB\xBF{}", "input: f:1:1: not valid JSON: unexpected byte order mark"},
      {R"([{"a":1,"b":{"a":2},"\u0061":3}])", "input: f:1:30: the key \"a\" is repeated"},
      {std::string(32, '[') + std::string(32, ']'), "no error"},
      {std::string(1000000, '['), "limit: f:1:33: JSON nests deeper than the limit of 32"},
  };
  for (const auto& [text, failure] : cases) {
    CHECK(failure_of([&text = text] { JsonDocument("f").parse(text); }) == failure);
  }
}

TEST_CASE("a field of the wrong kind says where it is, what it is and what was expected") {
  JsonDocument document("f");
  const JsonValue root =
      document.parse("{\"n\": 7,\n \"x\": 1.0, \"\\u001b\": [], \"big\": 9223372036854775808}", 5);
  CHECK(failure_of([&] { root["n"].integer(0, 6); }) ==
        "input: f:5:7: expected an integer from 0 to 6, found 7");
  CHECK(failure_of([&] { root["x"].integer(0, 6); }) ==
        "input: f:6:7: expected an integer from 0 to 6, found 1.0");
  CHECK(failure_of([&] { root["big"].integer(INT64_MIN, INT64_MAX); }) != "no error");
  CHECK(failure_of([&] { root["n"].string(); }) == "input: f:5:7: expected a string, found 7");
  CHECK(failure_of([&] { root["m"]; }) == "input: f:5:1: the field \"m\" is missing");
  CHECK(failure_of([&] {
          root.allow_only({"n", "x"});
        }) == "input: f:6:22: unknown field \"\\u001b\"; the fields here are n, x");
}

TEST_CASE("an integer in a string has one spelling") {
  JsonDocument document("f");
  CHECK(document.parse("\"-9223372036854775808\"").int64_string() == INT64_MIN);
  CHECK(document.parse("\"18446744073709551615\"").uint64_string() == UINT64_MAX);
  for (const char* text :
       {"1", "\"\"", "\"+1\"", "\"01\"", "\"-0\"", "\" 1\"", "\"1.0\"", "\"9223372036854775808\""}) {
    CAPTURE(text);
    CHECK_THROWS_AS(document.parse(text).int64_string(), Error);
  }
}

TEST_CASE("quoting keeps text as text") {
  CHECK(json_quote("θ \"/\\\t\x01\xff") == "\"θ \\\"/\\\\\\t\\u0001\xEF\xBF\xBD\"");
  CHECK(quote_briefly(std::string(100, 'x')) == "\"" + std::string(80, 'x') + "\"...");
}
