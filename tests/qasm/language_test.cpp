#include <doctest/doctest.h>

#include "reference.h"

namespace ketseal::qasm_test {
namespace {

using std::string;

// The same three bits, 101, either measured or known at compile time.
const std::vector<string> kStarts = {"qubit[8] q; bit[3] m; x q[{0, 2}]; m = measure q[0:2]; reset q; ",
                                     "qubit[8] q; bit[3] m = \"101\"; "};

TEST_CASE("an expression has the same value at run time as at compile time") {
  const std::vector<std::pair<string, uint8_t>> rows = {
      {"1 + m * 2 ** 3 - 1", 40},
      {"-int(m) / 2", 254},
      {"-int(m) % 3", 254},
      {"m ** 2 + 2 ** m", 57},
      {"m ^ 6 | 8 & 12", 11},
      {"~m", 2},
      {"~(m & 4)", 3},
      {"m << 1", 2},
      {"m[2] << 1 | m[1]", 2},
      {"m[0] + m[2]", 2},
      {"int[3](m)", 253},
      {"int[3](m) >> 1", 254},
      {"int[3](m) < 0", 1},
      {"int[3](m) == 5", 1},
      {"uint[4](m) * uint[4](7)", 3},
      {"uint[4](m) * 7", 35},
      {"uint[64](-int(m)) > 0", 1},
      {"m >= 5 && m <= 5 && !(m != 5) && m > 4", 1},
      {"bool(m) || false", 1},
      {"m[1] && 8 / m[1] > 1", 0},
      {"m[m - 3]", 1},
      {"m[-1] ++ m[0:1]", 3},
      {"m[1:-1:0]", 2},
      {"(m ^ 7)[1]", 1},
      {"popcount(m) + mod(m, 3)", 4},
      {"rotl(m, 1) + 8 * rotr(m, 4)", 51},
      {"0x1F + 0b1_0 + 0o7 + 1_0 + sizeof(m)", 53},
      {"bit[3](angle[3](m) + pi)", 1},
      {"bit[5](angle[5](angle[3](m)))", 20},
      {"int(0.1 * 30) + int(-2.5) + int(ceiling(0.2) + floor(2.9))", 4},
      {"0.1 + 0.2 == 0.3", 1},
      {"bit[70](m) << 64 == 92233720368547758080", 1},
      {"~bit[70](m) >> 63", 127},
      {"bit[130](m) << 127 > bit[130](m) << 126", 1},
      {"rotr(bit[70](m), 1)[{69, 1}]", 3},
  };
  for (const auto& row : rows) {
    string expected;
    for (int k = 7; k >= 0; --k) expected += ((row.second >> k) & 1) != 0 ? '1' : '0';
    for (const string& start : kStarts) {
      const string text = start + "uint[8] v = " + row.first + "; bit[8] r = v;";
      CAPTURE(text);
      CHECK(run_classically(read(text)).outcome == expected + " 101");
    }
  }
}

TEST_CASE("a statement has the same effect at run time as at compile time") {
  // The outcome is r, of four bits.
  const std::vector<std::pair<string, string>> rows = {
      {"if (m == 4) r = 1; else if (m == 5) r = 2; else r = 3;", "0010"},
      {"r = 9; if (m[1]) r[1] = 1;", "1001"},
      {"int k = 3; if (m[0]) k += 2; r = k;", "0101"},
      {"int k = 3; if (m[1]) k += 2; r = k;", "0011"},
      {"int k = 0; if (m[0]) { k = 2; x q[k]; } r = measure q[0:3];", "0100"},
      {"int k = 1; { int k = m; k *= 2; } r = k;", "0001"},
      {"for int i in [6:-2:1] r ^= i;", "0000"},
      {"for int i in {1, m} r += i;", "0110"},
      {"for bit b in m r = r << 1 | !b;", "0010"},
      {"for int i in [2:m] r += i;", "1110"},
      {"for int i in [0:2] { if (!m[i]) continue; r[i + 1] = 1; }", "1010"},
      {"for int i in [0:2] { if (!m[i]) break; x q[i]; } r = measure q[0:3];", "0001"},
      {"int i = 0; while (i < 3) { x q[i]; if (!m[i]) break; i += 1; } r = measure q[0:3];", "0011"},
      {"int k = m; while (k != 0) { bit fresh; r += !fresh; fresh = measure q[0]; x q[0]; k -= 1; }", "0101"},
      {"while (true) { r += 1; if (r == m) break; }", "0101"},
      {"switch (m) { case 1, 2 { r = 1; } case 5 { r = 2; m = 6; } case 6 { r = 3; } default { r = 4; } }",
       "0010"},
      {"switch (m + 1) { case 5 { r = 1; } default { r = 4; } }", "0100"},
      {"r = 1; if (m[0]) end; r = 2;", "0001"},
      {"r = 1; if (m[1]) end; r = 2;", "0010"},
      {"def stop() -> bit { end; } r = 1; r[1] = !stop();", "0001"},
      {"def first(bit[3] v) -> int { for int i in [0:2] if (!v[i]) return i; return 7; } r = first(m);",
       "0001"},
      {"def f(int n) -> int { if (n == 0) return 1; return n * f(n - 1); } r = f(3) + m;", "1011"},
      {"def f(qubit a) -> bool { x a; return true; } if (m[0] || f(q[0])) {} if (m[0] && f(q[1])) {} "
       "r = measure q[0:3];",
       "0010"},
      {"def f() -> bool { r += 1; return r < m; } while (f()) x q[3]; r[3] = measure q[3];", "0101"},
      {"def f() -> int { m = 0; return 1; } r = m + f();", "0110"},
      {"const int k = 2; def f() -> int { return k; } { int k = 3; r = f(); }", "0010"},
      {"r[0:2] = m; r[{3, 0, 1}] = r[0:2];", "1110"},
      {"r[m - 2] = 1;", "1000"},
      {"let s = q[6:] ++ q[:1]; x s[1:2]; let t = {r[3], r[0]}; t = measure q[{7, 1}];", "1000"},
      {"array[int[8], 2, 2] a = {{1, 2}, {3, 4}}; a[1, 0] += m; for int v in a[1] r += v;", "1100"},
      {"def f(mutable array[int, #dim=1] a) { a[-1] = sizeof(a); } array[int, 3] b; f(b); r = b[2];", "0011"},
      {"float f = 0.5; f *= 3; if (f > 1.4) r = 1;", "0001"},
      {"stretch s; duration d = 2 * 10ns + durationof({x q;}); delay[s + 3dt] q; barrier; box[d] { x q[0]; "
       "}\n"
       "#pragma any \" text\n@note 1 2\nr[0] = measure q[0]; measure q[1];",
       "0001"},
  };
  for (const auto& row : rows) {
    for (const string& start : kStarts) {
      const string text = start + "bit[4] r; " + row.first;
      CAPTURE(text);
      CHECK(run_classically(read(text)).outcome.substr(0, 4) == row.second);
    }
  }
}

TEST_CASE("with no control by measurements, only gates and measurements come out") {
  for (const string text : {
           "c = measure q;",
           "c = \"01\"; measure q -> c;",
           "for int i in [0:9] { if (i == 2) break; c[i] = measure q[i]; }",
           "def f(qubit[2] a) -> bit[2] { bit[2] b = measure a; h a; return b; } c = f(q);",
           "def f(qubit a) -> bit { return measure a; } c[1] = f(q[0]); c[0] = f(q[1]);",
           "c = measure q; int unused = c + 1;",
       }) {
    CAPTURE(text);
    const Circuit circuit = read("qubit[2] q; bit[2] c; " + text);
    CHECK(count<Measure>(circuit) == 2);
    CHECK(count<Unitary>(circuit) + 2 == circuit.instructions.size());
    CHECK(circuit.scratch_bits == 0);
  }
}

TEST_CASE("a loop on a measurement may make exactly max_trips trips") {
  for (const string loop :
       {"while (k < 5) k += 1;", "for int i in [k:4] {}", "int n = 0; while (n < 5) n += 1 + k;"}) {
    CAPTURE(loop);
    const string text = "qubit q; bit c = measure q; int k = c; " + loop;
    CHECK(run_classically(read(text, {.max_trips = 5})).outcome == "0");
    CHECK(run_classically(read(text, {.max_trips = 4})).outcome == "fault");
  }
  CHECK(read("qubit q; while (true) { h q; bit c = measure q; if (c) break; }").instructions.size() < 30);
  CHECK(run_classically(read("qubit q; bit[2] c; c[0] = measure q; c[1] = c[c + 2];")).outcome == "fault");
}

TEST_CASE("registers, qubits and lines are numbered as the source has them") {
  const Circuit circuit =
      read("bit[2] z; bit[0] none; gate g a {\nx a; }\ng $5;\n{ bit local; } end; bit _θ_0_;");
  CHECK(circuit.qubits == 6);
  REQUIRE(circuit.registers.size() == 2);
  CHECK(circuit.registers[1].name == "_θ_0_");
  CHECK(std::get<Unitary>(circuit.instructions.at(0)).line == 3);
}

TEST_CASE("what Qiskit writes in OpenQASM 2") {
  const string text = R"(OPENQASM 2.0; include "qelib1.inc";
      opaque delay(param0) q0; opaque delay_77(param0) q0; opaque unused a;
      gate prepare(p0, p1) a { x a; } gate initialize(p0, p1) a { reset a; prepare(0, 0.6+0.8j) a; }
      qreg x[2]; creg c[70]; creg r[1];
      x x; delay(3.0) x; delay_77(1) x[0]; initialize(0, 0.6+0.8j) x[1];
      measure x[1] -> c[69];
      if (c == 0) x x[0];
      if (c == 590295810358705651712) measure x[0] -> r[0];)";
  CHECK(run_classically(read(text)).outcome == "1 1" + string(69, '0'));
}

TEST_CASE("inputs take constant expressions") {
  const Circuit circuit =
      read("input float θ; input uint[4] n; input bit[2] b; qubit[4] q; rx(θ) q[n]; bit[2] c = b;",
           {.parameters = {{"θ", "-pi"}, {"n", "1 + 2"}, {"b", "\"10\""}}});
  CHECK(run_classically(circuit) == Shot{"10", {3}});
}

TEST_CASE("a fraction is never silently truncated") {
  const auto gate = [](const std::string& text, const std::string& value = "") {
    return unitary_of(value.empty() ? read("qubit q; " + text)
                                    : read("qubit q; " + text, {.parameters = {{"a", value}}}));
  };
  CHECK(gate("input float a; rx(a) q;", "3/4*pi") == gate("rx(3*pi/4) q;"));
  CHECK(gate("pow(1/2) @ z q;") == gate("pow(0.5) @ z q;"));
  CHECK(gate("for uint i in [1:1] rx(pi * (i/2)) q;") == gate("rx(pi/2) q;"));
  CHECK(gate("rx(int(7/2) + 4/2) q;") == gate("rx(5) q;"));
  CHECK(gate("def f(int n) -> int { return n / 2; } rx(f(7)) q;") == gate("rx(3) q;"));
  CHECK(fault_of("qubit q; rx(1/2*pi) q;").find("write 1.0/2") != std::string::npos);
}

TEST_CASE("a parameter that its type cannot hold is refused") {
  const auto fault = [](const std::string& type, const std::string& value) {
    return fault_of("input " + type + " a;", {.parameters = {{"a", value}}});
  };
  for (const auto& [type, value] : {std::pair{"int", "0.5"},
                                    {"int", "7/2"},
                                    {"uint[2]", "5"},
                                    {"uint", "-1"},
                                    {"bool", "2"},
                                    {"bit[4]", "0010"},
                                    {"float", "2^3"}}) {
    const std::string said = fault(type, value);
    CHECK_MESSAGE(said.find("does not suit") != std::string::npos, said);
  }
  for (const auto& [type, value] : {std::pair{"int[4]", "-8"},
                                    {"int", "8/2"},
                                    {"bool", "true"},
                                    {"bit[4]", "0b0010"},
                                    {"angle[8]", "1/3"}}) {
    CHECK(fault(type, value) == "no error");
  }
}

TEST_CASE("a variable has the same type whether its value is known or measured") {
  for (const std::string type : {"int[8]", "int"}) {
    const std::string start = "qubit[2] q; uint[3] u = 7; bit c; " + type + " e = 0; ";
    for (const std::string set : {"e = 1;", "x q[1]; e[0] = measure q[1];"}) {
      CHECK(run_classically(read(start + set + "if ((u | e) + u == 14) c = 1;")).outcome == "1");
    }
  }
}

TEST_CASE("an empty file is refused, and the label of Qiskit's pauli gate is not") {
  CHECK(fault_of("\r\n").find("empty file") != std::string::npos);
  CHECK(count<Unitary>(read("qubit q; gate pauli(p) a { x a; } pauli(X) q;")) == 1);
}

TEST_CASE("a program that outgrows the first allowance comes out whole") {
  const Circuit circuit =
      read("qubit[4096] q; bit c = measure q[0]; for int i in [1:257] { if (c) break; reset q; }");
  CHECK(count<Reset>(circuit) == 257 * 4096);
  CHECK(count<Break>(circuit) == 258);
}

}  // namespace
}  // namespace ketseal::qasm_test
