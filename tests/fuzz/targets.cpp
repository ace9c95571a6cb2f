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
#include "compiler/compiler.h"
#include "oplog/bound.h"
#include "oplog/reader.h"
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

std::string text_of(const Oplog& log) {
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
}

auto chosen_target() {
  const std::map<std::string, void (*)(const std::string&)> targets = {{"qasm", fuzz_qasm},
                                                                       {"oplog", fuzz_oplog},
                                                                       {"observable", fuzz_observable},
                                                                       {"certificate", fuzz_certificate}};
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
