#include <fmt/ranges.h>

#include <cstdlib>

#include "cli/command.h"
#include "cli/output.h"
#include "io/console.h"
#include "io/error.h"
#include "ops/runtime.h"
#include "serve/acceptor.h"
#include "serve/server.h"

namespace tacodca::cli {
namespace {

class Serve : public Command {
 public:
  std::string name() const override { return "serve"; }
  std::string summary() const override {
    return "Speak for OpenAI's clients, for Home Assistant and on a web page";
  }
  std::string example() const override { return "runs/voice --port 8000 --wyoming-port 10200"; }

  std::vector<Option> options() override {
    const auto number = [](const char* names, int& value, const char* help, double least, double most) {
      return Option{names, &value, help, "N", false, {}, {least, most}};
    };
    serve::Limits& limits = options_.limits;
    return {
        {"MODEL", &options_.models,
         "Run folders or voice files, each a voice of that name; the first is the default"},
        {"--host", &options_.host, "Listen here; 0.0.0.0 is every address (default: 127.0.0.1)", "ADDRESS"},
        number("--port", options_.port, "For HTTP; 0 takes a free one (default: 8000)", 0, 65535),
        number("--wyoming-port", options_.wyoming_port, "Speak Wyoming too, on this port; 10200 is usual", 0,
               65535),
        {"--api-key", &api_keys_, "Ask HTTP clients for this key (default: $TACODCA_API_KEY, or none)",
         "KEY"},
        {"--wyoming-without-key", &wyoming_without_key_,
         "With an API key, still open Wyoming, which has no keys"},
        {"--allow-host", &options_.allowed_hosts, "A name that clients reach the server by; may be repeated",
         "NAME"},
        number("--max-characters", limits.characters, "In one text (default: 20000)", 1, 1e6),
        number("--max-requests", limits.requests, "Texts being spoken at once (default: 64)", 1, 4096),
        number("--max-connections", limits.connections, "On both ports together (default: 256)", 1, 16384),
        vocoder_option(options_.generate.vocoder),
        lexicon_option(options_.generate.lexicon),
        weights_option(options_.generate.weights)};
  }

  Status run(const Common& common) override {
    options_.api_key = api_key();
    if (!options_.api_key.empty() && options_.wyoming_port >= 0 && !wyoming_without_key_) {
      throw io::InputError(
          "Wyoming has no keys, so it would speak for clients that lack the API key; leave out "
          "--wyoming-port, or allow that with --wyoming-without-key");
    }
    options_.generate.device = common.device;
    // The threads are shared out between requests, and not within one matmul.
    options_.workers = common.device == "cpu" ? common.threads : 1;
    ops::configure_runtime(1);

    serve::run_server(options_, serve::stop_on_signals(),
                      [&](const serve::Serving& serving) { announce(common, serving); });
    return kSuccess;
  }

 private:
  std::string api_key() const {
    const char* inherited = std::getenv("TACODCA_API_KEY");
    if (api_keys_.empty() && inherited == nullptr) return "";
    // A variable that a script forgot to set must not leave the server open.
    std::string key = api_keys_.empty() ? inherited : api_keys_.front();
    if (key.empty() || api_keys_.size() > 1)
      throw io::InputError("give one API key that is not empty, or neither --api-key nor TACODCA_API_KEY");
    return key;
  }

  static void announce(const Common& common, const serve::Serving& serving) {
    const bool has_wyoming = !serving.wyoming_url.empty();
    if (common.json) {
      print_json({{"url", serving.url},
                  {"port", serving.port},
                  {"wyoming_port", has_wyoming ? Json(serving.wyoming_port) : Json()},
                  {"voices", serving.voices}});
      return;
    }
    io::print("Voices:   {}\nPage:     {}/\nOpenAI:   {}/v1\n{}", fmt::join(serving.voices, ", "),
              serving.url, serving.url, has_wyoming ? "Wyoming:  " + serving.wyoming_url + '\n' : "");
  }

  serve::Options options_;
  std::vector<std::string> api_keys_;  // A list, to tell an empty key from none.
  bool wyoming_without_key_ = false;
};

}  // namespace

Command& serve_command() {
  static Serve command;
  return command;
}

}  // namespace tacodca::cli
