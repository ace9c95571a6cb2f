// Runs a Bell pair, signs the run and verifies it. It writes its files to the current folder.

#include <iostream>

#include "api/ketseal.h"

int main() try {
  const ketseal::Program program = ketseal::compile_program(
      {.path = "bell", .text = R"(include "stdgates.inc"; qubit[2] q; h q[0]; cx q[0], q[1];)"});
  const ketseal::KeyFiles keys = ketseal::keygen("lab");

  const ketseal::Run run = ketseal::run(program, {.observables = {ketseal::load_observable("Z0*Z1 + X0*X1")},
                                                  .signing = {{.key = keys.private_key, .base = "pair"}}});
  const ketseal::Estimate& sum = run.expectations[0];
  std::cout << "ZZ + XX = " << sum.value << " within " << ketseal::format_bound(sum.bound) << '\n';

  const ketseal::VerifiedRun verified = ketseal::verify("pair.cert.json", {.public_keys = {keys.public_key}});
  std::cout << "verified " << verified.statement.results.state_digest << '\n';
} catch (const ketseal::Error& error) {
  std::cerr << error.what() << '\n';
  return ketseal::exit_status(error.kind);
}
