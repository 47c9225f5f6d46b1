#include "text/documents/ssml.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/error.h"
#include "text/documents/pronunciation.h"
#include "text/documents/say_as.h"
#include "text/documents/ssml_values.h"
#include "text/documents/xml_source.h"
#include "text/unicode.h"

namespace tacodca::text {
namespace {

constexpr std::size_t kMaxSsmlWarnings = 20;

/// A value as a message may quote it.
std::string excerpt_of(std::string_view value) {
  constexpr std::size_t kLongest = 40;
  const std::u32string text = to_utf32(trim(value));
  return to_utf8(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
}

class SsmlReader {
 public:
  SsmlReader(std::string_view source, const Frontend& frontend, const DocumentOptions& options,
             DocumentBuilder& out)
      : xml_(source, options.name), frontend_(frontend), options_(options), out_(out) {}

  std::vector<std::string> read() {
    check_children(xml_.root(), 1);
    read_children(xml_.root());
    return std::move(warnings_);
  }

 private:
  using Node = pugi::xml_node;

  struct Element {
    std::string_view name;
    std::u32string_view attributes;  ///< Those that are followed.
    void (SsmlReader::*read)(Node);
  };

  /// It also bounds every other recursion here.
  void check_children(Node parent, int depth) {
    for (const Node node : parent.children()) {
      const bool is_element = node.type() == pugi::node_element;
      if (is_element && depth > kMaxMarkupDepth)
        refuse(node, fmt::format("the tags are nested more than {} deep; flatten them", kMaxMarkupDepth));
      if (is_element && ++elements_ > kMaxMarkupElements)
        refuse(node,
               fmt::format("the SSML has more than {} elements; speak it in parts", kMaxMarkupElements));
      if (is_element || node.type() == pugi::node_pcdata) xml_.check_references(node);
      check_children(node, depth + 1);
    }
  }

  static bool is_text(Node node) {
    return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
  }

  void read_children(Node parent) {
    for (const Node node : parent.children()) {
      if (is_text(node)) out_.add_text(node.value(), xml_.line_of(node));
      if (node.type() == pugi::node_element) read_element(node);
    }
  }

  void read_element(Node node) {
    static constexpr Element kElements[] = {{"speak", U"version", &SsmlReader::read_speak},
                                            {"p", U"", &SsmlReader::read_block<Pause::kParagraph>},
                                            {"s", U"", &SsmlReader::read_block<Pause::kSentence>},
                                            {"w", U"", &SsmlReader::read_word},
                                            {"token", U"", &SsmlReader::read_word},
                                            {"break", U"time strength", &SsmlReader::read_break},
                                            {"mark", U"name", &SsmlReader::read_mark},
                                            {"prosody", U"rate pitch volume", &SsmlReader::read_prosody},
                                            {"voice", U"name", &SsmlReader::read_voice},
                                            {"say-as", U"interpret-as format", &SsmlReader::read_say_as},
                                            {"sub", U"alias", &SsmlReader::read_sub},
                                            {"phoneme", U"ph alphabet", &SsmlReader::read_phoneme}};
    std::string_view name = node.name();
    if (!prefix_.empty() && name.starts_with(prefix_)) name.remove_prefix(prefix_.size());
    if (name.ends_with(":speak")) name = "speak";
    if (name == "meta" || name == "metadata" || name == "desc") return;
    const auto* element = std::ranges::find(kElements, name, &Element::name);
    if (element == std::end(kElements)) {
      warn(node, fmt::format("<{}> is not supported, so only its text is read", excerpt_of(name)));
      read_children(node);
      return;
    }
    for (const pugi::xml_attribute attribute : node.attributes()) {
      const std::string_view key = attribute.name();
      if (key != "xmlns" && key.find(':') == std::string_view::npos &&
          !is_among(to_utf32(key), element->attributes))
        warn(node, fmt::format(R"("{}" of <{}> is not supported, and is ignored)", excerpt_of(key), name));
    }
    const DocumentBuilder::Style around = out_.style;
    (this->*element->read)(node);
    out_.style = around;
  }

  void read_speak(Node node) {
    const std::string_view name = node.name();
    prefix_ = name.substr(0, name.rfind(':') + 1);
    read_block<Pause::kParagraph>(node);
  }

  template <Pause kPause>
  void read_block(Node node) {
    out_.end_block(kPause);
    read_children(node);
    out_.end_block(kPause);
  }

  void read_word(Node node) {
    if (is_word_character(out_.last_character())) out_.add_text(" ", xml_.line_of(node));
    read_children(node);
    const bool mark_follows =
        is_punctuation(at(to_utf32(std::string_view(node.next_sibling().value()).substr(0, 4)), 0));
    if (!mark_follows) out_.add_text(" ", xml_.line_of(node));
  }

  void read_break(Node node) {
    double seconds = ssml::seconds_of_strength("medium");
    convert(node, "strength", [&](const char* value) { seconds = ssml::seconds_of_strength(value); });
    convert(node, "time", [&](const char* value) { seconds = ssml::seconds_of_time(value); });
    out_.add_break(seconds);
    total_break_seconds_ += seconds;
    if (out_.break_seconds() > kMaxBreakSeconds)
      refuse(node, fmt::format("a pause may last {} s at most; shorten the break", kMaxBreakSeconds));
    if (total_break_seconds_ > kMaxTotalBreakSeconds) {
      refuse(node, fmt::format("the breaks add up to over {} hours; speak the document in parts",
                               kMaxTotalBreakSeconds / 3600));
    }
    read_children(node);
  }

  void read_mark(Node node) {
    out_.add_mark(required(node, "name"));
    read_children(node);
  }

  void read_prosody(Node node) {
    Prosody& prosody = out_.style.prosody;
    convert(node, "rate", [&](const char* value) { prosody.rate = ssml::rate_of(value, prosody.rate); });
    convert(node, "pitch",
            [&](const char* value) { prosody.semitones = ssml::semitones_of(value, prosody.semitones); });
    convert(node, "volume", [&](const char* value) { prosody.gain = ssml::gain_of(value, prosody.gain); });
    read_children(node);
  }

  /// The attribute lists names in order of preference. A speaker's own name may have a space in it too.
  void read_voice(Node node) {
    const std::string_view wanted = trim(node.attribute("name").value());
    std::vector<std::string_view> names = split(wanted, ' ');
    names.insert(names.begin(), wanted);
    const auto known = std::ranges::find_first_of(names, options_.speakers);
    if (!wanted.empty()) out_.style.speaker = known == names.end() ? "" : *known;
    if (!wanted.empty() && known == names.end())
      warn(node,
           fmt::format(R"(this voice has no speaker "{}", so the default one reads)", excerpt_of(wanted)));
    read_children(node);
  }

  void read_say_as(Node node) {
    const std::string kind = required(node, "interpret-as");
    const std::string written = text_of(node);
    const auto spoken =
        say_as(frontend_, trim(written), lowercase(trim(kind)), node.attribute("format").value());
    if (!spoken) {
      warn(node, fmt::format(R"(cannot say "{}" as {}, so it is read as it stands)", excerpt_of(written),
                             excerpt_of(kind)));
    }
    read_in_place(node, written, spoken);
  }

  void read_sub(Node node) {
    std::string alias = required(node, "alias");
    std::ranges::replace_if(alias, [](char c) { return c == '{' || c == '}'; }, ' ');
    read_in_place(node, text_of(node), alias);
  }

  void read_phoneme(Node node) {
    required(node, "ph");
    Alphabet alphabet = Alphabet::kIpa;
    std::optional<std::string> phones;
    convert(node, "alphabet", [&](const char* value) { alphabet = alphabet_named(value); });
    convert(node, "ph", [&](const char* value) { phones = inline_phones(frontend_, value, alphabet); });
    if (!phones)
      warn(node, "this voice was trained on letters alone, so the text of <phoneme> is read instead");
    read_in_place(node, text_of(node), phones);
  }

  void read_in_place(Node node, std::string_view written, const std::optional<std::string>& spoken) {
    const long line = xml_.line_of(node);
    if (!spoken || *spoken == trim(written)) {
      out_.add_text(written, line);
      return;
    }
    if (leading_space_bytes(written) > 0) out_.add_text(" ", line);
    out_.add_reading(*spoken, written, line);
    if (!written.ends_with(trim(written))) out_.add_text(" ", line);
  }

  std::string text_of(Node parent) const {
    std::string text;
    for (const Node node : parent.children()) {
      if (!is_text(node))
        refuse(node, fmt::format("<{}> may hold only text; move this tag out of it", parent.name()));
      text += node.value();
    }
    return text;
  }

  std::string required(Node node, const char* key) const {
    if (!node.attribute(key)) refuse(node, fmt::format(R"(<{}> needs {}="...")", node.name(), key));
    return node.attribute(key).value();
  }

  /// Gives `take` an attribute, if it is there, and names it and its line in a refusal.
  template <class Take>
  void convert(Node node, const char* key, const Take& take) const {
    const pugi::xml_attribute attribute = node.attribute(key);
    try {
      if (attribute) take(attribute.value());
    } catch (const std::invalid_argument& remedy) {
      refuse(node, fmt::format(R"(<{} {}="{}">: {})", node.name(), key, excerpt_of(attribute.value()),
                               remedy.what()));
    }
  }

  [[noreturn]] void refuse(Node node, const std::string& message) const {
    throw io::InputError(options_.name, xml_.line_of(node), message);
  }

  void warn(Node node, const std::string& message) {
    if (warned_.size() > kMaxSsmlWarnings || !warned_.insert(message).second) return;
    warnings_.push_back(
        fmt::format("{}:{}: {}", options_.name, xml_.line_of(node),
                    warned_.size() > kMaxSsmlWarnings ? "further warnings are left out" : message));
  }

  XmlSource xml_;
  const Frontend& frontend_;
  const DocumentOptions& options_;
  DocumentBuilder& out_;
  std::string_view prefix_;  // The prefix of SSML's namespace, such as "ssml:".
  long elements_ = 0;
  double total_break_seconds_ = 0;
  std::set<std::string> warned_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> read_ssml(std::string_view source, const Frontend& frontend,
                                   const DocumentOptions& options, DocumentBuilder& out) {
  return SsmlReader(source, frontend, options, out).read();
}

}  // namespace tacodca::text
