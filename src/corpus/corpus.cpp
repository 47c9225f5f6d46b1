#include "corpus/corpus.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "corpus/files.h"
#include "corpus/layouts.h"
#include "corpus/same_speaker.h"
#include "corpus/string_tools.h"
#include "io/error.h"
#include "io/hash.h"
#include "io/outputs.h"

namespace tacodca::corpus {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kListedSpeakers = 12;
/// Leaves room for an extension in a file name of 255 bytes.
constexpr std::size_t kMaxIdBytes = 200;

/// When nothing is found, one message about the cause serves better than one for each row.
void require_some_audio(const Manifest& manifest, const fs::path& path) {
  if (!manifest.rows.empty()) return;
  if (manifest.problems.empty()) throw io::InputError(path, "lists no clips");
  // Other missing audio, such as a line that wav.scp lacks, has another remedy.
  const auto is_missing = [](const Problem& problem) { return problem.message.starts_with("no audio for"); };
  if (std::ranges::count_if(manifest.problems, is_missing) < 2) return;
  const Problem& first = *std::ranges::find_if(manifest.problems, is_missing);
  throw io::InputError(first.file, first.line,
                       first.message +
                           ", nor for any other row; set data.audio_dir to the folder with the audio, "
                           "data.strip_prefix to the start of paths from another computer, or "
                           "data.columns if that is the wrong column");
}

CorpusSummary summarize(const Manifest& manifest, const fs::path& path, const fs::path& folder) {
  CorpusSummary summary{path, manifest.layout, manifest.details, {}, manifest.rows.size()};
  for (const Row& row : std::span(manifest.rows).first(std::min<std::size_t>(3, manifest.rows.size()))) {
    std::string shown = row.audio.lexically_proximate(folder).string();
    if (row.end_seconds > 0)
      shown += fmt::format(" from {:.2f} to {:.2f} s", row.start_seconds, row.end_seconds);
    if (!row.speaker.empty()) shown += "  speaker " + excerpt(row.speaker, 24);
    summary.first_rows.push_back(fmt::format("{}  {}", shown, excerpt(row.text)));
  }
  return summary;
}

/// Speaker "0" of one folder is not speaker "0" of another, and an unnamed one is named after the folder.
void keep_speakers_apart(std::vector<Manifest>& manifests, const std::vector<fs::path>& folders) {
  const std::set<fs::path> distinct(folders.begin(), folders.end());
  if (distinct.size() < 2) return;
  std::map<std::string, std::set<fs::path>> homes;
  for (std::size_t part = 0; part < manifests.size(); ++part) {
    for (const Row& row : manifests[part].rows) homes[row.speaker].insert(folders[part]);
  }
  for (std::size_t part = 0; part < manifests.size(); ++part) {
    const auto same_name = [&](const fs::path& other) {
      return other.filename() == folders[part].filename();
    };
    const std::string label =
        std::ranges::count_if(distinct, same_name) > 1 ? folders[part] : folders[part].filename();
    for (Row& row : manifests[part].rows) {
      if (row.speaker.empty()) {
        row.speaker = label;
      } else if (homes[row.speaker].size() > 1) {
        row.speaker = label + '/' + row.speaker;
      }
    }
  }
}

std::vector<SpeakerSummary> count_speakers(const std::vector<Row>& rows) {
  std::map<std::string_view, std::size_t> counts;
  for (const Row& row : rows) ++counts[row.speaker];
  std::vector<SpeakerSummary> speakers;
  if (counts.size() == 1 && counts.contains("")) return speakers;
  for (const auto& [name, count] : counts) speakers.push_back({std::string(name), count, true});
  std::ranges::stable_sort(speakers, std::greater(), &SpeakerSummary::rows);
  return speakers;
}

void choose_speakers(Corpus& corpus, const config::Recipe& recipe, bool compares_speakers) {
  const std::vector<std::string>& wanted = recipe.data.speakers;
  if (corpus.rows.empty() || std::ranges::find(wanted, "*") != wanted.end()) return;
  const std::string listed = list_speakers(corpus.speakers, kListedSpeakers);
  if (wanted.empty()) {
    if (corpus.speakers.size() < 2 || recipe.model.multi_speaker) return;
    const std::string remedy = fmt::format(
        R"(choose with data.speakers = [{}], merge them with ["*"], or set model.multi_speaker = true)",
        excerpt(corpus.speakers[0].name, kMaxIdBytes));
    if (!corpus.speakers_are_guessed) {
      throw io::InputError(recipe.data.paths[0], fmt::format("{} speakers, and a voice learns one: {}; {}",
                                                             corpus.speakers.size(), listed, remedy));
    }
    if (compares_speakers) require_same_speaker(corpus, recipe.data.paths[0]);
    corpus.problems.push_back(
        warning({recipe.data.paths[0]}, "speakers",
                fmt::format("these are merged as one speaker: {}; {}", listed, remedy)));
    return;
  }

  for (const std::string& name : wanted) {
    if (std::ranges::find(corpus.speakers, name, &SpeakerSummary::name) != corpus.speakers.end()) continue;
    throw io::InputError(recipe.file,
                         fmt::format("data.speakers names {}, but the corpus has {}", excerpt(name),
                                     listed.empty() ? "no speaker names" : listed));
  }
  const std::unordered_set<std::string> chosen(wanted.begin(), wanted.end());
  for (SpeakerSummary& speaker : corpus.speakers) speaker.chosen = chosen.contains(speaker.name);
  std::erase_if(corpus.rows, [&](const Row& row) { return !chosen.contains(row.speaker); });
  std::unordered_set<std::string_view> others;
  for (const SpeakerSummary& speaker : corpus.speakers) {
    if (!speaker.chosen && !speaker.name.empty()) others.insert(speaker.name);
  }
  std::erase_if(corpus.problems, [&](const Problem& problem) { return others.contains(problem.speaker); });
}

std::string clip_name(const Row& row) {
  return fmt::format("{}|{}|{}", row.audio.native(), row.start_seconds, row.end_seconds);
}

void drop_repeated_rows(Corpus& corpus) {
  std::unordered_map<std::string, std::size_t> first_rows;
  std::vector<Row> kept;
  kept.reserve(corpus.rows.size());
  for (Row& row : corpus.rows) {
    const auto [entry, is_new] = first_rows.try_emplace(clip_name(row), kept.size());
    if (is_new) {
      kept.push_back(std::move(row));
      continue;
    }
    const Row& first = kept[entry->second];
    corpus.problems.push_back(
        unusable(row, "duplicate",
                 fmt::format("{} is a duplicate of {}:{}{}; remove one of the rows", excerpt(row.audio_name),
                             first.file.filename().string(), first.line,
                             first.text == row.text ? "" : ", with another text")));
  }
  corpus.rows = std::move(kept);
}

/// An id is the audio's name. Those that clash take on their folders, as digits-1 and letters-1 do,
/// and at last a hash, so that no id depends on the order of the rows.
void assign_ids(std::vector<Row>& rows) {
  for (Row& row : rows) {
    if (row.id.empty()) {
      row.id = row.audio.stem().string();
      if (row.start_seconds > 0) row.id += fmt::format("-{:.0f}", row.start_seconds * 1000);
    }
    std::ranges::replace_if(row.id, [](char c) { return c == '/' || c == '\0'; }, '-');
  }
  for (int level = 1; level <= kMaxFolderDepth; ++level) {
    std::unordered_map<std::string, int> uses;
    for (const Row& row : rows) ++uses[row.id];
    const bool is_last = uses.size() == rows.size() || level == kMaxFolderDepth;
    for (Row& row : rows) {
      const bool clashes = uses[row.id] > 1;
      if (is_last && (clashes || row.id.size() > kMaxIdBytes)) {
        row.id = io::to_hex(io::hash_bytes(clip_name(row)));
      } else if (clashes) {
        fs::path folder = row.audio;
        for (int up = 0; up < level; ++up) folder = folder.parent_path();
        row.id = folder.filename().string() + '-' + row.id;
      }
    }
    if (is_last) return;
  }
}

}  // namespace

std::string list_speakers(const std::vector<SpeakerSummary>& speakers, std::size_t at_most) {
  std::string list;
  for (std::size_t index = 0; index < std::min(speakers.size(), at_most); ++index) {
    list += fmt::format("{}{} ({})", index > 0 ? ", " : "", excerpt(speakers[index].name, kMaxIdBytes),
                        counted(speakers[index].rows, "clip"));
  }
  if (speakers.size() > at_most) list += fmt::format(" and {} more", speakers.size() - at_most);
  return list;
}

Corpus read_corpus(const config::Recipe& recipe, bool compares_speakers) {
  Corpus corpus;
  std::vector<Manifest> manifests;
  std::vector<fs::path> folders;
  for (fs::path path : recipe.data.paths) {
    path = fs::absolute(path).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    const Manifest& manifest = manifests.emplace_back(read_manifest(path, recipe));
    require_some_audio(manifest, path);
    folders.push_back(is_folder(path) ? path : path.parent_path());
    corpus.parts.push_back(summarize(manifest, path, folders.back()));
    const bool named =
        std::ranges::any_of(manifest.rows, [](const Row& row) { return !row.speaker.empty(); });
    if (named && !manifest.speakers_are_guessed) corpus.speakers_are_guessed = false;
  }
  keep_speakers_apart(manifests, folders);

  Manifest all;
  for (Manifest& manifest : manifests) all.append(std::move(manifest));
  for (const Row& row : all.rows) io::require_not_output(row.audio);
  corpus.rows = std::move(all.rows);
  corpus.problems = std::move(all.problems);
  corpus.speakers = count_speakers(corpus.rows);
  choose_speakers(corpus, recipe, compares_speakers);
  drop_repeated_rows(corpus);
  assign_ids(corpus.rows);
  return corpus;
}

}  // namespace tacodca::corpus
