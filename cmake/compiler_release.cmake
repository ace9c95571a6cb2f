# Writes OUTPUT, the source file that names the compiler's release: VERSION and a digest of the files SOURCES.
# With the digest, two builds that might compile differently never pass for one release.

list(SORT SOURCES)
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE "${OUTPUT}" "#include \"api/program.h\"

const std::string_view ketseal::kCompilerRelease = \"${VERSION}+${digest}\";
")
