#pragma once

#include <cstdint>
#include <vector>

#include "config/recipe.h"

namespace tacodca::config {

/// The default stages: r = 6, then 4 from 15% of the steps, then 2 from 30%. Where stages would begin at the
/// same step, the first is kept.
std::vector<Stage> default_gradual(std::int64_t steps, int batch_size);

/// The stage of the step that follows `steps_done` steps.
int stage_index_at(const TrainSettings& train, std::int64_t steps_done);
Stage stage_at(const TrainSettings& train, std::int64_t steps_done);

/// The largest r of all stages, reached or not. It sizes the output projection.
int max_r(const TrainSettings& train);

/// `train.warmup_steps`, or by default 5% of the steps, from 1 to 4000.
std::int64_t warmup_steps(const TrainSettings& train);

/// The learning rate rises in a line to `learning_rate` at the last warm-up step, then falls along half a
/// cosine to `final_rate_fraction` of it at `train.steps`. The first step is 1.
double learning_rate_at(const TrainSettings& train, std::int64_t step);

/// A run this short only tries out a corpus or a machine: its voice is not judged, and gets no vocoder.
inline bool is_trial_run(const TrainSettings& train) { return train.steps < 200; }

/// `vocoder.steps`, or by default `train.steps` (twice that from a built-in voice) up to 50,000.
std::int64_t vocoder_steps(const Recipe& recipe);

/// Whether train.postnet_steps has a postnet that may learn.
bool has_postnet_stage(const Recipe& recipe);

/// How many times faster than recorded the speech is played in the step that follows `steps_done` steps.
/// Attention keeps its pace per step when r falls, and after a sudden large fall may learn to rush to the
/// last token and rest there. So after a fall by over a third, speech starts at the old pace per step and
/// slows to its own, within the first half of the stage. At all other times this is 1.
double tempo_at(const TrainSettings& train, std::int64_t steps_done);

/// The share of clips under attention forcing. It falls in a line to none, so that the decoder ends used to
/// what attention will give it in synthesis.
double forced_share(const TrainSettings& train, std::int64_t steps_done);

/// The phone loss applies only in the last fifth of the steps, since it is costly and only sharpens what has
/// been learnt.
bool has_phone_loss(const TrainSettings& train, std::int64_t steps_done);

}  // namespace tacodca::config
