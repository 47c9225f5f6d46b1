#include "tasks/warm_start.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "config/stored.h"
#include "data/speaker_names.h"
#include "io/builtin.h"
#include "io/error.h"
#include "text/transfer.h"
#include "text/unicode.h"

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
    if (const auto like = text::source_symbol(symbol, frontend.settings().input, source))
      to[id].copy_(from[*like]);
    if (!source_symbols.find(symbol)) added.push_back('"' + symbol + '"');
  }
  for (std::int32_t id = 1; id < source_symbols.size(); ++id) {
    if (!symbols.find(source_symbols.names()[id])) dropped.push_back('"' + source_symbols.names()[id] + '"');
  }
  return fmt::format("symbols: {} kept, {} new [{}], {} dropped [{}]", symbols.size() - 1 - added.size(),
                     added.size(), fmt::join(added, " "), dropped.size(), fmt::join(dropped, " "));
}

void copy_speakers(const Tensor& to, const model::Voice& voice, const Tensor& from,
                   const model::Voice& source) {
  to.copy_(from.mean(0, /*keepdim=*/true));
  if (io::is_builtin(voice.recipe.train.from)) return;  // A user's "ben" is not the base voice's.
  const std::vector<std::string>& chosen = voice.recipe.data.speakers;
  const std::vector<std::string> known_names = source.speaker_names();
  for (std::int64_t row = 0; row < to.size(0); ++row) {
    const std::string& name =
        voice.speakers[row].name.empty() && chosen.size() == 1 ? chosen[0] : voice.speakers[row].name;
    if (const std::optional<int> known = data::find_speaker(name, known_names)) to[row].copy_(from[*known]);
  }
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
  const std::string& input = dataset.frontend.settings().input;
  const bool takes_letters = input == "characters" && source.recipe.train.letter_fraction > 0;
  if (!recipe.text.symbols.empty() || (input != source.frontend.settings().input && !takes_letters)) return;
  const text::SymbolTable& own = dataset.frontend.symbols();
  // The source's symbols go after the corpus's own, whose ids its clips already hold.
  std::vector<std::string> symbols(own.names().begin() + 1, own.names().end());
  for (const std::string& symbol : std::span(source.frontend.symbols().names()).subspan(1)) {
    const bool is_phone = text::is_upper(text::to_utf32(symbol)[0]);
    if (!own.find(symbol) && !(takes_letters && is_phone)) symbols.push_back(symbol);
  }
  dataset.frontend.set_symbols(text::SymbolTable(symbols));
}

std::string warm_start(const model::Voice& voice, const model::Voice& source) {
  const at::NoGradGuard no_grad;
  if (voice.recipe.audio.mel != source.recipe.audio.mel ||
      voice.recipe.model.architecture != source.recipe.model.architecture)
    throw mismatch(voice.recipe, source.recipe);
  std::map<std::string, Tensor> unused;
  for (const auto& [name, tensor] : source.model.parameters().all()) unused[name] = tensor;

  std::string symbols;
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
      copy_speakers(tensor, voice, from, source);
    } else if (sized_by_r || tensor.sizes() == from.sizes()) {
      copy_overlap(tensor, from);
    } else {
      throw mismatch(voice.recipe, source.recipe);
    }
  }
  // Settings such as the prior's floor change what the kept weights do, so they are listed.
  for (const auto& [key, before, after] :
       config::differences({.model = source.recipe.model}, {.model = voice.recipe.model})) {
    if (!key.ends_with("_speaker")) symbols += fmt::format("\n{} changes from {} to {}", key, before, after);
  }
  return fmt::format("{}\ntensors: {} kept, {} new [{}], {} dropped [{}]", symbols, kept, added.size(),
                     fmt::join(added, " "), unused.size(), fmt::join(std::views::keys(unused), " "));
}

}  // namespace tacodca::tasks
