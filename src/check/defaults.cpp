#include "check/defaults.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/keys.h"
#include "config/schedule.h"
#include "config/stored.h"
#include "io/builtin.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "text/language.h"
#include "text/resolve.h"

namespace tacodca::corpus {
namespace {

using config::Value;

Value whole(std::int64_t number) { return {number}; }
Value string(std::string text) { return {std::move(text)}; }
Value one_stage(int r, int batch_size) {
  return {Value::List(1, Value{Value::List{whole(0), whole(r), whole(batch_size)}})};
}

config::Recipe source_recipe(const std::filesystem::path& model) {
  const std::filesystem::path file = io::model_file(model);
  if (std::optional<config::Recipe> recipe = config::recipe_in(file)) return *recipe;
  throw io::InputError(file, "train.from needs a voice, a checkpoint or a run folder, and this is none");
}

/// Another architecture, size or preset than the source's stands for all the keys that it sets, so then none
/// of those is inherited.
void inherit_shapes(Plan& plan, const config::Recipe& source, bool with_speakers) {
  const config::Recipe own = plan.draft();
  const bool same_size =
      (plan.is_open("model.size") || own.model.size == source.model.size) &&
      (plan.is_open("model.architecture") || own.model.architecture == source.model.architecture);
  const bool same_preset = plan.is_open("audio.preset") || own.audio.preset == source.audio.preset;
  plan.inherit(source, [&](std::string_view key) {
    if (config::chooses_speakers(key)) return with_speakers;
    if (key.starts_with("model.")) return same_size;
    if (key.starts_with("audio.") && !config::describes_the_corpus(key)) return same_preset;
    return key == "audio.loudness_lufs" || key == "train.cepstral_weight" || key == "vocoder.dim" ||
           key == "vocoder.layers" || key == "vocoder.reads_pitch" || key == "vocoder.postfilter";
  });
}

void choose_text(Plan& plan, const std::vector<Row>& rows, const std::optional<config::Recipe>& source) {
  std::vector<std::string> transcripts(rows.size());
  std::ranges::transform(rows, transcripts.begin(), &Row::text);
  text::TextSettings settings = plan.draft().text;
  std::string reason;
  if (plan.is_open("text.input") && settings.lexicon.empty() && looks_like_phones(transcripts)) {
    settings.input = "phones";
    reason = "the transcripts look like phones";
  } else if (plan.is_open("text.input") && source && source->text.input == "phones") {
    settings.input = "phones";
    reason = "as the source reads";
  }
  if (source && settings.input == source->text.input && plan.is_open("text.phone_split"))
    settings.phone_split = source->text.phone_split;
  text::ResolvedSettings resolved = text::resolve_settings(settings, transcripts);
  settings = resolved.settings;
  if (!resolved.announcement.empty()) plan.notes += resolved.announcement + '\n';

  if (plan.is_open("text.input") && reason.empty()) {
    const auto is_english = [](const text::TextSettings& text) { return text::is_english(text.language); };
    const bool has_its_language =
        source && !io::is_builtin(plan.draft().train.from) &&
        (source->text.language == "auto" || source->text.language == settings.language ||
         (is_english(source->text) && is_english(settings)));
    if (has_its_language) {
      settings.input = source->text.input;
      reason = "as the source reads";
    } else {
      resolved = text::choose_input(settings, transcripts);
      settings = resolved.settings;
      if (source && settings.uses_dictionary() && source->text.uses_dictionary())
        settings.input = source->text.input;
      plan.notes += resolved.announcement + '\n';
      reason = "the best there is for the language; docs/text.md has the others";
    }
  }
  plan.choose("text.input", string(settings.input), reason);
  if (settings.input == "phones") {
    plan.choose("text.phone_split", string(settings.phone_split),
                R"("spaces" for R EH1 D, "characters" for IPA)");
  } else {
    plan.choose("text.language", string(settings.language),
                R"(for numbers, letter case and sentence ends; "und" is none in particular)");
  }
  choose_reference_times(plan, rows, text::Frontend(settings));
}

void choose_cleanup(Plan& plan, const audio::NoiseLevels& noise) {
  const auto under = [](const char* what, double level_db) {
    return fmt::format("{} is only {:.0f} dB under the speech", what, -level_db);
  };
  const bool hums = noise.hum_db > kHarmlessNoise.hum_db;
  const bool is_noisy = noise.noise_db > kHarmlessNoise.noise_db;
  const bool rumbles = noise.rumble_db > kHarmlessNoise.rumble_db;
  if (is_noisy || hums)
    plan.choose("audio.denoise", {true},
                is_noisy ? under("noise", noise.noise_db) : under("hum", noise.hum_db));
  if (rumbles) plan.choose("audio.high_pass_hz", whole(70), under("rumble", noise.rumble_db));
  if ((is_noisy || hums || rumbles) && plan.draft().audio.cleanup.trim)
    plan.choose("audio.trim_to_words", {true}, "in such a room, the level does not show where speech is");
}

/// docs/fine-tuning.md has the measurements.
void choose_for_the_base_voice(Plan& plan, bool reads_alike) {
  plan.choose("train.learning_rate", {3e-3}, "high, as the speaker is far from the base voice's");
  if (config::warmup_steps(plan.draft().train) < 10)
    plan.choose("train.warmup_steps", whole(10), "a quicker rise to that rate would upset the attention");
  plan.choose("model.prenet_dropout_in_synthesis", {false}, "the speech is clearer without it");
  if (reads_alike) {
    plan.choose("train.attention_forcing", {0.02},
                "it already aligns, and more would flatten its intonation");
    plan.choose("model.frame_dropout", whole(0),
                "it already reads the text, and dropout would blur its frames");
    plan.choose("train.rehearsal", whole(2),
                "the base voice's own speech keeps it from forgetting how to read");
    plan.choose("train.freeze", {Value::List{string("encoder")}},
                "it has read many more words than the corpus has");
    plan.choose("train.freeze_batch_norm", {true}, "its statistics are of all the base voice's speakers");
  } else {
    plan.choose("train.cepstral_weight", whole(4), "weighs the formants over the harmonics");
    plan.choose("model.frame_dropout", {0.3}, "so that the decoder has to read the text");
    plan.choose("model.recording_condition", {false}, "without rehearsal, it would forget a studio's sound");
    plan.choose("train.phone_loss", {0.05}, "sharpens the sounds at the end");
  }
  if (const std::int64_t steps = config::vocoder_steps(plan.draft()); steps > 0) {
    plan.choose("vocoder.steps", whole(std::min<std::int64_t>(steps, 600)), "it gains little from more");
    plan.choose("vocoder.adversarial_steps", whole(plan.draft().vocoder.steps), "it sounds more natural");
  }
  plan.choose("vocoder.learning_rate", {2e-3}, "high, as the speaker is far from the base voice's");
  plan.choose("vocoder.source_share", {0.3}, "it sounds more natural, and as like the speaker");
  plan.choose("vocoder.postfilter", {0.25}, "more is less like the speaker");
}

void choose_fine_tuning(Plan& plan, const config::Recipe& source, double seconds) {
  const config::Recipe recipe = plan.draft();
  const bool from_base = io::is_builtin(recipe.train.from);
  const bool reads_alike = recipe.text.input == source.text.input;
  const bool rehearses = from_base && reads_alike;
  const double root_minutes = std::sqrt(std::clamp(seconds / 60, 1.0, 60.0));
  const double steps = rehearses ? 600 * root_minutes - 300 : 380 * root_minutes;
  plan.choose("train.steps", whole(100 * std::lround(steps / 100)),
              "many more would learn the clips by heart");
  plan.choose("train.optimizer", string("soap"), R"(learns in fewer steps than "adam")");
  plan.choose("train.learning_rate", {5e-4}, "low, to keep what was learnt");
  plan.choose("train.weight_decay", whole(0), "it would wear away what was learnt");
  plan.choose("train.gradual", one_stage(source.train.gradual.back().r, rehearses ? 4 : 8),
              "steps done, the source's last r, batch size");
  plan.choose("train.attention_forcing", {reads_alike ? 0.6 : 0.8},
              "a forced alignment shows attention the way");
  plan.choose("train.eval_every_steps",
              whole(std::clamp<std::int64_t>(plan.draft().train.steps / 2, 100, rehearses ? 800 : 600)),
              "the run is short, and of many validations on so few clips an early one would win by chance");
  if (recipe.audio.cleanup.trim) {
    plan.choose("audio.trim_to_words", {true}, "leaves out room tone and long pauses, and marks the others");
    plan.choose("audio.piece_seconds", whole(6), "short clips make quicker steps");
  }
  plan.choose("vocoder.learning_rate", {1e-3}, "low, to keep what was learnt");
  if (const std::int64_t last = from_base ? 400 : source.train.postnet_steps;
      last > 0 && !config::is_trial_run(plan.draft().train))
    plan.choose("train.postnet_steps", whole(last), "a discriminator makes the voice more like its speaker");
  if (from_base) choose_for_the_base_voice(plan, reads_alike);
}

/// What docs/quality.md has measured for the `small` Tacotron2.
void choose_small_schedule(Plan& plan) {
  plan.choose("model.postnet_dim", whole(64), "a wider one is slower, and no better");
  plan.choose("train.cepstral_weight", {1.5}, "weighs the formants over the harmonics");
  plan.choose("train.phone_loss", {0.015}, "sharpens the sounds at the end");
  plan.choose("model.prenet_dropout_in_synthesis", {false}, "the speech is clearer without it");
  plan.choose("train.eval_every_steps", whole(500), "the run is short");
  plan.choose("train.optimizer", string("soap"), R"(learns in fewer steps than "adam")");
  const config::TrainSettings train = plan.draft().train;
  if (train.optimizer == "soap") {
    plan.choose("train.learning_rate", {3e-3}, R"(suits "soap")");
    plan.choose("train.weight_decay", {0.03}, R"(suits "soap")");
  }
  if (train.attention_forcing > 0)
    plan.choose("train.gradual", one_stage(3, 16), "steps done, r, batch size; forcing needs no large r");
}

void choose_training_from_scratch(Plan& plan, const AudioProbe& audio) {
  const config::Recipe named = plan.draft();
  const bool is_narrow =
      named.audio.mel == audio::MelSettings() && audio.sample_rate > 0 && audio.sample_rate <= 16000;
  // A named rate or band edge that equals the default's would not survive a change of preset.
  const bool keeps_the_mel = !plan.is_open("audio.sample_rate") || !plan.is_open("audio.max_hz");
  plan.choose("audio.preset", string(is_narrow && !keeps_the_mel ? "speecht5" : "tacotron2"),
              R"(match your vocoder: "tacotron2", "hifigan" (22 kHz), "speecht5" (16 kHz))");

  const bool is_small = audio.seconds < kSmallCorpusSeconds;
  const bool spells_english = named.text.input == "characters" && text::is_english(named.text.language);
  plan.choose("model.size", string(is_small ? "small" : "full"),
              R"("small" suits a laptop and under two hours of speech; "full" is the paper's)");
  const std::int64_t few_steps = spells_english ? 5000 : 3000;
  plan.choose("train.steps", whole(is_small ? few_steps : named.train.steps),
              "the schedules follow this number");
  plan.choose("train.attention_forcing", {0.8}, "a forced alignment shows attention the way");
  plan.choose("model.frame_dropout", {0.2}, "so that the decoder has to read the text");
  const config::ModelSettings model = plan.draft().model;
  if (model.size == "small" && model.architecture == "tacotron2") choose_small_schedule(plan);
}

}  // namespace

std::optional<std::string> clash_with_base_voice(const Plan& plan) {
  const config::Recipe base = source_recipe(io::kBaseVoice);
  Plan trial = plan;
  inherit_shapes(trial, base, /*with_speakers=*/false);
  for (const auto& [key, before, after] : config::differences(base, trial.draft())) {
    const bool shapes_weights = key.starts_with("model.") && key.find("dropout") == std::string::npos &&
                                !config::chooses_speakers(key) && !key.starts_with("model.prior_") &&
                                key != "model.recording_condition" && key != "model.int8_decoder";
    if (shapes_weights || (key.starts_with("audio.") && !config::describes_the_corpus(key)))
      return fmt::format("{} = {}", key, after);
  }
  return std::nullopt;
}

void inherit_from_source(Plan& plan) {
  const std::filesystem::path from = plan.draft().train.from;
  if (from.empty()) return;
  if (const auto clash = from == io::kBaseVoice ? clash_with_base_voice(plan) : std::nullopt) {
    plan.notes += fmt::format(
        "notice: {} cannot have {}, so the voice is trained from scratch, which needs some thousands of "
        "train.steps\n",
        io::kBaseVoice, *clash);
    plan.set("train.from", string(""));
    return;
  }
  if (const text::TextSettings text = plan.draft().text;
      from == io::kBaseVoice && text.input == "flite" && text.symbols.empty()) {
    plan.notes += fmt::format(
        "notice: {} reads the same dictionary in IPA, so text.input is \"english\" in place of \"flite\"\n",
        io::kBaseVoice);
    plan.set("text.input", string("english"));
  }
  // The base voice's speakers were only a means to train it.
  inherit_shapes(plan, source_recipe(from), /*with_speakers=*/!io::is_builtin(from));
}

void choose_reference_times(Plan& plan, std::span<const Row> rows, const text::Frontend& frontend) {
  if (!plan.is_open("data.reference_times") || rows.empty()) return;
  if (const std::filesystem::path folder = find_reference_times(rows, frontend); !folder.empty())
    plan.choose("data.reference_times", string(folder), "when each token is spoken, to score the alignment");
}

void choose_defaults(Plan& plan, const Survey& survey) {
  const std::filesystem::path from = plan.draft().train.from;
  const auto source = from.empty() ? std::nullopt : std::optional(source_recipe(from));
  if (!survey.corpus.rows.empty()) choose_text(plan, survey.corpus.rows, source);
  choose_cleanup(plan, survey.noise);
  if (source) {
    choose_fine_tuning(plan, *source, survey.audio.seconds);
  } else {
    choose_training_from_scratch(plan, survey.audio);
    if (plan.draft().model.pitch) plan.choose("vocoder.reads_pitch", {true}, "the voice predicts it");
  }
}

}  // namespace tacodca::corpus
