#include "serve/speech_response.h"

#include <gtest/gtest.h>
#include <poll.h>

#include "serve/http_error.h"

namespace tacodca::serve {
namespace {

// The client may send its next request as soon as it has the last bytes.
TEST(SpeechResponse, FreesItsPlaceBeforeItsLastBytesAreSent) {
  Service service({.models = {TACODCA_SOURCE_DIR "/tests/cli/stored/version1/voice.safetensors"},
                   .limits = {.requests = 1}});
  for (const char* body : {R"({"input": "pau a b c", "response_format": "wav"})",
                           R"({"input": "pau a b c", "response_format": "pcm"})",
                           R"({"input": "pau a b c", "stream_format": "sse", "alignment": true})"}) {
    const SpeechRequest request = read_speech_request(body);
    SpeechResponse response(service, request);
    while (!response.ended()) {
      EXPECT_THROW(SpeechResponse(service, request), HttpError) << body;
      pollfd ready{response.ready().descriptor(), POLLIN, 0};
      ASSERT_EQ(poll(&ready, 1, /*timeout=*/120'000), 1) << "no sound comes";
      response.next();
    }
    EXPECT_NO_THROW(SpeechResponse(service, request)) << body;
  }
}

}  // namespace
}  // namespace tacodca::serve
