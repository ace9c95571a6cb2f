#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// The one table of Stim's instructions.
namespace ketseal::stim {

// Bit 0 is X and bit 1 is Z.
enum class Pauli : uint8_t { i, x, z, y };

// From X, Y or Z in either case; otherwise Pauli::i.
Pauli pauli_named(char letter);

// Each says what a gate's `recipe` holds.
enum class Kind : uint8_t {
  unitary1,  // Steps in order of time: H, S, X, Y or Z and the place of its qubit; CX, XC or CZ on the pair.
  unitary2,  // The same.
  controlled,       // The same. A record or a sweep bit may stand where `controls` has Z.
  measure,          // The basis.
  reset,            // The basis.
  measure_reset,    // The basis.
  measure_pair,     // The basis of both qubits.
  measure_product,  // Nothing.
  phase_product,    // Steps, for the one qubit onto whose Z the product is gathered.
  pad,              // Nothing.
  noise1,           // The Paulis that may happen. They have an argument each, or share a single one evenly.
  noise2,           // The same.
  heralded,         // The same.
  error,
  otherwise,
  detector,
  observable,
  qubit_note,  // Notes change no shot.
  note,
  repeat,
};

struct ArgumentCounts {
  unsigned least = 0;
  unsigned most = 0;
};

struct Gate {
  std::string_view name;
  std::string_view aliases;  // Lists are words with a space between.
  Kind kind = Kind::note;
  std::string_view recipe;
  ArgumentCounts arguments;
  std::string_view controls;
};

std::span<const Gate> all_gates();
// By its name or an alias, in either case. Null if there is none.
const Gate* find_gate(std::string_view name);

// Removes the first word of a list, and gives it.
std::string_view take_word(std::string_view& list);

enum TargetKind : uint8_t { kQubit = 1, kPauli = 2, kRecord = 4, kSweep = 8 };
enum class Arguments : uint8_t { probabilities, index, coordinates };

// How the instructions of one kind are written.
struct Syntax {
  unsigned targets = 0;  // A set of TargetKind.
  bool pairs = false;
  bool inverts = false;   // Takes '!'.
  bool products = false;  // Takes '*'.
  Arguments arguments = Arguments::probabilities;
};

Syntax syntax_of(const Gate& gate);

}  // namespace ketseal::stim
