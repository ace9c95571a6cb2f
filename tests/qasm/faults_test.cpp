#include <doctest/doctest.h>

#include <random>

#include "reference.h"
#include "tests/common/scratch.h"

namespace ketseal::qasm_test {
namespace {

using std::string;

string repeated(const string& text, int times) {
  string result;
  for (int k = 0; k < times; ++k) result += text;
  return result;
}

// Each gate calls the one before it `calls` times.
string tower(int height, int calls) {
  string text = "gate g0 a { }";
  for (int k = 0; k < height; ++k) {
    text +=
        "gate g" + std::to_string(k + 1) + " a {" + repeated("g" + std::to_string(k) + " a;", calls) + "}";
  }
  return text + "g" + std::to_string(height) + " q;";
}

TEST_CASE("a fault has its position and says what was wrong") {
  // Each follows "qubit[2] q; bit[2] c;" on line 1.
  const std::vector<std::pair<string, string>> rows = {
      {"h q[0]", "2:7: found the end of the text, expected ',' or ';'"},
      {"/* é */ h θ;", "2:11: 'θ' is not declared"},
      {"h q[2];", "2:5: the index 2 is out of range for a size of 2"},
      {"h q[0.5];", "2:5: found float, expected an integer"},
      {"h c;", "2:3: found bit[2], expected qubits"},
      {"hh q;", "2:1: there is no gate named 'hh'"},
      {"rx q;", "2:1: 'rx' takes 1 parameter, found 0"},
      {"ctrl @ cx q[0], q[1];", "2:1: 'cx' takes 3 qubits with its controls, found 2"},
      {"cx q[0], q;", "2:1: 'cx' is given the same qubit twice"},
      {"qubit[3] r; cx q, r;", "2:19: found a register of 3 qubits, expected 2"},
      {"c = measure q[0];", "2:13: cannot measure qubit into bit[2]"},
      {"c = \"101\";", "2:5: found bit[3], expected bit[2]"},
      {"rx(1/0) q;", "2:6: division by zero"},
      {"rx(1/sin(pi)) q;", "2:6: division by zero"},
      {"rx(sqrt(-1)) q;", "2:4: the result is not a real number"},
      {"rx(9**9**9**9) q;", "larger than the limit of 2^1000"},
      {"rx(1e30) q;", "2:1: the angle is larger than the limit"},
      {"rx(1e40 + 0.1 - 1e40) q;", "lost too much precision"},
      {"rx(0b12) q;", "2:4: found '0b12', expected digits in base 2"},
      {"rx(1im) q;", "2:4: complex numbers are not supported"},
      {"gate g(t) a { rx(t) a; } g(1j) q;", "2:28: complex numbers are not supported"},
      {"bit c;", "2:1: 'c' is already declared"},
      {"const int k = 1; k = 2;", "2:18: a constant cannot be changed"},
      {"c = measure q; const int k = c;", "must be constant"},
      {"gate g a { g a; }", "2:12: the gate 'g' cannot call itself"},
      {"gate g a { h b; }", "2:14: expected one of the qubits"},
      {"gate g a {} gate g a {}", "2:13: 'g' is already defined"},
      {"opaque ecr a; ecr q;", "2:15: 'ecr' is an opaque gate"},
      {"gate g a { reset a; } inv @ g q;", "holds a reset"},
      {"qubit r; gate g a, b, c { h a; h b; h c; } pow(0.5) @ g q[0], q[1], r;", "fractional 'pow'"},
      {"pow(2**50) @ h q;", "cannot be computed precisely"},
      {"def f() -> int {} c = f();", "2:23: 'f' ends without returning a value"},
      {"def f(qubit a) {} f(q);", "2:21: found qubit[2], expected qubit for 'a'"},
      {"break;", "2:1: 'break' stands outside any loop"},
      {"if (true) qubit r;", "2:11: this statement is allowed only at the top level"},
      {"switch (c) { case 1 {} case 1 {} }", "2:29: the case 1 stands twice"},
      {"h $0;", "2:3: a program that declares qubits cannot also use physical qubits"},
      {"c = measure q; rx(c) q;", "2:19: an angle or a float that depends on a measurement"},
      {"c = measure q; h q[c];", "2:20: a qubit's index that depends on a measurement"},
      {"c = measure q; float f; if (c) f = 1; rx(f) q;", "2:42: an angle or a float that depends on"},
      {"extern f(int) -> int;", "2:1: 'extern' functions are not supported"},
      {"defcal x $0 { ? }", "2:1: 'defcal' is not supported"},
      {"#pragma braket noise bit_flip(0.1) q[0]", "2:1: the pragma 'braket noise' is not supported"},
      {"input float t;", "usage: in.qasm:2:1: the input 't' has no value; give it one with --param t=VALUE"},
      {"/* open", "2:1: this comment is never closed"},
      {"h \xFF;", "2:3: found the byte 0xFF, expected UTF-8 text"},
      {string(1, '\0'), "2:1: found the byte 0x00"},
  };
  for (const auto& row : rows) {
    const string fault = fault_of("qubit[2] q; bit[2] c;\r\n" + row.first);
    CAPTURE(row.first);
    CAPTURE(fault);
    CHECK(fault.find(row.second) != string::npos);
  }
  CHECK(fault_of("OPENQASM 4;") == "input: in.qasm:1:10: found '4', expected the version 2.0 or 3");
  CHECK(fault_of("input int n;", {.parameters = {{"n", "1"}, {"m", "1"}}}) ==
        "usage: --param m: in.qasm declares no such input; it has n");
  CHECK(fault_of("input int n;", {.parameters = {{"n", "1 +"}}})
            .starts_with("input: --param n:1:4: found the end"));
}

TEST_CASE("a program past a limit is refused, and the stack holds") {
  for (const string& text : std::vector<string>{
           "rx(" + repeated("(", 100000),
           "rx(" + repeated("-", 100000),
           "rx(" + repeated("2**", 100000),
           "rx(" + repeated("q[", 100000),
           repeated("{", 100000),
           repeated("if (true) ", 100000),
           "def f(int n) -> int { return f(n) + 1; } f(0);",
           "bit c = measure q; def f() { while (c) { if (c) f(); } } f();",
           tower(2000, 1),
           tower(60, 2),
           "qubit[99999999999999999999] r;",
           "qubit[65536] r;",
           "bit[1048576] a; bit b;",
           "array[int, 65536, 65536] a;",
           "while (true) {}",
           "for int i in [0:4000000000000] rx(i) q;",
           "qubit[2] r; gate g a, b, c { h a; h b; h c; } pow(10**9) @ g q, r[0], r[1];",
       }) {
    const string fault = fault_of("qubit q; " + text);
    CAPTURE(text.substr(0, 60));
    CAPTURE(fault);
    CHECK(fault.starts_with("limit: in.qasm:1:"));
  }
  CHECK(fault_of("qubit q; rx(0" + repeated(" + 0.5", 100000) + ") q;") == "no error");
}

TEST_CASE("a damaged program is read or refused, and nothing worse") {
  const string text = R"(OPENQASM 3; qubit[3] q; bit[3] c = "010"; array[int[8], 2] a = {1, 2};
      gate g(t) x, y { pow(0.5) @ ctrl @ rx(t / 2) x, y; } def f(qubit[2] r, int n) -> bit { return measure r[n]; }
      let s = q[0:1] ++ q[{2}]; for uint i in [0:1] { g(a[i]) s[i], s[-1]; if (f(q[1:2], i) && c[i]) continue; }
      switch (int[3](c) >> 1) { case 1 { c[0:1] ^= 1; } default { delay[2ns] q; } } c = measure q;)";
  REQUIRE(fault_of(text) == "no error");
  std::mt19937_64 random(3);
  int refused = 0;
  for (int k = 0; k < 5000; ++k) {
    string damaged = text;
    const size_t at = random() % text.size(), removed = random() % 3, from = random() % text.size();
    damaged.replace(at, removed, text.substr(from, random() % 4));
    const string fault = fault_of(damaged);
    CAPTURE(damaged);
    CHECK((fault == "no error" || fault.find(": in.qasm:") != string::npos));
    if (fault != "no error") ++refused;
  }
  CHECK(refused > 2500);
}

TEST_CASE("a file reads the same as people really save it") {
  for (const string text : {"\xEF\xBB\xBFOPENQASM 2.0;\r\n// é\r\nqreg q[2];\r\nx q[1];\r\n",
                            "OPENQASM 2.0;\r// \xE9\rqreg q[2];\rx\u00A0q[1]; // end"}) {
    const Circuit circuit = read(text);
    CHECK(run_classically(circuit).targets == std::vector<Qubit>{1});
    CHECK(std::get<Unitary>(circuit.instructions[0]).line == 4);
  }
}

TEST_CASE("an include is found beside the file that names it") {
  const test::ScratchFolder folder;
  folder.write("lib/outer.inc", "include \"inner.inc\";\n\n\ng q[1];");
  folder.write("lib/inner.inc", "gate g a { x a; }");
  folder.write("lib/bad.inc", "\n  nonsense q;");
  folder.write("lib/round.inc", "include \"../lib/round.inc\";");
  const auto including = [&](const string& name) {
    return read_qasm({folder.path / "in.qasm", "qubit[2] q;\ninclude \"" + name + "\";"}, {});
  };
  const Circuit circuit = including("lib/outer.inc");
  CHECK(run_classically(circuit).targets == std::vector<Qubit>{1});
  CHECK(std::get<Unitary>(circuit.instructions[0]).line == 2);

  const auto fails_with = [&](const string& name, const string& message) {
    return test::failure_of([&] { including(name); }).find(message) != string::npos;
  };
  CHECK(fails_with("lib/bad.inc", "bad.inc:2:3: there is no gate named 'nonsense'"));
  CHECK(fails_with("lib/round.inc", "round.inc includes itself"));
  CHECK(fails_with("missing.inc", "in.qasm:2:1: cannot include"));
  CHECK(fails_with("lib", "it is not a plain file"));
}

}  // namespace
}  // namespace ketseal::qasm_test
