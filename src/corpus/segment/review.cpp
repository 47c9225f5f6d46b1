#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "corpus/segment/segment.h"
#include "corpus/string_tools.h"

namespace tacodca::corpus {
namespace {

constexpr std::size_t kReviewedClips = 40;
constexpr std::size_t kMaxPlayers = 200;
constexpr std::size_t kDescribedParts = 5;
constexpr std::size_t kShownCharacters = 400;

std::string clock_time(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string place_in_audio(const AudioSpan& span) {
  return fmt::format("{} at {}, {:.1f} s", excerpt(span.audio.filename().string()), clock_time(span.start),
                     span.end - span.start);
}

std::string as_html(std::string_view text) {
  std::string html;
  for (const char c : text) html += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return html;
}

std::string player_for(const std::filesystem::path& relative, std::string_view fragment = "") {
  std::string url;
  for (const unsigned char c : relative.string())
    url += (c < 0x80 && std::isalnum(c) != 0) || c == '/' || c == '.' || c == '-'
               ? std::string(1, static_cast<char>(c))
               : fmt::format("%{:02X}", c);
  return fmt::format(R"(<audio controls preload="none" src="{}{}"></audio>)", url, fragment);
}

std::string totals_of(const Segmentation& result) {
  return fmt::format("{} hold {:.0f}% of the {} of sound between pauses.",
                     counted(result.segments.size(), "clip"),
                     100 * result.kept_seconds / result.sound_seconds, spoken_duration(result.sound_seconds));
}

/// The first `count` by `key`.
template <class Item, class Key>
std::vector<Item> first_by(std::vector<Item> items, std::size_t count, const Key& key) {
  std::ranges::stable_sort(items, {}, key);
  items.resize(std::min(items.size(), count));
  return items;
}

}  // namespace

std::string describe(const Segmentation& segmentation) {
  std::string text = totals_of(segmentation) + '\n';
  const std::vector<UnusedSound>& sounds = segmentation.unused_sound;
  if (!sounds.empty())
    text += fmt::format("Left out of the recording: {}, the longest first\n", counted(sounds.size(), "part"));
  for (const auto& [span, reason] : first_by(sounds, kDescribedParts, [](const UnusedSound& sound) {
         return sound.span.start - sound.span.end;
       }))
    text += fmt::format("  {}: {}\n", place_in_audio(span), reason);
  const std::vector<UnusedText>& passages = segmentation.unused_text;
  if (!passages.empty())
    text += fmt::format("Left out of the text: {}, the longest first\n", counted(passages.size(), "passage"));
  for (const auto& [line, words] : first_by(
           passages, kDescribedParts, [](const UnusedText& passage) { return -std::ssize(passage.text); }))
    text += fmt::format("  line {}: {}\n", line, excerpt(words, 60));
  return text;
}

std::string review_page(const Segmentation& segmentation, const std::filesystem::path& folder) {
  std::string page = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Clips to review</title>
<style>)"
#include "corpus/segment/review.css.inc"
                     R"(</style>
<h1>Clips to review</h1>
)";
  page += fmt::format("<p>{}\n<h2>The clips that fit their text worst</h2>\n", totals_of(segmentation));
  page += "<p>Listen for a word that differs. Correct or remove a wrong clip's row in metadata.csv.\n<ol>\n";
  for (const Segment& clip : first_by(segmentation.segments, kReviewedClips,
                                      [](const Segment& segment) { return -segment.misfit; })) {
    page += fmt::format("<li><bdi>{}</bdi><small>{}, from line {}</small>{}\n", as_html(clip.text),
                        as_html(clip.id), clip.line, player_for("wavs/" + clip.id + ".wav"));
  }
  page += "</ol>\n<h2>Left out of the recording</h2>\n<ol>\n";
  std::size_t players = 0;
  for (const auto& [span, reason] : segmentation.unused_sound) {
    page += fmt::format("<li>{}: {}", as_html(place_in_audio(span)), reason);
    if (++players <= kMaxPlayers)
      page += player_for(std::filesystem::proximate(span.audio, folder),
                         fmt::format("#t={:.2f},{:.2f}", span.start, span.end));
    page += '\n';
  }
  page += "</ol>\n<h2>Left out of the text</h2>\n<ol>\n";
  for (const auto& [line, words] : segmentation.unused_text)
    page += fmt::format("<li>Line {}: <bdi>{}</bdi>\n", line, as_html(excerpt(words, kShownCharacters)));
  return page + "</ol>\n</html>\n";
}

}  // namespace tacodca::corpus
