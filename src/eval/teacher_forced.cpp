#include "eval/teacher_forced.h"

#include "data/loader.h"
#include "models/voice.h"
#include "ops/rows.h"

namespace tacodca::eval {
namespace {

constexpr std::size_t kClipsPerBatch = 32;
constexpr std::size_t kRunningTokens = 20'000;

/// The first and last tokens stay, and so does the length: a model can use those without reading.
std::vector<data::Example> with_other_words(data::Batch batch, std::span<const std::int32_t> words) {
  std::vector<data::Example> examples(batch.begin(), batch.end());
  for (data::Example& example : examples) {
    const std::uint64_t start = example.dropout_seed % words.size();
    for (std::size_t index = 1; index + 1 < example.tokens.size(); ++index) {
      example.tokens[index] = words[(start + index) % words.size()];
    }
  }
  return examples;
}

double clip_loss(const model::Prediction& prediction, std::int64_t clip) {
  return at::l1_loss(prediction.speech.slice(prediction.after_postnet, clip),
                     prediction.speech.slice(prediction.targets, clip))
      .item<double>();
}

}  // namespace

std::vector<Clips> in_batches(Clips clips) {
  std::vector<Clips> batches;
  for (std::size_t first = 0; first < clips.size(); first += kClipsPerBatch)
    batches.push_back(clips.subspan(first, std::min(kClipsPerBatch, clips.size() - first)));
  return batches;
}

std::vector<data::Example> load_examples(const data::Dataset& dataset, Clips clips) {
  std::vector<data::Example> examples;
  for (const data::Utterance& clip : clips) examples.push_back(data::load_example(dataset, clip, 0));
  return examples;
}

std::vector<std::int32_t> running_text(const data::Dataset& dataset) {
  std::vector<std::int32_t> tokens;
  for (const data::Utterance& clip : dataset.train) {
    if (tokens.size() >= kRunningTokens) break;
    if (clip.tokens.size() > 2) tokens.insert(tokens.end(), clip.tokens.begin() + 1, clip.tokens.end() - 1);
  }
  return tokens;
}

std::vector<TeacherForced> teacher_force(const model::Voice& voice, data::Batch batch,
                                         std::span<const std::int32_t> other_words,
                                         const ops::ExecutionContext& context) {
  const at::NoGradGuard no_grad;
  const auto predict = [&](data::Batch examples) {
    return voice.model.teacher_force(examples, voice.r,
                                     voice.model.make_pass(examples, /*training=*/false, context.fp32()));
  };
  const model::Prediction own = predict(batch);
  const model::Prediction other = other_words.empty() ? own : predict(with_other_words(batch, other_words));
  const ops::StepLayout& layout = own.decoded.layout;
  const Tensor alignments = own.decoded.alignments.cpu();
  const ops::Rows rows(alignments);

  std::vector<TeacherForced> results;
  for (std::int64_t clip = 0; clip < std::ssize(batch); ++clip) {
    attention::Alignment alignment(static_cast<int>(batch[clip].tokens.size()));
    for (std::int64_t step = 0; step < layout.length(clip); ++step)
      alignment.append(rows[layout.row(clip, step)]);
    results.push_back({std::move(alignment), voice.r,
                       voice.model.to_spectrogram(own.speech.slice(own.after_postnet, clip)),
                       clip_loss(own, clip), clip_loss(other, clip)});
  }
  return results;
}

}  // namespace tacodca::eval
