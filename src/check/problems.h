#pragma once

#include <span>
#include <vector>

#include "audio/noise.h"
#include "config/recipe.h"
#include "corpus/manifest.h"
#include "data/clip_features.h"
#include "data/dataset.h"

namespace tacodca::corpus {

/// Adds what is wrong with one clip's sound. False when it cannot be trained on.
bool judge_audio(const Row& row, const data::Clip& clip, const config::Recipe& recipe,
                 std::vector<Problem>& problems);

/// Whether a clip begins or ends in the middle of a sound.
bool is_cut_off(const data::ClipFacts& facts);

/// Warns of clips that begin or end in the middle of a sound, if that is more than an odd one.
void find_cut_off_speech(std::span<const Row> rows, std::span<const data::Clip> clips,
                         const std::vector<bool>& usable, std::vector<Problem>& problems);

/// Warns of clips that are far louder or quieter than the rest.
void find_level_outliers(std::span<const Row> rows, std::span<const data::Clip> clips,
                         const std::vector<bool>& usable, std::vector<Problem>& problems);

/// Warns of noise, hum and rumble over kHarmlessNoise, with what they cost, cleaned or not.
void judge_noise(const audio::NoiseLevels& noise, const Row& first_row, const audio::CleanupSettings& cleanup,
                 std::vector<Problem>& problems);

/// Warns of the same sound under two names, and of one speaker's text said twice.
void find_duplicates(std::span<const data::Utterance> utterances, std::vector<Problem>& problems);

/// Warns of clips with far more or far less text than their speaker says in that time.
void find_rate_outliers(std::span<const data::Utterance> utterances, double frames_per_second,
                        std::vector<Problem>& problems);

}  // namespace tacodca::corpus
