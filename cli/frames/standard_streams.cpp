#include "cli/frames/standard_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "api/frames/program.h"
#include "cli/output.h"

namespace ketseal::cli {

Source read_standard_input() {
  if (isatty(STDIN_FILENO) != 0)
    tell("note", "reading a circuit from the terminal, up to Ctrl-D; --in FILE reads a file");
  Source source{"<stdin>"};
  std::string piece(size_t{1} << 16, '\0');
  // The compiler refuses what is past the limit.
  while (std::feof(stdin) == 0 && source.text.size() <= kMaxStimFileBytes) {
    source.text.append(piece, 0, std::fread(piece.data(), 1, piece.size(), stdin));
    if (std::ferror(stdin) != 0) throw file_error("read", "the standard input");
  }
  return source;
}

bool standard_output_is_file() {
  std::error_code missing;
  return std::filesystem::is_regular_file(kStandardOutput, missing);
}

Sink standard_output() {
  // A larger pipe lets its reader work while the next shots are made. Any other file refuses this.
  fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 << 20);
  return [](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
      if (written < 0) throw file_error("write", "the standard output");
      bytes.remove_prefix(static_cast<size_t>(written));
    }
  };
}

}  // namespace ketseal::cli
