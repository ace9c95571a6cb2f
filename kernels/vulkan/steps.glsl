// The steps of interface.h, on the amplitudes that one invocation holds in registers.
// SwiftShader's compile time grows steeply with the branches in a loop. &&, || and ?: are branches too, so
// all() and mix() stand in for them here.

const uint kRegisters = 1u << kSlots;

layout(binding = kBindingInput) readonly buffer Rows { uvec4 rows[]; };
layout(binding = kBindingInput) readonly buffer Entries { Amplitude entries[]; };

Amplitude held[kRegisters];
uint first_overflow = ~0u;
uint turns = 0;
uint faults = 0;

struct Step {
  uint kind;
  uint terms;
  uint selectors;
  uint slots;
  uint op;
  uvec2 controls;
  uint table;
  uint flips;
  uint registers;
  uvec2 selector_places;
};

Step read_step(uint row) {
  uvec4 head = rows[row];
  uvec4 tail = rows[row + 1];
  StepRecord record = StepRecord(head.x, head.y, head.z, head.w, tail.x, tail.y, tail.z, tail.w);
  uvec4 shape = (uvec4(record.shape) >> uvec4(0, 8, 16, 24)) & 0xffu;
  return Step(shape.x, shape.y, shape.z, shape.w, record.op, uvec2(record.controls_low, record.controls_high),
              arguments.first_entry + record.table, record.moves & 0xffffu, record.moves >> 16,
              uvec2(record.selectors_low, record.selectors_high));
}

uint entries_per_term(Step step) {
  return 1u << (bitCount(step.slots) + step.selectors);
}

bool well_formed(Step step) {
  uint sums = uint(step.kind >= kStepRealTerms);
  uvec4 fields = uvec4(step.kind, step.terms, step.selectors, step.table);
  uvec4 least = uvec4(kStepFlip, sums, 0, 0);
  uvec4 most = uvec4(kStepTerms, sums * kMaxTerms, sums * kMaxSelectors, entries.length());
  uint any_slots = kRegisters - 1;
  uint any_flips = 0x1111u * any_slots;
  uint strays = (step.slots & ~any_slots) | (step.flips & ~any_flips) | (step.registers >> kRegisters);
  uint needed = uint(step.kind == kStepShears) * kSlots + step.terms * entries_per_term(step);
  bool in_range = clamp(fields, least, most) == fields;
  return all(bvec3(in_range, strays == 0, step.table + needed <= entries.length()));
}

// The number of the register that is `pair` with a 0 put in at this slot.
uint with_zero_at(uint pair, uint slot) {
  return pair + (pair >> slot << slot);
}

void note_excess(uint excesses, uint op) {
  first_overflow = min(first_overflow, mix(op, ~0u, excesses == 0));
}

Amplitude pick(bool first, Amplitude a, Amplitude b) {
  return mix(b, a, equal(Amplitude(first), Amplitude(1)));
}

void flip(uint slots, uint registers) {
  UNROLLED(slot, kSlots) {
    if ((slots >> slot & 1) != 0) {
      UNROLLED(pair, kRegisters / 2) {
        uint zero = with_zero_at(pair, slot);
        uint one = zero | (1u << slot);
        bool swaps = (registers >> zero & 1) != 0;
        Amplitude a = held[zero];
        Amplitude b = held[one];
        held[zero] = pick(swaps, b, a);
        held[one] = pick(swaps, a, b);
      }
    }
  }
}

// a + factor * b. The entry 1 rounds nothing, and an imaginary part of 0 adds nothing.
Amplitude sheared(Amplitude a, Part factor, Amplitude b, inout uint excesses) {
  Sum re = add(widen(a.RE), rounded_product(b.RE, factor));
  Sum im = add(widen(a.IM), rounded_product(b.IM, factor));
  excesses |= excess(re) | excess(im);
  return Amplitude(Part(re), Part(im));
}

void apply_shears(Step step) {
  uint op = step.op;
  UNROLLED(slot, kSlots) {
    if ((step.slots >> slot & 1) != 0) {
      Amplitude factors = entries[step.table + slot];
      uint excesses = 0;
      UNROLLED(pair, kRegisters / 2) {
        uint zero = with_zero_at(pair, slot);
        uint one = zero | (1u << slot);
        Amplitude a = held[zero];
        Amplitude b = held[one];
        held[zero] = sheared(a, factors.RE, b, excesses);
        held[one] = sheared(b, factors.IM, a, excesses);
      }
      note_excess(excesses, op++);
    }
  }
}

uint selected_number(Step step, uvec2 index) {
  uint number = 0;
  uint places = step.selector_places.x;
  for (uint k = 0; k < step.selectors; ++k, ++turns) {
    places = mix(places, step.selector_places.y, k == kSelectorsPerWord);
    number |= (mix(index.x, index.y, (places & 32u) != 0) >> (places & 31u) & 1) << k;
    places >>= kPlaceBits;
  }
  return number;
}

// The bits of a register's number that `slots` names, packed.
uint entry_offset(uint register, uint slots) {
  uint offset = 0;
  UNROLLED(slot, kSlots) {
    uint weight = (slots >> slot & 1) << bitCount(slots & ((1u << slot) - 1));
    offset += (register >> slot & 1) * weight;
  }
  return offset;
}

void apply_terms(Step step, uvec2 index) {
  uint table = step.table + (selected_number(step, index) << bitCount(step.slots));
  Sum re[kRegisters];
  Sum im[kRegisters];
  UNROLLED(r, kRegisters) re[r] = im[r] = Sum(0);

  uint term = 0;
  do {
    flip(step.flips >> (kFlipBits * term), step.registers);
    Amplitude entry[kRegisters];
    UNROLLED(r, kRegisters) {
      entry[r] = entries[table + entry_offset(r, step.slots)];
      re[r] = add(re[r], rounded_product(held[r].RE, entry[r].RE));
      im[r] = add(im[r], rounded_product(held[r].IM, entry[r].RE));
    }
    if (step.kind != kStepRealTerms) {
      UNROLLED(r, kRegisters) {
        re[r] = subtract(re[r], rounded_product(held[r].IM, entry[r].IM));
        im[r] = add(im[r], rounded_product(held[r].RE, entry[r].IM));
      }
    }
    table += entries_per_term(step);
  } while (++term < step.terms);
  turns += term;

  uint excesses = 0;
  UNROLLED(r, kRegisters) {
    bool touched = (step.registers >> r & 1) != 0;
    held[r] = pick(touched, Amplitude(Part(re[r]), Part(im[r])), held[r]);
    excesses |= mix(0u, excess(re[r]) | excess(im[r]), touched);
  }
  note_excess(excesses, step.op);
}

// `index` is that of register 0.
void apply_step(uint row, uvec2 index) {
  Step step = read_step(row);
  ++turns;
  bool runs = well_formed(step);
  faults |= uint(!runs) * kFaultRecord;
  if (!all(bvec2(runs, (index & step.controls) == step.controls))) {
    turns += step.selectors + step.terms;
  } else if (step.terms != 0) {
    apply_terms(step, index);
  } else {
    flip(step.flips, step.registers);
    if (step.kind == kStepShears) apply_shears(step);
  }
}
