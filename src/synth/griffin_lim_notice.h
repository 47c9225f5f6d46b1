#pragma once

namespace tacodca::synth {

/// What every front end says of a voice that has no vocoder, unless another was chosen.
inline constexpr const char* kGriffinLimNotice =
    "this voice has no vocoder, so it speaks through Griffin-Lim, which sounds metallic; train one with "
    "`tacodca train --vocoder-only`, or if this file was copied out of a run that has one, use that run";

}  // namespace tacodca::synth
