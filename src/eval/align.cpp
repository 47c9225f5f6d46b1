#include "eval/align.h"

#include <nlohmann/json.hpp>

#include "eval/evaluator.h"
#include "io/file.h"

namespace tacodca::eval {

void AlignOptions::declare(io::Outputs& files) const {
  files.reads(model);
  files.reads(recipe);
  files.writes_folder(folder, {"*.TextGrid", "durations.jsonl"}, force);
}

std::size_t write_durations(const AlignOptions& options, int threads, const std::string& device) {
  using Json = nlohmann::ordered_json;
  const Evaluator evaluator(options.model, options.recipe, options.overrides, threads, device);
  evaluator.warn_of_unusable_rows();
  const std::filesystem::path folder = options.folder;
  std::string lines;
  evaluator.time_tokens([&](const data::Utterance& clip, TokenTimes times) {
    const Durations durations(clip, evaluator.corpus().dataset.frontend.symbols(), std::move(times));
    io::write_file_atomically(folder / (clip.id + ".TextGrid"),
                              durations.textgrid(evaluator.recipe().audio.mel),
                              /*durable=*/false);
    const Json row{{"id", clip.id}, {"tokens", durations.tokens()}, {"frames", durations.frames()}};
    lines += row.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  });
  io::write_file_atomically(folder / "durations.jsonl", lines);
  return evaluator.corpus().utterances();
}

}  // namespace tacodca::eval
