#include "compiler/gates.h"

#include <doctest/doctest.h>
#include <mpfr.h>

#include <random>
#include <set>

#include "compiler/phase.h"
#include "reference.h"
#include "support/files.h"

namespace ketseal::qasm_test {
namespace {

using std::string;

Circuit on_three_qubits(const string& text) {
  return read("qubit a; qubit b; qubit c; " + text);
}

Unitary only_gate(const string& text) {
  const Circuit circuit = on_three_qubits(text);
  REQUIRE(circuit.instructions.size() == 1);
  return std::get<Unitary>(circuit.instructions[0]);
}

// How far `part` is from function(decimal), with 300 bits.
double miss(double part, int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const string& decimal) {
  __mpfr_struct x{};
  mpfr_init2(&x, 300);
  mpfr_set_str(&x, decimal.c_str(), 10, MPFR_RNDN);
  function(&x, &x, MPFR_RNDN);
  mpfr_sub_d(&x, &x, part, MPFR_RNDN);
  const double result = mpfr_get_d(&x, MPFR_RNDA);
  mpfr_clear(&x);
  return result;
}

TEST_CASE("a phase is within its stated error of MPFR's") {
  std::mt19937_64 random(1);
  std::vector<string> angles = {"1e-30", "3.141592653589793", "0.7853981633974483096", "4.712388980384690",
                                "1e-15"};
  for (int k = 0; k < 5000; ++k) {
    angles.push_back(std::to_string(random() % 7) + "." + std::to_string(random() >> (k % 40)));
    if (k % 4 == 0) angles.back() += "e" + std::to_string(k % 31 - 15);
  }
  for (const string& angle : angles) {
    CAPTURE(angle);
    const auto [value, error] = phase_of(parse_real(angle));
    CHECK(std::hypot(miss(value.real(), mpfr_cos, angle), miss(value.imag(), mpfr_sin, angle)) <= error);
    CHECK(error < 1e-15);
    CHECK(phase_of(-parse_real(angle)).value == std::conj(value));
  }
}

TEST_CASE("every gate of the table is unitary, has a small error and is in the manual") {
  const string manual = read_file(KETSEAL_SOURCE_DIR "/docs/openqasm.md", 1 << 20);
  const std::vector<Real> angles = {real_of(0.3), real_of(-1.7), real_of(4.1), real_of(0.9)};
  std::set<std::string_view> names;
  for (const StandardGate& gate : standard_gates()) {
    for (const std::string_view name : names_of(gate)) {
      CAPTURE(string(name));
      CHECK(names.insert(name).second);
      CHECK(find_standard_gate(name) == &gate);
      CHECK((manual.find("`" + string(name) + "`") != string::npos ||
             manual.find("`" + string(name) + "(") != string::npos));
    }
    const auto [entries, error] = gate.matrix(std::span(angles).first(gate.parameters));
    const size_t side = size_t{1} << gate.targets;
    REQUIRE(entries.size() == side * side);
    CHECK(error < 0x1p-50);
    for (size_t k = 0; k < entries.size(); ++k) {
      Complex dot = 0;
      for (size_t n = 0; n < side; ++n)
        dot += entries[k / side * side + n] * std::conj(entries[k % side * side + n]);
      CHECK(std::abs(dot - (k / side == k % side ? 1.0 : 0.0)) < 1e-15);
    }
  }
  CHECK(find_standard_gate("xx y") == nullptr);
  CHECK(find_standard_gate("ap") == nullptr);
}

TEST_CASE("matrices have Qiskit's phases, and right angles are exact") {
  const Complex i(0, 1);
  const std::vector<std::pair<string, std::vector<Complex>>> exact = {
      {"y a;", {0, -i, i, 0}},
      {"sx a;", {0.5 + 0.5 * i, 0.5 - 0.5 * i, 0.5 - 0.5 * i, 0.5 + 0.5 * i}},
      {"rx(pi) a;", {0, -i, -i, 0}},
      {"ry(-5*π) a;", {0, 1, -1, 0}},
      {"rz(3*pi) a;", {i, 0, 0, -i}},
      {"p(pi*0.5) a;", {1, 0, 0, i}},
      {"U(pi, 0, pi) a;", {0, 1, 1, 0}},
      {"gphase(tau/4);", {i}},
      {"pow(1001) @ s a;", {1, 0, 0, i}},
  };
  for (const auto& row : exact) {
    CAPTURE(row.first);
    CHECK(only_gate(row.first).matrix == row.second);
    CHECK(only_gate(row.first).error == 0);
  }
  const Unitary printed = only_gate("p(3.141592653589793) a;");
  CHECK(printed.matrix == std::vector<Complex>{1, 0, 0, -1});
  CHECK(printed.error > 2.3e-16);
  CHECK(only_gate("pow(0.5) @ x a;").matrix == only_gate("sx a;").matrix);
}

TEST_CASE("controls stay controls") {
  const Unitary gate = only_gate("ctrl @ cx c, a, b;");
  CHECK(gate.controls == std::vector<Qubit>{2, 0});
  CHECK(gate.targets == std::vector<Qubit>{1});
}

TEST_CASE("equal circuits agree within their stated errors") {
  const string g = "gate g p, q { u3(0.3, 1.1, -2) p; cx p, q; ry(0.7) q; t p; gphase(0.2); } ";
  const std::vector<std::pair<string, string>> rows = {
      {"h a; h a;", ""},
      {"u3(0.3, 0.5, 0.7) a;", "p(0.7) a; ry(0.3) a; p(0.5) a;"},
      {"u2(0.5, 0.7) a;", "u(pi/2, 0.5, 0.7) a;"},
      {"cu(1, 2, 3, 4) a, b;", "p(4) a; ctrl @ U(1, 2, 3) a, b;"},
      {"rz(0.8) a;", "p(0.8) a; gphase(-0.4);"},
      {"r(0.4, 0.9) a;", "rz(-0.9) a; rx(0.4) a; rz(0.9) a;"},
      {"rzz(0.6) a, b;", "cx a, b; rz(0.6) b; cx a, b;"},
      {"rxx(0.6) a, b;", "h a; h b; rzz(0.6) a, b; h a; h b;"},
      {"ryy(0.6) a, b;", "sdg a; sdg b; rxx(0.6) a, b; s a; s b;"},
      {"rzx(0.6) a, b;", "h b; rzz(0.6) a, b; h b;"},
      {"ecr a, b;", "rzx(pi/4) a, b; x a; rzx(-pi/4) a, b;"},
      {"xy(0.6) a, b;", "xx(-0.3) a, b; yy(-0.3) a, b;"},
      {"ms(0.2, 0.9, 0.6) a, b;", "rz(-0.2) a; rz(-0.9) b; xx(0.6) a, b; rz(0.2) a; rz(0.9) b;"},
      {"cphaseshift01(0.6) a, b;", "negctrl @ p(0.6) a, b;"},
      {"cswap a, b, c;", "cx c, b; ccx a, b, c; cx c, b;"},
      {"rccx a, b, c;", "h c; t c; cx b, c; tdg c; cx a, c; t c; cx b, c; tdg c; h c;"},
      {"ctrl(2) @ x a, b, c;", "ccnot a, b, c;"},
      {"negctrl @ ctrl @ y a, b, c;", "x a; ctrl @ cy a, b, c; x a;"},
      {"ctrl @ gphase(0.3) a;", "p(0.3) a;"},
      {"gate n p, q { negctrl @ h p, q; } ctrl @ n a, b, c;", "ctrl @ negctrl @ h a, b, c;"},
      {g + "g a, b; inv @ g a, b;", ""},
      {g + "pow(-2) @ ctrl @ g c, b, a; ctrl @ g c, b, a; ctrl @ g c, b, a;", ""},
      {g + "pow(0) @ g a, b;", ""},
      {g + "pow(40) @ g a, b;", g + "for int k in [1:40] g a, b;"},
      {g + "pow(3) @ pow(1.0/3) @ g b, c;", g + "g b, c;"},
      {g + "pow(0.25) @ g a, b; pow(-1.25) @ g a, b;", g + "inv @ g a, b;"},
      {"pow(0.5) @ swap a, b;", "cx a, b; csx b, a; cx a, b;"},
      {"pow(0.5) @ ccx a, b, c;", "ctrl @ csx a, b, c;"},
      {"pow(0.5) @ p(3*pi/2) a;", "tdg a;"},
      {"inv @ pow(0.5) @ z a;", "sdg a;"},
      {"pow(0.5) @ inv @ z a;", "s a;"},
      {"pow(0.5) @ gphase(pi);", "gphase(pi/2);"},
      {"pow(2**40) @ cp(pi/2**41) a, b;", "cs a, b;"},
      {"rx(arccos(0.5) + asin(1) - log(exp(2))) a;", "rx(5*pi/6 - 2) a;"},
      {"rx(tan(atan(0.3)) + sqrt(2)**2 + 2**-1) a;", "rx(2.8) a;"},
      {"rx(acos(sqrt(2)*sqrt(0.5)) + sin(1)**2 + cos(1)**2) a;", "rx(log(euler)) a;"},
      {"rx(pi / 2**70 * 2.0**69) a;", "rx(pi/2) a;"},
      {"angle[4] t = 7*pi/8; t += pi/8 + 0.01; rx(t / 2) a;", "rx(pi/2) a;"},
      {"rx(int(7/2)) a; for int i in [1:1] rx(i/2) a;", "rx(3.5) a;"},
      {"gate k p { sx p; } gate sx p { z p; sx p; } k a; sx b;", "sx a; z b; sx b;"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const Circuit left = on_three_qubits(row.first), right = on_three_qubits(row.second);
    const std::vector<Complex> first = unitary_of(left), second = unitary_of(right);
    const double bound = total_error(left) + total_error(right);
    double largest = 0;
    for (size_t k = 0; k < first.size(); ++k) largest = std::max(largest, std::abs(first[k] - second[k]));
    CHECK(largest <=
          bound + 2e-16 * static_cast<double>(left.instructions.size() + right.instructions.size()));
    CHECK(bound < 1e-11);
  }
}

TEST_CASE("cancellation in an angle shows in its error") {
  const Unitary gate = only_gate("p((1e24 + 0.1) - 1e24) a;");
  CHECK(gate.error > 1e-15);
  CHECK(std::abs(gate.matrix[3] - std::polar(1.0, 0.1)) <= gate.error);
}

TEST_CASE("in OpenQASM 2, ^ is a power and all division is real") {
  for (const string start : {"OPENQASM 2.0;", "include \"qelib1.inc\";"}) {
    const Circuit circuit = read(start + "qreg input[1]; u1(-2^2/8 + 2^3^0 + 1/2) input;");
    CHECK(std::get<Unitary>(circuit.instructions.at(0)).matrix == only_gate("p(2) a;").matrix);
  }
}

}  // namespace
}  // namespace ketseal::qasm_test
