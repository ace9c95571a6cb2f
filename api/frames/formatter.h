#pragma once

#include <deque>
#include <string>

#include "api/frames/sampler.h"
#include "oplog/shots/writer.h"

namespace ketseal {

// Turns a sampler's pieces into one file's bytes, on all its threads where that pays.
class ShotFormatter {
 public:
  struct Layout {
    shots::Format format = shots::Format::text01;
    ShotPart part = ShotPart::all;
    bool observables_first = false;
  };

  ShotFormatter(const ShotSampler& sampler, const Batch& batch, const Layout& layout, const Sink& sink);

  // As in frames::Consumer.
  void prepare(const frames::Piece& piece);
  void deliver(const frames::Piece& piece);
  void finish() { in_order_.finish(); }

 private:
  struct Slot {
    Slot(const Layout& layout, const shots::Columns& columns);
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;

    std::string bytes;
    shots::Writer writer;
  };

  frames::Shape shape_;
  ShotPart part_;
  Sink sink_;
  shots::Writer in_order_;
  std::deque<Slot> slots_;  // With none, each piece is formatted as it is delivered.
};

}  // namespace ketseal
