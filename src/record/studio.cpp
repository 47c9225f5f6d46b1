// The requests of the recording page. Each is a POST, since only with those does a browser say which site
// asks. None names a file: a take or a voice is looked up among those that exist.

#include "record/studio.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "config/load.h"
#include "corpus/string_tools.h"
#include "io/file.h"
#include "record/folder.h"
#include "record/judge.h"
#include "record/page.h"
#include "record/script.h"
#include "record/voices.h"
#include "serve/json.h"
#include "tacodca/synth.h"

namespace tacodca::record {
namespace {

using serve::HttpError;
using serve::Json;
using serve::Reply;
using serve::Request;

constexpr const char* kWavType = "audio/wav";
constexpr int kMaxConnections = 64;
constexpr std::size_t kMaxJsonBytes = 16 << 10;
constexpr std::size_t kMaxWavBytes = 32 << 20;
constexpr double kMinWavSeconds = 0.1;
constexpr double kMaxWavSeconds = 35;
constexpr std::size_t kMaxSpokenCharacters = 1000;
constexpr std::size_t kMaxVoiceBytes = std::size_t{1} << 30;

audio::Wave wave_of(const Request& request) try {
  if (!request.body.starts_with("RIFF")) throw io::InputError("it is no WAV file");
  audio::DecodedAudio decoded = audio::decode_audio(request.body);
  if (decoded.truncated) throw io::InputError("its end is missing");
  if (decoded.wave.seconds() < kMinWavSeconds || decoded.wave.seconds() > kMaxWavSeconds)
    throw io::InputError(fmt::format("it must last from {} to {} seconds", kMinWavSeconds, kMaxWavSeconds));
  return std::move(decoded.wave);
} catch (const std::invalid_argument& error) {
  throw HttpError(422, "bad_take",
                  fmt::format("the recording cannot be used, since {}; record it again", error.what()));
}

std::string query_value(const Request& request, const std::string& key) {
  const auto found = request.query.find(key);
  return found == request.query.end() ? "" : found->second;
}

Json fields_of(const Request& request) { return serve::parse_object(request.body, "the body"); }
Reply json_reply(const Json& json) { return {serve::kJsonType, serve::to_line(json)}; }

class Studio {
 public:
  /// `sentences` replace the folder's script, unless there are none.
  Studio(const Options& options, const config::Recipe& given, std::vector<std::string> sentences)
      : folder_(options.folder), voices_(folder_, options) {
    const bool keeps_script = sentences.empty() && !folder_.script().empty();
    if (sentences.empty()) sentences = keeps_script ? folder_.script() : builtin_script();
    const text::Frontend frontend = frontend_for(sentences, given.text);
    if (!keeps_script) folder_.set_script(order_by_coverage(sentences, frontend));
    language_ = frontend.settings().language;
    judge_.emplace(frontend, given);
  }

  serve::Route route(const Request& head) {
    using Action = Reply (Studio::*)(const Request&);
    static const std::map<std::string, Action> kActions{
        {"/state", &Studio::state}, {"/consent", &Studio::consent}, {"/room", &Studio::room},
        {"/take", &Studio::take},   {"/keep", &Studio::keep},       {"/sound", &Studio::sound},
        {"/train", &Studio::train}, {"/stop", &Studio::stop},       {"/speak", &Studio::speak},
        {"/voice", &Studio::voice}};
    if (std::optional<serve::Route> file = serve::find_page_file(page_files(), head.path)) return *file;
    const auto found = kActions.find(head.path);
    if (found == kActions.end())
      throw HttpError(404, "unknown_url",
                      fmt::format("there is nothing at {}; the page is at /", serve::in_quotes(head.path)));
    const auto answer = [this, action = found->second](const Request& request) {
      const std::lock_guard lock(mutex_);
      return (this->*action)(request);
    };
    if (head.path == "/room" || head.path == "/take")
      return {answer, kWavType, kMaxWavBytes, "record a shorter take"};
    return {answer, serve::kJsonType, kMaxJsonBytes, "send a shorter text"};
  }

 private:
  /// As valid UTF-8, so that a page can send it back.
  std::string folder_name() const { return text::to_utf8(text::to_utf32(folder_.path().native())); }

  Json state_json() const {
    std::set<std::string> kept;
    for (const corpus::Row& row : folder_.kept()) kept.insert(row.id);
    Json takes = Json::array();
    for (const auto& [id, text, seconds, faults] : folder_.takes())
      takes.push_back({{"id", id},
                       {"text", text},
                       {"seconds", seconds},
                       {"faults", faults},
                       {"kept", kept.contains(id)}});
    // Before the voices, so that a page which sees training end also sees its voice.
    const Training training = voices_.training();
    Json voices = Json::array();
    for (const Voices::Voice& voice : voices_.finished())
      voices.push_back(
          {{"number", std::to_string(voice.number)}, {"takes", voice.takes}, {"file", voice.file.string()}});
    return {{"folder", folder_name()},
            {"consent", folder_.has_consent()},
            {"language", language_},
            {"script", folder_.script()},
            {"takes", takes},
            {"min_takes", kMinTrainingTakes},
            {"voices", voices},
            {"training",
             {{"running", training.is_running},
              {"stopping", training.is_stopping},
              {"resumes", voices_.can_resume()},
              {"share", training.share},
              {"seconds_left", training.seconds_left ? Json(*training.seconds_left) : Json()},
              {"error", training.error}}}};
  }

  Reply state(const Request& /*request*/) { return json_reply(state_json()); }

  Reply consent(const Request& request) {
    folder_.give_consent();
    return state(request);
  }

  Reply room(const Request& request) {
    const Room room = judge_room(wave_of(request));
    return json_reply({{"level_db", room.level_db}, {"verdict", room.verdict}});
  }

  Reply take(const Request& request) {
    require_consent();
    // A page that was left open may outlive this folder's server, and find another's on the port.
    if (const std::string folder = query_value(request, "folder"); !folder.empty() && folder != folder_name())
      throw HttpError(409, "other_folder",
                      "this take belongs to another folder; run `tacodca record` on that one again");
    const std::string text = query_value(request, "text");
    if (std::ranges::count(folder_.script(), text) == 0)
      throw HttpError(422, "bad_take",
                      fmt::format("the script has no sentence {}; reload the page", serve::in_quotes(text)));
    const audio::Wave wave = wave_of(request);
    if (folder_.find_take(request.body, text) == nullptr) {
      if (folder_.takes().size() >= kMaxTakes)
        throw HttpError(422, "too_many_takes",
                        fmt::format("the folder has {} takes; go on in another", kMaxTakes));
      const std::string id = folder_.save_sound(request.body, text);
      const Verdict verdict =
          judge_->judge({.text = text, .id = id, .audio = folder_.audio_of(id)}, wave, folder_.kept(),
                        corpus::parse_number(query_value(request, "room_db")));
      folder_.add({id, text, verdict.seconds, verdict.faults});
    }
    const Take& take = *folder_.find_take(request.body, text);
    if (Verdict{.faults = take.faults}.is_good()) folder_.set_kept(take, true);
    Json json = state_json();
    json["take"] = take.id;
    return json_reply(json);
  }

  Reply keep(const Request& request) {
    const Json fields = fields_of(request);
    const Json* is_kept = serve::find_field(fields, "kept");
    if (is_kept == nullptr || !is_kept->is_boolean()) serve::refuse_field("kept", "true or false");
    folder_.set_kept(named_take(fields), is_kept->get<bool>());
    return state(request);
  }

  Reply sound(const Request& request) {
    return {kWavType, io::read_file(folder_.audio_of(named_take(fields_of(request)).id), kMaxWavBytes)};
  }

  Reply train(const Request& request) {
    require_consent();
    if (folder_.kept().size() < kMinTrainingTakes)
      throw HttpError(409, "too_few_takes",
                      fmt::format("a voice needs {} sentences; record more", kMinTrainingTakes));
    voices_.start();
    return state(request);
  }

  Reply stop(const Request& request) {
    voices_.stop();
    return state(request);
  }

  Reply speak(const Request& request) {
    const Json fields = fields_of(request);
    const std::string text = serve::required_string(fields, "text");
    if (corpus::count_code_points(text) > kMaxSpokenCharacters)
      serve::refuse_field("text", fmt::format("at most {} characters long", kMaxSpokenCharacters));
    const synth::Synthesizer synthesizer(named_voice(fields));
    return {kWavType, audio::encode_wav(synthesizer.speak(text, {.text = {.drop_unknown = true}}).sound)};
  }

  Reply voice(const Request& request) {
    return {"application/octet-stream", io::read_file(named_voice(fields_of(request)), kMaxVoiceBytes)};
  }

  void require_consent() const {
    if (!folder_.has_consent())
      throw HttpError(403, "no_consent", "confirm on the page first that the voice is yours to use");
  }

  const Take& named_take(const Json& fields) const {
    const std::string id = serve::required_string(fields, "take");
    const auto found = std::ranges::find(folder_.takes(), id, &Take::id);
    if (found == folder_.takes().end())
      throw HttpError(404, "unknown_take",
                      fmt::format("there is no take {}; reload the page", serve::in_quotes(id)));
    return *found;
  }

  std::filesystem::path named_voice(const Json& fields) const {
    const std::string number = serve::required_string(fields, "voice");
    for (const Voices::Voice& voice : voices_.finished()) {
      if (std::to_string(voice.number) == number) return voice.file;
    }
    throw HttpError(404, "unknown_voice",
                    fmt::format("there is no voice {}; reload the page", serve::in_quotes(number)));
  }

  std::mutex mutex_;  ///< One request acts at a time.
  Folder folder_;
  Voices voices_;
  std::string language_;
  std::optional<Judge> judge_;
};

}  // namespace

void run_studio(const Options& options, const serve::Flag& stopping,
                const std::function<void(const serve::Port&)>& on_ready) {
  // Whatever can be refused comes before the folder is made.
  const config::Recipe given = config::parse_recipe("data.path = \".\"", "--set", options.overrides);
  std::vector<std::string> sentences;
  if (!options.script.empty()) sentences = read_script(options.script, options.encoding);
  serve::Port port = serve::open_port("127.0.0.1", options.port, "--port");

  Studio studio(options, given, std::move(sentences));
  on_ready(port);
  std::vector<serve::Endpoint> endpoints;
  endpoints.push_back(serve::routed_endpoint(std::move(port), serve::Access(),
                                             [&studio](const Request& head) { return studio.route(head); }));
  serve::accept_connections(std::move(endpoints), kMaxConnections, stopping);
}

}  // namespace tacodca::record
