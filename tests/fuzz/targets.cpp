// libFuzzer's entry point for every reader. KETSEAL_FUZZ names the target. A reader may refuse its input with
// an Error; anything else that it throws is a finding, and so is accepted input that does not survive
// writing.
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

#include "certs/conformance_statement.h"
#include "certs/envelope.h"
#include "certs/run_statement.h"
#include "certs/statement.h"
#include "compiler/compiler.h"
#include "compiler/stim/stim.h"
#include "compiler/temper/compiler.h"
#include "oplog/bound.h"
#include "oplog/frames/reader.h"
#include "oplog/frames/writer.h"
#include "oplog/reader.h"
#include "oplog/shots/reader.h"
#include "oplog/shots/writer.h"
#include "oplog/temper/text.h"
#include "oplog/writer.h"
#include "support/error.h"

namespace ketseal {
namespace {

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

// `rewrite` reads a text and writes it out. What it writes, it must read and write again unchanged.
template <class Rewrite>
void require_stable(const std::string& text, const Rewrite& rewrite) {
  const std::optional<std::string> written = unless_refused([&] { return rewrite(text); });
  if (written) require(rewrite(*written) == *written, "what was written reads back the same");
}

template <class Log>
std::string text_of(const Log& log) {
  std::string text;
  write_oplog(log, [&](std::string_view bytes) { text += bytes; });
  return text;
}

std::string rewrite_oplog(const std::string& text) {
  std::istringstream stream(text);
  const Oplog log = read_oplog(stream, "fuzz.oplog");
  require(rounding_bound(log) >= 0, "the bound is a number");
  return text_of(log);
}

void fuzz_oplog(const std::string& text) {
  require_stable(text, rewrite_oplog);
  // A space at the end of a line keeps it from the reader's fast path.
  std::string spaced;
  for (const char byte : text + '\n') spaced += byte == '\n' ? " \n" : std::string(1, byte);
  require(unless_refused([&] { return rewrite_oplog(text); }) ==
              unless_refused([&] { return rewrite_oplog(spaced); }),
          "the fast path agrees with the JSON parser");
}

void fuzz_qasm(const std::string& text) {
  const CompileOptions options{
      .width = text.size() % 3 == 0 ? 64U : 0U, .max_trips = 3, .fuse = text.size() % 4 != 0};
  const auto compiled = unless_refused([&] { return compile(Source{"fuzz.qasm", text}, options); });
  if (!compiled) return;
  const std::string written = text_of(compiled->log);
  require(rewrite_oplog(written) == written, "a compiled op-log reads back the same");
}

frames::Oplog read_frames(const std::string& text) {
  std::istringstream stream(text);
  return frames::read_oplog(stream, "fuzz.oplog");
}

void fuzz_frames(const std::string& text) {
  require_stable(text, [](const std::string& log) { return text_of(read_frames(log)); });
}

void fuzz_stim(const std::string& text) {
  const auto log = unless_refused([&] { return compile_stim({"fuzz.stim", text}); });
  if (log) require(read_frames(text_of(*log)) == *log, "a compiled op-log reads back the same");
}

// The first byte chooses the format, and the second the number of bits.
void fuzz_shots(const std::string& input) {
  if (input.size() < 2) return;
  const auto format = static_cast<shots::Format>(static_cast<uint8_t>(input[0]) % 6);
  const uint64_t bits = static_cast<uint8_t>(input[1]);
  const shots::Columns columns{bits / 3, bits / 2, bits - bits / 3 - bits / 2};
  require_stable(input.substr(2), [&](const std::string& text) {
    std::istringstream stream(text);
    std::vector<uint8_t> rows(shots::kGroupShots * columns.bytes());
    const size_t count = shots::Reader(stream, "fuzz", format, columns).read(rows, shots::kGroupShots);
    std::string written;
    shots::Writer writer(format, columns, [&](std::string_view bytes) { written += bytes; });
    writer.write(shots::whole_rows(rows.data(), count, bits));
    writer.finish();
    return written;
  });
}

temper::Oplog read_temper(const std::string& text) {
  std::istringstream stream(text);
  return temper::read_oplog(stream, "fuzz.oplog");
}

void fuzz_temper(const std::string& text) {
  require_stable(text, [](const std::string& log) { return text_of(read_temper(log)); });
}

// The first line is the lattice, the second the field and the third the betas.
void fuzz_couplings(const std::string& text) {
  const auto log = unless_refused([&] {
    std::istringstream stream(text);
    std::string lattice, field, betas, couplings;
    for (std::string* line : {&lattice, &field, &betas}) std::getline(stream, *line);
    std::getline(stream, couplings, '\0');
    return temper::compile({.lattice = temper::parse_lattice(lattice),
                            .couplings = Source{"fuzz.txt", couplings},
                            .field = temper::parse_field(field),
                            .betas = temper::parse_betas(betas),
                            .sweeps = 10});
  });
  if (log)
    require(text_of(read_temper(text_of(*log))) == text_of(*log), "a compiled op-log reads back the same");
}

void fuzz_observable(const std::string& text) {
  require_stable(text, [](const std::string& sum) { return to_text(parse_observable(sum, "fuzz")); });
}

// Base64 would hide a statement from the fuzzer, so the input also stands for a bare one.
void fuzz_certificate(const std::string& text) {
  const std::optional<Envelope> envelope = unless_refused([&] { return parse_envelope(text, "fuzz"); });
  if (envelope) find_signer(*envelope, std::array{PublicKey{}});
  const std::string& statement = envelope ? envelope->statement : text;
  require_stable(statement,
                 [](const std::string& json) { return to_json(parse_run_statement(json, "fuzz")); });
  require_stable(statement,
                 [](const std::string& json) { return to_json(parse_conformance_statement(json, "fuzz")); });
  require_stable(statement, [](const std::string& json) {
    const Statement parsed = parse_statement(json, "fuzz");
    const auto* batch = std::get_if<BatchStatement>(&parsed);
    return batch != nullptr ? to_json(*batch) : json;
  });
}

auto chosen_target() {
  const std::map<std::string, void (*)(const std::string&)> targets = {{"qasm", fuzz_qasm},
                                                                       {"oplog", fuzz_oplog},
                                                                       {"observable", fuzz_observable},
                                                                       {"certificate", fuzz_certificate},
                                                                       {"stim", fuzz_stim},
                                                                       {"frames", fuzz_frames},
                                                                       {"shots", fuzz_shots},
                                                                       {"couplings", fuzz_couplings},
                                                                       {"temper", fuzz_temper}};
  const char* name = secure_getenv("KETSEAL_FUZZ");
  require(name != nullptr && targets.contains(name), "KETSEAL_FUZZ names a target");
  return targets.at(name);
}

}  // namespace
}  // namespace ketseal

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = ketseal::chosen_target();
  target({data, data + size});
  return 0;
}
