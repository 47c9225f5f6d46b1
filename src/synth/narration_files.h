#pragma once

#include "io/outputs.h"
#include "tacodca/synth.h"

namespace tacodca::synth {

void declare_files(io::Outputs& outputs, const NarrationFiles& files);

/// Turns off the work that none of the files needs.
void spare_work(SpeakOptions& options, const NarrationFiles& files);

}  // namespace tacodca::synth
