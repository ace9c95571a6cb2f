#include "cli/options.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"
#include "support/openssl.h"

namespace ketseal::cli {
namespace {

std::string first_line(const std::string& path) {
  constexpr uint64_t kFileBytes = 1U << 20;
  const std::string file = read_file(path, kFileBytes);
  const std::string_view text = without_bom(file);
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

std::string find_passphrase(bool ask_twice) {
  if (const char* text = secure_getenv("KETSEAL_PASSPHRASE")) return text;
  if (isatty(STDIN_FILENO) == 0) {
    throw Error(ErrorKind::usage,
                "the key needs a passphrase, and there is no terminal to ask on; give "
                "--passphrase-file FILE, or set KETSEAL_PASSPHRASE");
  }
  std::array<char, 1024> typed{};
  if (OPENSSL(EVP_read_pw_string)(typed.data(), typed.size() - 1, "Passphrase: ", ask_twice ? 1 : 0) != 0) {
    throw Error(ErrorKind::usage,
                ask_twice ? "the passphrase was not typed twice alike" : "no passphrase was typed");
  }
  return typed.data();
}

}  // namespace

void expected(std::string_view what, std::string_view found) {
  throw Error(ErrorKind::usage, fmt::format("found {}, expected {}", quote_briefly(found), what));
}

uint64_t parse_integer(std::string_view text, uint64_t lowest, uint64_t highest) {
  uint64_t value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  if (failure != std::errc() || end != text.end() || value < lowest || value > highest) {
    expected(fmt::format("a whole number from {} to {}", lowest, highest), text);
  }
  return value;
}

Option threads_option(unsigned& threads) {
  constexpr unsigned kThreads = 1024;
  return {"--threads", "N", "Use N threads (default: one for each processor)",
          integer_into(threads, 1, kThreads)};
}

Option passphrase_option(Passphrase& passphrase, bool ask_twice) {
  passphrase = [ask_twice] { return find_passphrase(ask_twice); };
  return {"--passphrase-file", "FILE", "The key's passphrase (default: $KETSEAL_PASSPHRASE, or ask)",
          [&passphrase](const std::string& path) { passphrase = [path] { return first_line(path); }; }};
}

}  // namespace ketseal::cli
