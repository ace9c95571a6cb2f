# Writes OUTPUT, the source file that embeds the vectors and the suite's digest of specs/conformance.md.
# Takes ROOT (the checkout) and NAMES (the suite's files, from there).

list(SORT NAMES)
foreach(name IN LISTS NAMES)
  file(READ "${ROOT}/${name}" content)
  string(REPLACE "\r\n" "\n" content "${content}")
  string(SHA256 digest "${content}")
  string(APPEND listing "${digest}  ${name}\n")
  if(name MATCHES "\\.jsonl$")
    string(APPEND vectors "${content}")
  endif()
endforeach()
string(SHA256 digest "${listing}")
# A compiler need not take a string of more than 64 KiB, so each line is its own.
string(REPLACE "\n" ")~\",\nR\"~(" vectors "${vectors}")
file(WRITE "${OUTPUT}" "#include \"conformance/cases.h\"

const std::string_view kLines[] = {R\"~(${vectors})~\"};
const std::span<const std::string_view> ketseal::conformance::kVectorLines = kLines;
const std::string_view ketseal::conformance::kSuiteDigest = \"${digest}\";
")
