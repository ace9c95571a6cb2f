ketseal_kernel(Frames frames/frames.comp)
ketseal_kernel(FrameRows frames/rows.comp)
