#include "train/fit.h"

#include <fmt/format.h>

#include "config/schedule.h"
#include "data/loader.h"
#include "io/error.h"
#include "ops/runtime.h"
#include "train/parity.h"
#include "train/step.h"

namespace tacodca::train {
namespace {

/// Whether `work` ran, or memory ran out.
template <class Work>
bool fits(const Work& work) {
  try {
    work();
    return true;
  } catch (const c10::OutOfMemoryError&) {
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const c10::Error& error) {
    // The CPU's allocator has no exception type of its own.
    if (error.msg().find("DefaultCPUAllocator") == std::string::npos) throw;
    return false;
  }
}

std::vector<data::Example> longest_batch(const data::Dataset& dataset, const config::TrainSettings& train,
                                         const config::Stage& stage) {
  std::vector<const data::Utterance*> clips;
  clips.reserve(dataset.train.size());
  for (const data::Utterance& clip : dataset.train) clips.push_back(&clip);
  std::ranges::stable_sort(clips, std::greater{}, &data::Utterance::frames);
  std::vector<data::Example> batch;
  for (const data::Utterance* clip : clips) {
    const bool over_cap =
        train.max_batch_frames > 0 && data::frame_count(batch) + clip->frames > train.max_batch_frames;
    if (std::ssize(batch) == stage.batch_size || (over_cap && !batch.empty())) break;
    batch.push_back(data::load_example(dataset, *clip, 0));
  }
  return batch;
}

/// The smallest r first, and then the largest batch.
std::vector<config::Stage> coming_stages(const config::TrainSettings& train, std::int64_t steps_done) {
  std::vector<config::Stage> stages(
      train.gradual.begin() + config::stage_index_at(train, steps_done),
      train.gradual.begin() + config::stage_index_at(train, train.steps - 1) + 1);
  std::ranges::sort(stages, {},
                    [](const config::Stage& stage) { return std::pair(stage.r, -stage.batch_size); });
  return stages;
}

}  // namespace

void check_fused_path(State& state, data::Batch first_batch) {
  if (state.voice.model.device().is_cpu() || state.voice.path() != attention::Path::kFused) return;
  std::string mismatch;
  // The reference path needs several times the memory.
  while (!first_batch.empty() && !fits([&] { mismatch = fused_mismatch(state, first_batch); }))
    first_batch = first_batch.first(first_batch.size() / 2);
  if (mismatch.empty()) return;
  state.voice.fused_is_faulty = true;
  fmt::print(
      stderr,
      "\nWARNING: THE FUSED KERNELS ARE WRONG ON {}: {}.\n"
      "  Training goes on with the reference kernels, which are much slower. Try train.cuda_graphs = false,\n"
      "  and please report this with the output of `tacodca --version`.\n\n",
      model::describe_device(state.voice.model.device()), mismatch);
}

void fit_in_memory(State& state, const data::Dataset& dataset, int ranks) {
  const config::Recipe& recipe = state.voice.recipe;
  int fitted_whole = 0;  // The largest batch so far; it needs no more memory at a larger r.
  for (const config::Stage& stage : coming_stages(recipe.train, state.voice.step)) {
    if (stage.batch_size <= fitted_whole && state.voice.model.device().is_cpu())
      continue;  // Where trials are slow.
    const std::vector<data::Example> longest = longest_batch(dataset, recipe.train, stage);
    const data::Batch batch = data::Batch(longest).first((longest.size() + ranks - 1) / ranks);
    const int before = state.pieces(stage.r);
    while (!fits([&] { try_batch(state, batch, stage.r); })) {
      if (state.pieces(stage.r) >= std::ssize(batch)) {
        throw io::InputError(recipe.file,
                             fmt::format("the clip {} does not fit in memory at r = {}, even alone; lower "
                                         "data.max_seconds, or choose a smaller model.size",
                                         batch.front().id, stage.r));
      }
      model::release_spare_memory();
      const int more = std::min(2 * state.pieces(stage.r), static_cast<int>(batch.size()));
      state.pieces_at_r[stage.r] = more;
    }
    if (state.pieces(stage.r) == recipe.train.accumulate)
      fitted_whole = std::max(fitted_whole, stage.batch_size);
    if (state.pieces(stage.r) == before) continue;
    model::release_spare_memory();
    fmt::print(
        stderr,
        "the {} longest clips do not fit in memory at r = {}, so each batch there is split into {} pieces\n",
        batch.size(), stage.r, state.pieces(stage.r));
  }
}

}  // namespace tacodca::train
