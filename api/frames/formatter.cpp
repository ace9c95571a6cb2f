#include "api/frames/formatter.h"

namespace ketseal {

ShotFormatter::Slot::Slot(const Layout& layout, const shots::Columns& columns)
    : writer(
          layout.format, columns, [this](std::string_view piece) { bytes += piece; },
          layout.observables_first) {}

ShotFormatter::ShotFormatter(const ShotSampler& sampler, const Batch& batch, const Layout& layout,
                             const Sink& sink)
    : shape_(sampler.shape()),
      part_(layout.part),
      sink_(sink),
      in_order_(layout.format, columns_of(shape_, part_), sink, layout.observables_first) {
  // As text, a piece of long rows would take many times its own memory.
  constexpr uint64_t kLongestRowBytes = 2048;
  const bool is_canonical =
      layout.format == shots::Format::b8 && part_ == ShotPart::all && !layout.observables_first;
  const bool splits_groups = layout.format == shots::Format::ptb64 && batch.first % shots::kGroupShots != 0;
  if (is_canonical || splits_groups || sampler.slots() == 1 || batch.blocks(shape_.block_shots()) == 1 ||
      shape_.row_bytes() > kLongestRowBytes) {
    return;
  }
  for (unsigned slot = 0; slot < sampler.slots(); ++slot)
    slots_.emplace_back(layout, columns_of(shape_, part_));
}

void ShotFormatter::prepare(const frames::Piece& piece) {
  if (slots_.empty()) return;
  Slot& slot = slots_[piece.slot];
  slot.bytes.clear();
  slot.writer.write(rows_of(piece, shape_, part_));
  slot.writer.finish();
}

void ShotFormatter::deliver(const frames::Piece& piece) {
  if (slots_.empty()) {
    in_order_.write(rows_of(piece, shape_, part_));
  } else {
    sink_(slots_[piece.slot].bytes);
  }
}

}  // namespace ketseal
