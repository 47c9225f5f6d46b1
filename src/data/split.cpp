#include "data/split.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "data/files.h"
#include "data/listing.h"
#include "data/string_tools.h"
#include "io/error.h"
#include "io/hash.h"
#include "io/text_file.h"

namespace tacodca::data {
namespace {

std::vector<bool> lowest_hashes(const std::vector<Utterance>& utterances, std::size_t count) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(utterances.size());
  for (const Utterance& utterance : utterances)
    order.emplace_back(io::hash_bytes(utterance.id), order.size());
  count = std::min(count, order.size());
  std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<bool> held(utterances.size());
  for (std::size_t rank = 0; rank < count; ++rank) held[order[rank].second] = true;
  return held;
}

/// A line may be an id, a path, or a whole row of a file list.
std::vector<bool> listed(const std::vector<Utterance>& utterances, const config::DataSettings& settings,
                         std::vector<Problem>& problems) {
  std::unordered_map<std::string, std::size_t> index_of;
  for (std::size_t index = 0; index < utterances.size(); ++index)
    index_of.emplace(utterances[index].id, index);
  std::vector<bool> held(utterances.size());
  const std::string text = io::read_text_file(settings.held_out_list, settings.encoding);
  for (const Line& line : filled_lines(text)) {
    if (line.text.starts_with('#')) continue;
    const std::string_view written = trimmed(line.text.substr(0, line.text.find_first_of("|\t")));
    std::string name(without_audio_extension(written));
    std::ranges::replace(name, '\\', '/');
    // The longest ending that is an id: "wavs/digits/1" is "digits-1" if that exists, or else "1".
    auto found = index_of.end();
    for (std::size_t end = name.size(), folders = 0; folders <= kMaxFolderDepth; ++folders) {
      const std::size_t slash = name.rfind('/', end);
      if (const auto longer = index_of.find(name.substr(slash + 1)); longer != index_of.end()) found = longer;
      if (slash == std::string::npos) break;
      name[end = slash] = '-';
    }
    if (found != index_of.end()) {
      held[found->second] = true;
    } else {
      problems.push_back(warning({settings.held_out_list, line.number}, "held_out",
                                 fmt::format("{} is not the id of a usable clip", excerpt(written))));
    }
  }
  return held;
}

}  // namespace

std::size_t default_held_out(std::size_t clips) {
  return clips < 2 ? 0 : std::clamp<std::size_t>((clips + 10) / 20, 1, 128);
}

void split_utterances(std::vector<Utterance> utterances, const config::Recipe& recipe, Dataset& dataset,
                      std::vector<Problem>& problems) {
  if (utterances.empty()) return;
  const config::DataSettings& settings = recipe.data;
  std::ranges::sort(utterances, {}, &Utterance::id);
  const bool by_list = !settings.held_out_list.empty();
  const std::size_t count = settings.held_out < 0 ? default_held_out(utterances.size()) : settings.held_out;
  const std::vector<bool> held =
      by_list ? listed(utterances, settings, problems) : lowest_hashes(utterances, count);

  dataset.train.reserve(utterances.size());
  for (std::size_t index = 0; index < utterances.size(); ++index) {
    (held[index] ? dataset.held_out : dataset.train).push_back(std::move(utterances[index]));
  }
  if (dataset.train.empty()) {
    throw io::InputError(recipe.file, fmt::format("{} leaves nothing to train on, with {}; hold out fewer",
                                                  by_list ? "data.held_out_list" : "data.held_out",
                                                  counted(utterances.size(), "usable clip")));
  }
}

}  // namespace tacodca::data
