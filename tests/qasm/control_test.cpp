#include <doctest/doctest.h>

#include <random>

#include "reference.h"

// A random program is read twice: with its inputs measured, so that control flow is left for run time, and
// with them as constants, so that all of it is folded. Both must apply the same gates and give the same bits.
namespace ketseal::qasm_test {
namespace {

using std::string;
using std::to_string;

constexpr uint64_t kInputs = 4;

class RandomProgram {
 public:
  explicit RandomProgram(uint64_t seed) : random_(seed) {}

  // `M0` to `M3` stand for the inputs.
  string text() {
    string result =
        "qubit[16] q; bit[4] r = 5; bit[4] s; uint[4] u = 3; int[4] v; def f(uint[4] w) -> uint[4] {";
    in_call_ = true;
    variables_.emplace_back("w");
    result += block(2, false);
    result += "return " + value(1) + "; }";
    variables_.pop_back();
    in_call_ = false;
    for (int k = 0; k < 3; ++k) result += statement(3, false);
    return result + "bit[4] last = u ^ v;";
  }

 private:
  uint64_t below(uint64_t count) { return random_() % count; }
  string variable() { return variables_[below(variables_.size())]; }

  // Lists in braces are evaluated in order, which keeps a seed's program the same with every compiler.
  static string join(std::initializer_list<string> parts) {
    string result;
    for (const string& part : parts) result += part;
    return result;
  }

  string value(int depth) {
    switch (below(depth == 0 ? 4 : 8)) {
      case 0: return to_string(below(4));
      case 1: return variable();
      case 2: return join({variable(), "[", to_string(below(4)), "]"});
      case 3: return "M" + to_string(below(kInputs));
      case 4: return in_call_ ? variable() : "f(int(" + value(depth - 1) + "))";
      default: break;
    }
    const std::vector<string> operators = {" + ", " ^ ", " & ", " < ", " == ", " && ", " || "};
    return join({"(", value(depth - 1), operators[below(operators.size())], value(depth - 1), ")"});
  }

  string block(int depth, bool in_loop) {
    const size_t outer = variables_.size();
    string result;
    if (below(3) == 0) {
      const string name = "t" + to_string(names_++);
      result = join({"bit[4] ", name, below(2) == 0 ? ";" : " = int(" + value(1) + ");"});
      variables_.push_back(name);
    }
    for (uint64_t k = 1 + below(3); k != 0; --k) result += statement(depth, in_loop);
    variables_.resize(outer);
    return result;
  }

  string jump(bool in_loop) {
    if (in_loop && below(4) != 0) return below(2) == 0 ? "break;" : "continue;";
    if (in_call_) return "return int(" + value(0) + ");";
    return below(4) == 0 ? "end;" : ";";
  }

  string statement(int depth, bool in_loop) {
    const string n = "n" + to_string(names_++);
    const auto inner = [&](bool loops) { return "{" + block(depth - 1, loops) + "}"; };
    switch (below(depth == 0 ? 5 : 11)) {
      case 0: return "z q[" + to_string(below(16)) + "];";
      case 1: return join({variable(), " = int(", value(2), ");"});
      case 2: return join({variable(), "[", to_string(below(4)), "] = M", to_string(below(kInputs)), ";"});
      case 3: return join({"if (", value(1), ") ", jump(in_loop)});
      case 4: return below(4) == 0 ? jump(in_loop) : variable() + " += 1;";
      case 5: return join({"if (", value(1), ")", inner(in_loop)});
      case 6: return join({"if (", value(1), ")", inner(in_loop), "else", inner(in_loop)});
      case 7: return join({"for int ", n, " in [0:", value(0), " & 1]", inner(true)});
      case 8:
        return join({"int ", n, "; while (", n, " < 2 && ", value(1), ") {", n, " += 1;", inner(true), "}"});
      case 9:
        return join({"int ", n, "; while (true) {", n, " += 1; if (", n, " > 2) break;", inner(true), "}"});
      default:
        return join({"switch (", value(1), ") { case 0, 2", inner(in_loop), "default", inner(in_loop), "}"});
    }
  }

  std::mt19937_64 random_;
  std::vector<string> variables_ = {"r", "s", "u", "v"};
  int names_ = 0;
  bool in_call_ = false;
};

string with_inputs(const string& text, std::optional<uint64_t> known) {
  string result;
  for (size_t k = 0; k < text.size(); ++k) {
    if (text[k] != 'M') {
      result += text[k];
      continue;
    }
    const int input = text[++k] - '0';
    result +=
        known ? "bit(" + to_string((*known >> input) & 1) + ")" : "(measure q[" + to_string(input) + "])";
  }
  return result;
}

TEST_CASE("run-time control flow agrees with compile-time folding") {
  size_t loops = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const string text = RandomProgram(seed).text();
    CAPTURE(text);
    const Circuit measured = read(with_inputs(text, std::nullopt));
    loops += count<Loop>(measured);
    for (uint64_t inputs = seed % 3; inputs < 1U << kInputs; inputs += 3) {
      CAPTURE(inputs);
      const Circuit folded = read(with_inputs(text, inputs));
      REQUIRE(count<If>(folded) + count<Loop>(folded) == 0);
      REQUIRE(run_classically(measured, inputs) == run_classically(folded));
    }
  }
  CHECK(loops > 1000);
}

}  // namespace
}  // namespace ketseal::qasm_test
