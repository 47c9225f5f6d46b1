#include "check/split.h"

#include <fmt/format.h>

#include <algorithm>

#include <map>
#include "check/held_out_list.h"
#include "corpus/string_tools.h"
#include "data/speaker_names.h"
#include "io/error.h"
#include "io/hash.h"

namespace tacodca::corpus {
namespace {

std::vector<bool> lowest_hashes(const std::vector<data::Utterance>& utterances, std::size_t count) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(utterances.size());
  for (const data::Utterance& utterance : utterances)
    order.emplace_back(io::hash_bytes(utterance.id), order.size());
  count = std::min(count, order.size());
  std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<bool> held(utterances.size());
  for (std::size_t rank = 0; rank < count; ++rank) held[order[rank].second] = true;
  return held;
}

/// So that each has scores: one clip, of a speaker who has none held out and a few to spare.
void hold_out_every_speaker(const std::vector<data::Utterance>& utterances, std::vector<bool>& held) {
  constexpr std::size_t kMinClips = 4;
  std::map<std::string_view, std::vector<std::size_t>> clips_of;
  for (std::size_t index = 0; index < utterances.size(); ++index)
    clips_of[utterances[index].speaker].push_back(index);
  for (const auto& [speaker, clips] : clips_of) {
    if (clips.size() < kMinClips ||
        std::ranges::any_of(clips, [&](std::size_t clip) -> bool { return held[clip]; }))
      continue;
    held[std::ranges::min(clips, {}, [&](std::size_t clip) { return io::hash_bytes(utterances[clip].id); })] =
        true;
  }
}

}  // namespace

std::size_t default_held_out(std::size_t clips) {
  return clips < 2 ? 0 : std::clamp<std::size_t>((clips + 10) / 20, 1, 128);
}

void split_utterances(std::vector<data::Utterance> utterances, const config::Recipe& recipe,
                      data::Dataset& dataset, std::vector<Problem>& problems) {
  if (utterances.empty()) return;
  const config::DataSettings& settings = recipe.data;
  std::ranges::sort(utterances, {}, &data::Utterance::id);
  dataset.offered = recipe.model.offered_speakers;
  const auto others = std::ranges::stable_partition(utterances, [&](const data::Utterance& clip) {
    return data::is_offered(clip.speaker, dataset.offered);
  });
  // A voice that is scored on other people has no clip of an offered speaker to hold out.
  if (others.size() < utterances.size()) {
    std::ranges::move(others, std::back_inserter(dataset.train));
    utterances.erase(others.begin(), others.end());
  }
  const bool by_list = !settings.held_out_list.empty();
  const std::size_t count = settings.held_out < 0 ? default_held_out(utterances.size()) : settings.held_out;
  std::vector<bool> held =
      by_list ? read_held_out_list(utterances, settings, problems) : lowest_hashes(utterances, count);

  if (recipe.model.multi_speaker && !by_list && count > 0) hold_out_every_speaker(utterances, held);

  for (std::size_t index = 0; index < utterances.size(); ++index) {
    (held[index] ? dataset.held_out : dataset.train).push_back(std::move(utterances[index]));
  }
  std::ranges::sort(dataset.train, {}, &data::Utterance::id);
  if (dataset.train.empty()) {
    throw io::InputError(recipe.file, fmt::format("{} leaves nothing to train on, with {}; hold out fewer",
                                                  by_list ? "data.held_out_list" : "data.held_out",
                                                  counted(utterances.size(), "usable clip")));
  }
}

}  // namespace tacodca::corpus
