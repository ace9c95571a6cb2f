#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numeric>
#include <random>

#include "compiler/compiler.h"
#include "compiler/qasm/qasm.h"
#include "engine/passes.h"
#include "oplog/bound.h"
#include "support/bits.h"
#include "support/error.h"
#include "verifier/replay.h"

namespace ketseal {
namespace {

Circuit circuit_of(const std::string& body) {
  return read_qasm({"test.qasm", "OPENQASM 2.0; include \"qelib1.inc\";\n" + body}, {});
}

Oplog compiled_log(const std::string& body) {
  return compile(circuit_of(body), {}).log;
}

// Gate by gate in floating point, as written.
std::vector<Complex> ideal_state(const Circuit& circuit) {
  std::vector<Complex> state(bit(circuit.qubits));
  state[0] = 1;
  for (const Instruction& instruction : circuit.instructions) {
    const auto& gate = std::get<Unitary>(instruction);
    const uint64_t controls = mask_of(gate.controls), targets = mask_of(gate.targets),
                   side = bit(gate.targets.size());
    std::array<uint64_t, 4> offsets{};
    for (uint64_t k = 0; k < side; ++k)
      offsets.at(gather(deposit(k, targets), gate.targets)) = deposit(k, targets);
    for (uint64_t index = 0; index < state.size(); ++index) {
      if ((index & (controls | targets)) != controls) continue;
      std::array<Complex, 4> sums{};
      for (uint64_t k = 0; k < side * side; ++k)
        sums[k / side] += gate.matrix[k] * state[index | offsets[k % side]];
      for (uint64_t row = 0; row < side; ++row) state[index | offsets[row]] = sums[row];
    }
  }
  return state;
}

// Gates come in clusters on the same qubits, with right angles among their angles, so that every rewrite
// applies.
std::string random_source(uint32_t qubits, size_t gates, uint64_t seed) {
  struct Kind {
    std::string_view name;
    size_t angles, qubits;
  };
  const std::vector<Kind> kinds = {
      {"h", 0, 1},   {"x", 0, 1},   {"y", 0, 1},    {"t", 0, 1},    {"sx", 0, 1},  {"rx", 1, 1},
      {"ry", 1, 1},  {"rz", 1, 1},  {"u3", 3, 1},   {"u3", 3, 1},   {"cx", 0, 2},  {"cx", 0, 2},
      {"cz", 0, 2},  {"cy", 0, 2},  {"swap", 0, 2}, {"cp", 1, 2},   {"rzz", 1, 2}, {"rxx", 1, 2},
      {"cu3", 3, 2}, {"crz", 1, 2}, {"ccx", 0, 3},  {"cswap", 0, 3}};
  std::mt19937_64 random(seed);
  std::vector<uint32_t> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  std::string text = fmt::format("qreg q[{}];\n", qubits);
  for (size_t k = 0; k < gates; ++k) {
    std::swap(order[0], order[random() % std::min(qubits, 2U)]);
    if (random() % 2 == 0) std::shuffle(order.begin(), order.end(), random);
    const Kind& kind = kinds[random() % kinds.size()];
    if (kind.qubits > qubits) continue;
    text += kind.name;
    for (size_t j = 0; j < kind.angles; ++j) {
      const auto number = static_cast<int>(random() % 17) - 8;
      text += fmt::format("{}{}{}", j == 0 ? '(' : ',', number,
                          std::array{"*pi/4", "*0.377", "*0.9", "e-9"}[random() % 4]);
    }
    text += kind.angles > 0 ? ")" : "";
    for (size_t j = 0; j < kind.qubits; ++j) text += fmt::format("{}q[{}]", j == 0 ? ' ' : ',', order[j]);
    text += ";\n";
  }
  return text;
}

double true_error(const Oplog& log, const std::vector<Complex>& ideal) {
  Request request;
  for (size_t index = 0; index < ideal.size(); ++index) request.amplitudes.push_back(std::to_string(index));
  const std::vector<Fixed> found = verifier::replay(log, request, 2).amplitudes;
  double squares = 0;
  for (size_t index = 0; index < ideal.size(); ++index) {
    const Complex amplitude(static_cast<double>(found[index].re), static_cast<double>(found[index].im));
    squares += std::norm(amplitude / static_cast<double>(log.header.one()) - ideal[index]);
  }
  return std::sqrt(squares);
}

TEST_CASE("the caller's rounding mode changes neither the op-log nor its bounds") {
  const auto compiled = [] {
    const Compiled made = compile(
        Source{"in.qasm", "qubit[2] q; U(1, 2, 3) q; ctrl @ U(0.1, 0.7, 5) q[0], q[1];"}, {.width = 64});
    return std::tuple(std::get<Gate>(made.log.ops.back()).entries, made.translation_bound,
                      rounding_bound(made.log));
  };
  const auto expected = compiled();
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    const bool same = compiled() == expected, kept = std::fegetround() == mode;
    std::fesetround(FE_TONEAREST);
    CHECK(same);
    CHECK(kept);
  }
}

TEST_CASE("a compiled circuit stays within its bound, and the bound is small") {
  struct Size {
    uint32_t qubits;
    size_t gates, seeds;
  };
  for (const Size& size :
       {Size{1, 20, 9}, {2, 9, 60}, {3, 40, 30}, {6, 150, 9}, {14, 260, 6}, {17, 250, 1}}) {
    for (uint64_t seed = 0; seed < size.seeds; ++seed) {
      const Circuit circuit = circuit_of(random_source(size.qubits, size.gates, seed));
      const std::vector<Complex> ideal = ideal_state(circuit);
      for (const CompileOptions& options :
           {CompileOptions{.width = 32}, {.width = 64}, {.width = 32, .fuse = false}}) {
        INFO(size.qubits, " qubits, seed ", seed, ", width ", options.width, ", fusing ", options.fuse);
        const Compiled compiled = compile(circuit, options);
        const double bound = total_bound(compiled.rounding_bound, compiled.translation_bound);
        // The ideal state has a floating-point error of its own.
        CHECK(true_error(compiled.log, ideal) <= bound + 1e-15);
        CHECK(bound < (options.width == 32 ? 1e-3 : 1e-10));
      }
    }
  }
}

TEST_CASE("prepaid gains do not overflow the most concentrated state") {
  std::string body = "qreg q[15];\n";
  for (int qubit = 1; qubit < 15; ++qubit) body += fmt::format("h q[{0}]; cx q[{0}],q[0];\n", qubit);
  body += "h q[0]; ccx q[1],q[2],q[0]; h q; ccx q[1],q[2],q[0]; h q; ccx q[1],q[2],q[0]; h q;";
  const Circuit circuit = circuit_of(body);
  CHECK(true_error(compile(circuit, {}).log, ideal_state(circuit)) < 1e-5);
}

TEST_CASE("qubits that only wait, are reset or see gates that cancel cost nothing") {
  const Oplog log = compiled_log(R"(qreg q[50]; creg c[2];
      reset q; x q; h q[7]; measure q[7] -> c[0]; if (c == 1) x q[8]; y q; x q; y q; reset q[9];
      cx q[20],q[21]; cx q[20],q[21]; measure q[9] -> c[1];)");
  CHECK(log.header.qubits == 2);
  CHECK(log.header.layout[8] == 1);
  CHECK(log.header.readout.empty());
}

TEST_CASE("pulses that cancel round a measurement in a loop cost nothing") {
  const std::string text =
      "qubit[40] q; bit c; h q[0]; c = measure q[0]; while (c) { x q[1:39]; h q[0]; c = measure q[0]; x "
      "q[1:38]; }";
  CHECK(compile(Source{"test.qasm", text}, {}).log.header.qubits == 2);
}

TEST_CASE("a swap outside all blocks only changes the layout") {
  const Oplog log =
      compiled_log("qreg q[3]; x q[0]; swap q[0],q[1]; cx q[1],q[2]; cx q[2],q[1]; cx q[1],q[2];");
  CHECK(log.ops.size() == 1);
  CHECK(log.header.layout == std::vector<std::optional<Qubit>>{std::nullopt, std::nullopt, 0});
}

TEST_CASE("a measurement is final unless a later op uses its qubit or its bit") {
  const std::string start = "qreg q[2]; creg c[2]; h q; measure q[0] -> c[0]; ";
  CHECK_FALSE(is_dynamic(compiled_log(start + "h q[1]; measure q[0] -> c[1]; measure q[1] -> c[0];")));
  CHECK(is_dynamic(compiled_log(start + "h q[0];")));
  CHECK(is_dynamic(compiled_log(start + "if (c == 1) x q[1];")));
  CHECK(compiled_log(start + "measure q[1] -> c[0]; h q[1];").header.readout.empty());
}

TEST_CASE("the tolerance chooses the width") {
  const Circuit circuit = circuit_of(random_source(6, 100, 1));
  CHECK(compile(circuit, {}).log.header.width == 32);
  const Compiled fine = compile(circuit, {.tolerance = 1e-10});
  CHECK(fine.log.header.width == 64);
  CHECK(fine.rejected_bound > 1e-10);
  CHECK_THROWS_WITH_AS(compile(circuit, {.tolerance = 1e-30}), doctest::Contains("even at width 64"), Error);
}

TEST_CASE("without fusing, each gate is one op with its line") {
  const Compiled compiled =
      compile(circuit_of("qreg q[2];\nh q[0];\nh q[0];\n\nswap q[0],q[1];"), {.fuse = false});
  CHECK(compiled.lines == std::vector<uint32_t>{3, 4, 6});
  CHECK(compiled.log.ops.size() == 3);
}

TEST_CASE("layers of a chain become few passes and few tables") {
  std::string body = "qreg q[26];\n";
  for (int layer = 0; layer < 6; ++layer) {
    body += "rx(0.7) q;\n";
    for (int k = 0; k < 25; ++k) body += fmt::format("rzz(0.3) q[{}],q[{}];\n", k * 2 % 25, k * 2 % 25 + 1);
  }
  const Oplog log = compiled_log(body);
  CHECK(log.ops.size() < 2 * 6 * 26);
  CHECK(plan_passes(log.ops, 0, log.ops.size(), {low_bits(26), 15, 5}).size() <= 8);
}

}  // namespace
}  // namespace ketseal
