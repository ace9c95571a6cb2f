#pragma once

#include <span>
#include <vector>

#include "compiler/matrix.h"
#include "compiler/pieces.h"

namespace ketseal {

struct Strategy {
  bool fuse = true;
  // A large state is served by the fewest products, and a small one by the fewest ops.
  bool large_state = false;
  double snap_reach = 0;
};

// Turns each gate into its cheapest pieces, and keeps track of where source qubits are and which are still 0.
// Qubits run on wires, which a swap outside all blocks merely exchanges.
class Lowering {
 public:
  Lowering(uint32_t qubits, const Strategy& strategy);

  void add(Unitary gate);
  // Anything but a gate or a final measurement.
  void add(const Op& op);
  void add_error(double error) { segment_.error += error; }
  bool is_zero(Qubit source) const { return !live_[wire_of_[source]]; }
  bool in_block() const { return depth_ > 0; }

  // Numbers the wires in use, and leaves out the others.
  FusedCircuit finish(Header header, std::span<const Measure> final_measurements);

 private:
  bool known_zero(Qubit wire) const { return !in_block() && !live_[wire]; }
  void add_diagonal(const Unitary& gate);
  void add_term(std::span<const Qubit> wires, std::span<const Complex> phases);
  void add_one_qubit(Qubit wire, const SmallMatrix& matrix);
  void add_piece(Piece piece);
  void multiply_phase(Complex phase);
  void end_segment();

  Strategy strategy_;
  std::vector<Qubit> wire_of_;
  std::vector<bool> live_;  // By wire: some piece has it.
  unsigned depth_ = 0;
  Segment segment_;
  std::vector<std::variant<Segment, Op>> parts_;
};

bool is_swap(std::span<const Complex> matrix);
bool is_flip(std::span<const Complex> matrix);

}  // namespace ketseal
