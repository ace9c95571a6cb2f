#include "oplog/lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "oplog/limits.h"
#include "oplog/spelling.h"
#include "support/files.h"

namespace ketseal {

std::optional<std::string_view> Lines::next() {
  while (start_ < buffer_.size() || fill()) {
    std::string_view line = take_line();
    if (number_ == 1) line = without_bom(line);
    if (line.find_first_not_of(" \t\r") != std::string_view::npos) return line;
  }
  return std::nullopt;
}

JsonValue Lines::header() {
  const std::optional<std::string_view> first = next();
  if (!first) throw Error(ErrorKind::input, end(), "expected an op-log's header, found the end of the file");
  const JsonValue line = parse(*first);
  if (line["format"].string() != kOplogFormat) line["format"].expected(json_quote(kOplogFormat));
  return line;
}

bool Lines::fill() {
  constexpr size_t kPiece = 1U << 16;
  buffer_.erase(0, std::exchange(start_, 0));
  const size_t kept = buffer_.size();
  buffer_.resize(kept + kPiece);
  text_.read(&buffer_[kept], kPiece);
  if (text_.bad()) throw file_error("read", name_);
  buffer_.resize(kept + static_cast<size_t>(text_.gcount()));
  return buffer_.size() > kept;
}

std::string_view Lines::take_line() {
  size_t length = 0;
  do {
    length = std::min(buffer_.find('\n', start_ + length), buffer_.size()) - start_;
    if (length > limits::kLineBytes) {
      throw Error(ErrorKind::limit, end(),
                  fmt::format("the line is longer than the limit of {} bytes", limits::kLineBytes));
    }
  } while (start_ + length == buffer_.size() && fill());
  const std::string_view line(&buffer_[start_], length);
  start_ = std::min(start_ + length + 1, buffer_.size());
  ++number_;
  return line;
}

}  // namespace ketseal
