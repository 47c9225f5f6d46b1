#include "tasks/warm_start.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "config/keys.h"
#include "config/stored.h"
#include "data/speaker_names.h"
#include "io/builtin.h"
#include "io/error.h"
#include "tasks/speaker_match.h"
#include "text/transfer.h"

namespace tacodca::tasks {
namespace {

/// Names all the mel and model settings that differ from the source's.
io::InputError mismatch(const config::Recipe& recipe, const config::Recipe& source) {
  std::vector<std::string> settings;
  for (const auto& [key, given, needed] :
       config::differences({.audio{.mel = recipe.audio.mel}, .model = recipe.model},
                           {.audio{.mel = source.audio.mel}, .model = source.model}))
    settings.push_back(fmt::format("{} = {} (not {})", key, needed, given));
  return {recipe.file, fmt::format("the model to start from has {}; leave these keys, model.size and "
                                   "audio.preset out of the recipe, and they are taken from the model",
                                   fmt::join(settings, ", "))};
}

std::string copy_embedding(const Tensor& to, const text::Frontend& frontend, const Tensor& from,
                           const text::Frontend& source) {
  const text::SymbolTable& symbols = frontend.symbols();
  const text::SymbolTable& source_symbols = source.symbols();
  std::vector<std::string> added;
  std::vector<std::string> dropped;
  for (std::int32_t id = 1; id < symbols.size(); ++id) {
    const std::string& symbol = symbols.names()[id];
    if (const auto like = text::source_symbol(symbol, frontend.settings(), source)) to[id].copy_(from[*like]);
    if (!source_symbols.find(symbol)) added.push_back('"' + symbol + '"');
  }
  for (std::int32_t id = 1; id < source_symbols.size(); ++id) {
    if (!symbols.find(source_symbols.names()[id])) dropped.push_back('"' + source_symbols.names()[id] + '"');
  }
  return fmt::format("symbols: {} kept, {} new [{}], {} dropped [{}]", symbols.size() - 1 - added.size(),
                     added.size(), fmt::join(added, " "), dropped.size(), fmt::join(dropped, " "));
}

/// Returns a line for each new speaker.
std::string copy_speakers(const Tensor& to, const model::Voice& voice, const Tensor& from,
                          const model::Voice& source, const data::Dataset& dataset) {
  const bool is_from_base = io::is_builtin(voice.recipe.train.from);
  // match_means() gives a lone speaker their own pitch and spectrum, and then the mean is the more natural
  // start.
  if (is_from_base && to.size(0) == 1) {
    to.copy_(from.index_select(0, at::tensor(source.offered_rows()).to(from.device())).mean(0));
    return "";
  }
  const std::vector<std::string>& chosen = voice.recipe.data.speakers;
  // A user's "ben" is not the base voice's.
  const auto known_names = is_from_base ? std::vector<std::string>() : source.speaker_names();
  std::vector<std::int64_t> new_rows;
  std::vector<std::string> new_names;
  for (std::int64_t row = 0; row < to.size(0); ++row) {
    const std::string& name = voice.speakers[row].name;
    if (const auto known =
            data::find_speaker(name.empty() && chosen.size() == 1 ? chosen[0] : name, known_names)) {
      to[row].copy_(from[*known]);
    } else {
      new_rows.push_back(row);
      new_names.push_back(name);
    }
  }
  const std::vector<int> nearest = nearest_speakers(source, dataset, new_names);
  std::string lines;
  for (std::size_t index = 0; index < nearest.size(); ++index) {
    to[new_rows[index]].copy_(from[nearest[index]]);
    if (source.speakers.size() == 1) continue;
    lines += fmt::format("\n{} starts as the source's nearest speaker, {}",
                         new_names[index].empty() ? "the voice" : new_names[index],
                         source.speakers[nearest[index]].name);
  }
  return lines;
}

/// Copies the indices that both tensors have, in every dimension.
void copy_overlap(Tensor to, Tensor from) {
  for (std::int64_t dimension = 0; dimension < to.dim(); ++dimension) {
    const std::int64_t size = std::min(to.size(dimension), from.size(dimension));
    to = to.narrow(dimension, 0, size);
    from = from.narrow(dimension, 0, size);
  }
  to.copy_(from);
}

}  // namespace

void inherit_symbols(data::Dataset& dataset, const config::Recipe& recipe, const model::Voice& source) {
  if (!recipe.text.symbols.empty()) return;
  const text::SymbolTable& own = dataset.frontend.symbols();
  // The source's symbols go after the corpus's own, whose ids its clips already hold.
  std::vector<std::string> symbols(own.names().begin() + 1, own.names().end());
  const bool knows_letters = source.recipe.train.letter_fraction > 0;
  for (std::string& symbol :
       text::symbols_to_inherit(dataset.frontend.settings(), source.frontend, knows_letters)) {
    if (!own.find(symbol)) symbols.push_back(std::move(symbol));
  }
  dataset.frontend.set_symbols(text::SymbolTable(symbols));
}

std::string warm_start(const model::Voice& voice, const model::Voice& source, const data::Dataset& dataset) {
  const at::NoGradGuard no_grad;
  if (voice.recipe.audio.mel != source.recipe.audio.mel ||
      voice.recipe.model.architecture != source.recipe.model.architecture)
    throw mismatch(voice.recipe, source.recipe);
  std::map<std::string, Tensor> unused;
  for (const auto& [name, tensor] : source.model.parameters().all()) unused[name] = tensor;

  std::string symbols;
  std::string speakers;
  int kept = 0;
  std::vector<std::string> added;
  for (const auto& [name, tensor] : voice.model.parameters().all()) {
    const auto found = unused.extract(name);
    if (!found) {
      added.push_back(name);
      if (name == "speaker.embedding") tensor.zero_();  // Each then starts as the source's one speaker.
      continue;
    }
    ++kept;
    const Tensor& from = found.mapped();
    const bool sized_by_r = name.find("projection.") != std::string::npos || name.ends_with("stop.weight");
    if (name == "encoder.embedding" && tensor.size(1) == from.size(1)) {
      symbols = copy_embedding(tensor, voice.frontend, from, source.frontend);
    } else if (name == "speaker.embedding" && tensor.size(1) == from.size(1)) {
      speakers = copy_speakers(tensor, voice, from, source, dataset);
    } else if (sized_by_r || tensor.sizes() == from.sizes()) {
      copy_overlap(tensor, from);
    } else {
      throw mismatch(voice.recipe, source.recipe);
    }
  }
  // Settings such as the prior's floor change what the kept weights do, so they are listed.
  for (const auto& [key, before, after] :
       config::differences({.model = source.recipe.model}, {.model = voice.recipe.model})) {
    if (!config::chooses_speakers(key))
      symbols += fmt::format("\n{} changes from {} to {}", key, before, after);
  }
  return fmt::format("{}{}\ntensors: {} kept, {} new [{}], {} dropped [{}]", symbols, speakers, kept,
                     added.size(), fmt::join(added, " "), unused.size(),
                     fmt::join(std::views::keys(unused), " "));
}

}  // namespace tacodca::tasks
