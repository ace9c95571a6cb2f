#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ketseal::frames {

// A stabilizer state U|0>, held as the row U†PU of each Pauli P. A gate then multiplies a row or two, and a
// certain outcome is the sign of one.
class Tableau {
 public:
  // Throws a memory error if it does not fit.
  explicit Tableau(uint32_t qubits);

  void h(uint32_t qubit);
  void s(uint32_t qubit);
  void cx(uint32_t control, uint32_t target);
  void cz(uint32_t first, uint32_t second);
  void pauli(uint32_t pauli);
  // In the Z basis. An outcome that would be random is 0.
  bool measure(uint32_t qubit);
  // Stops keeping this row up. No gate may follow on its qubit, nor a measurement if it is the row of Z.
  void forget(uint32_t pauli);

  // What a copy or a comparison goes through.
  size_t words() const { return words_.size(); }
  // Whether U is the same, and not only the state. Both have as many qubits, and have forgotten no row.
  bool operator==(const Tableau& other) const;

 private:
  // Of 64 qubits.
  struct Word {
    uint64_t x = 0, z = 0;
    bool operator==(const Word&) const = default;
  };

  // i^phase X^x Z^z. Rows of local circuits are mostly zeros, so each says which of its 64 chunks are not.
  struct Row {
    uint64_t chunks = 0;
    uint32_t place = 0;  // Of its words, counted in rows.
    uint32_t phase = 0;
  };

  struct Turn;

  Word* words_of(const Row& row) { return &words_[row.place * row_words_]; }
  const Word* words_of(const Row& row) const { return &words_[row.place * row_words_]; }

  void multiply(Row& row, const Row& by);
  static void apply(const Turn& turn, Row& row, Word* words);

  size_t chunk_words_, row_words_;
  std::vector<Row> rows_;       // By Pauli.
  std::vector<uint32_t> kept_;  // The Paulis whose rows a measurement goes through.
  size_t forgotten_ = 0;        // Among those.
  std::vector<Word> words_;
};

}  // namespace ketseal::frames
