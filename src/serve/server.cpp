#include "serve/server.h"

#include "io/console.h"
#include "serve/http.h"
#include "serve/wyoming.h"

namespace tacodca::serve {
namespace {

/// A first sentence pays for loading code and tables, and shows that the voice's front end can run here.
void warm_up(const Voice& voice) {
  const synth::Synthesizer& synthesizer = voice.model.synthesizer;
  const char* const sample = "Take 1.";
  if (text::prepare_pieces(synthesizer.frontend(), {{sample}}, {.drop_unknown = true}).pieces.empty()) return;
  synthesizer.speak(sample, {.text = {.drop_unknown = true}, .speaker = voice.speaker});
}

}  // namespace

void run_server(const Options& options, const Flag& stopping,
                const std::function<void(const Serving&)>& on_ready) {
  Service service(options);
  Serving serving;
  for (const Voice& voice : service.voices.all()) {
    serving.voices.push_back(voice.id);
    if (voice.id == voice.model.name) warm_up(voice);
  }

  std::vector<Endpoint> endpoints;
  endpoints.push_back(http_endpoint(open_port(options.host, options.port, "--port"), service));
  serving.url = "http://" + endpoints.back().port.address;
  serving.port = endpoints.back().port.number;
  const bool is_public = !endpoints.back().port.is_loopback;
  if (is_public && options.api_key.empty())
    io::log("warning: anyone who can reach {} may use it; --api-key asks for a key\n", serving.url);

  if (options.wyoming_port >= 0) {
    endpoints.push_back(
        wyoming_endpoint(open_port(options.host, options.wyoming_port, "--wyoming-port"), service));
    serving.wyoming_url = "tcp://" + endpoints.back().port.address;
    serving.wyoming_port = endpoints.back().port.number;
    if (is_public)
      io::log("warning: Wyoming has no keys, so anyone who can reach {} may use it\n", serving.wyoming_url);
  }
  on_ready(serving);
  accept_connections(std::move(endpoints), options.limits.connections, stopping);
}

}  // namespace tacodca::serve
