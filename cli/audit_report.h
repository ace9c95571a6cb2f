#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "api/audit.h"
#include "cli/output.h"
#include "support/files.h"

namespace ketseal::cli {

// The answer to "do the results replay?", in words that suit the certificate's kind.
std::string_view describe_replayed(const Examined& certificate);
// All that speaks against a certificate, a sentence each.
std::vector<std::string> faults_of(const Examined& certificate);

// How often each answer to one question came. Yes is always there.
template <class Answer>
std::map<Answer, uint64_t> count_answers(const std::vector<Finding>& findings, Answer Finding::*question) {
  std::map<Answer, uint64_t> counts = {{Answer::yes, 0}};
  for (const Finding& finding : findings) ++counts[finding.*question];
  return counts;
}

void print_audit(Output& output, const AuditReport& report);
// Adds members to the open object.
void write_members(Json& json, const AuditReport& report);
void write_junit(const Sink& sink, const AuditReport& report);
// One page, which loads nothing else.
void write_html(const Sink& sink, const AuditReport& report);

}  // namespace ketseal::cli
