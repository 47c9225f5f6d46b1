#pragma once

#include <functional>

#include "tasks/postnet_frames.h"

namespace tacodca::tasks {

/// Trains the postnet alone, against a discriminator between the voice's free-running frames and the
/// recordings (after Kaneko et al. 2017). Teacher forcing never shows how a voice drifts from its speaker
/// once it hears only itself. Returns false, with the weights part-way, when `should_stop` is true of a step.
bool train_postnet(model::Voice& voice, std::span<const SpeakerFrames> speakers,
                   const config::TrainSettings& train, const std::function<bool(std::int64_t)>& should_stop);

/// train_postnet() for a run's best voice, unless that voice has had it. It takes seconds, so it keeps no
/// checkpoint, and a stop leaves the file as it was.
bool finish_postnet(const std::filesystem::path& file, at::Device device, const data::Dataset& dataset,
                    const config::TrainSettings& train, const std::function<bool(std::int64_t)>& should_stop);

}  // namespace tacodca::tasks
