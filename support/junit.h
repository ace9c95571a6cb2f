#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ketseal {

struct JunitCase {
  enum class Result { passed, failed, skipped };

  std::string group;  // JUnit's class name.
  std::string name;
  Result result = Result::passed;
  std::string message;  // Why it failed or was skipped.
  double seconds = 0;
};

// A JUnit XML report of one suite. Characters that XML cannot hold, and bytes that are not UTF-8, become
// U+FFFD.
std::string junit_xml(std::string_view suite, std::span<const JunitCase> cases);

}  // namespace ketseal
