#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "certs/base64.h"
#include "certs/envelope.h"
#include "certs/keys.h"
#include "certs/run_statement.h"
#include "certs/sha256.h"
#include "tests/common/scratch.h"

using namespace ketseal;
using test::failure_of;
using test::ScratchFolder;

namespace {

std::string pem(const std::string& label, const std::string& body) {
  return "\xEF\xBB\xBF-----BEGIN " + label + "-----\r\n" + body + "\r\n-----END " + label + "-----";
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("SHA-256 and the RFC 6962 tree give known answers") {
  CHECK(to_hex(Sha256().add("a").add("bc").finish()) ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string bytes = "abc";
  std::vector<Digest> leaves;
  for (const char& byte : bytes) leaves.push_back(leaf_digest(std::as_bytes(std::span(&byte, 1))));
  CHECK(to_hex(tree_root(leaves)) == "36642e73c2540ab121e3a6bf9545b0a24982cd830eb13d3cd19de3ce6c021ec1");
}

TEST_CASE("base64 takes both alphabets and nothing else") {
  CHECK(to_base64("\xfb\xff") == "+/8=");
  for (const char* text : {"+/8=", "+/8", "-_8="}) CHECK(from_base64(text) == "\xfb\xff");
  CHECK(from_base64("") == "");
  for (const char* text : {"A", "A===", "AA=A", "AA A", "    AAAA", "AAA\n", "AA*A", "AAA\xc3"}) {
    CAPTURE(text);
    CHECK_FALSE(from_base64(text).has_value());
  }
}

TEST_CASE_FIXTURE(ScratchFolder,
                  "the first key of RFC 8032 gives its signature and its OpenSSH fingerprint") {
  const PrivateKey key = load_private_key(
      write("k.key", pem("PRIVATE KEY", "MC4CAQAwBQYDK2VwBCIEIJ1hsZ3v/VpguoRK9JLsLMREScVpezJpGXA7rAMcrn9g")));
  CHECK(load_public_key(write(
            "k.pub", pem("PUBLIC KEY", "MCowBQYDK2VwAyEA11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo="))) ==
        key.public_key);
  CHECK(fingerprint(key.public_key) == "SHA256:bbXpuKG6zhzdmnxq256TlqzFBzRl2f6OOg722cYNbU8");
  const std::string signature = sign(key, "");
  CHECK(to_base64(signature) ==
        "5VZDAMNgrHKQhuLMgG6CioSHfx645dl02HPgZSJJAVVfuIIVkKM7rMYeOXAc+bRr0lv18FlbviRlUUFDjnoQCw==");
  CHECK(signature_holds(key.public_key, "", signature));
  CHECK_FALSE(signature_holds(key.public_key, "x", signature));
  CHECK_FALSE(signature_holds(key.public_key, "", signature.substr(1)));
}

TEST_CASE_FIXTURE(ScratchFolder, "keys are saved once, and a file of another kind is refused") {
  const PrivateKey key = generate_key();
  save_keys(key, path / "k.key", path / "k.pub");
  CHECK(failure_of([&] {
          save_keys(generate_key(), path / "new.key", path / "k.pub");
        }).ends_with("already exists"));
  CHECK_FALSE(std::filesystem::exists(path / "new.key"));
  CHECK(load_private_key(path / "k.key").seed == key.seed);
  CHECK(load_public_key(path / "k.pub") == key.public_key);

  CHECK(failure_of([&] { load_private_key(path / "k.pub"); }).starts_with("input: "));
  CHECK(failure_of([&] { load_public_key(write("empty", "")); }).starts_with("input: "));
  const std::string x25519 =
      pem("PUBLIC KEY", "MCowBQYDK2VuAyEAHokmklGnAlWAfffggoUEI6GS9WC2zuN1SrXKZ4BgPRs=");
  CHECK(failure_of([&] { load_public_key(write("x.pub", x25519)); }).starts_with("input: "));
}

TEST_CASE("an envelope is trusted only through the keys that the caller names") {
  const PrivateKey key = generate_key(), other = generate_key();
  const std::vector keys = {other.public_key, key.public_key};
  const std::string text = seal("{}", key);
  const auto signer = [&](const std::string& file) { return find_signer(parse_envelope(file, "f"), keys); };

  const Envelope envelope = parse_envelope(text, "f");
  CHECK(envelope.statement == "{}");
  CHECK(signature_holds(key.public_key, "DSSEv1 28 application/vnd.in-toto+json 2 {}",
                        envelope.signatures.at(0)));
  CHECK_FALSE(find_signer(envelope, std::span(keys).first(1)).has_value());
  CHECK(signer(text) == key.public_key);
  CHECK(signer(replaced(text, fingerprint(key.public_key), fingerprint(other.public_key))) == key.public_key);
  CHECK(signer(replaced(text, "[{", R"([{"sig":"AAAA","note":1},{)")) == key.public_key);
  CHECK_FALSE(signer(replaced(text, "\"e30=\"", "\"W10=\"")).has_value());

  CHECK(
      failure_of([&] { signer(replaced(text, "in-toto", "other")); }).starts_with("input: f:2:18: expected"));
  CHECK(failure_of([&] { signer(replaced(text, "{", R"({"payload":"e30=",)")); }).ends_with("is repeated"));
  CHECK(failure_of([&] { signer(replaced(text, "\"e30=\"", "\"e!\"")); }) ==
        "input: f:3:14: expected base64, found \"e!\"");
  CHECK(failure_of([&] {
          signer(replaced(text, "[{", "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,{"));
        }).starts_with("limit: "));
}

TEST_CASE("past 65,536 outcomes only the digest of the counts is recorded") {
  const Oplog log = {plain_header(17)};
  Results results;
  const auto record_with = [&](uint64_t outcomes) {
    for (uint64_t k = results.counts.shots.size(); k < outcomes; ++k) {
      results.counts.outcomes.data.push_back(k);
      results.counts.shots.push_back(3);
    }
    return record_results(log, {.shots = 3 * outcomes}, results);
  };
  CHECK(record_with(2).counts_digest ==
        to_hex(Sha256().add("00000000000000000:3\n00000000000000001:3\n").finish()));
  const ResultRecord listed = record_with(kListedCounts), hashed = record_with(kListedCounts + 1);
  CHECK(listed.counts.size() == kListedCounts);
  CHECK(hashed.counts.empty());
  CHECK(hashed.counts_digest != listed.counts_digest);
}
