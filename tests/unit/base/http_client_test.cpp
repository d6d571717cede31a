#include "base/http_client.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <future>

#include "base/files.h"

namespace shakedown {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class HttpClient : public ::testing::Test {
 protected:
  void SetUp() override {
    setenv("no_proxy", "127.0.0.1", 1);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(listen(listener_.get(), 4), 0);
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  }

  // Gives each reply on a connection of its own, and keeps the requests.
  HttpReply answered(const HttpCall& call, const std::vector<std::string>& replies) {
    auto reply = std::async(std::launch::async, call_http, call);
    for (const std::string& text : replies) {
      const Fd peer(accept(listener_.get(), nullptr, nullptr));
      std::array<char, 4096> buffer{};
      do {
        requests_.append(buffer.data(), read_some(peer.get(), buffer, "the client"));
      } while (!requests_.ends_with("\r\n\r\n" + call.body));
      write_all(peer.get(), text, "the client");
    }
    return reply.get();
  }

  Fd listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string url_;
  std::string requests_;
};

TEST_F(HttpClient, SendsABodyAndFollowsNoRedirect) {
  const HttpReply reply =
      answered({.method = "PATCH", .url = url_ + "/a[1]", .headers = {"X-A: b"}, .body = std::string(200'000, '"')},
               {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 307 Moved\r\nLocation: /b\r\n\r\nmoved"});
  EXPECT_THAT(requests_, StartsWith("PATCH /a[1] HTTP/1.1\r\n"));
  EXPECT_THAT(requests_, HasSubstr("\r\nX-A: b\r\n"));
  EXPECT_EQ(reply.status, 307);
  EXPECT_EQ(reply.header("location"), "/b");
  EXPECT_EQ(reply.body, "moved");
}

TEST_F(HttpClient, ADownloadFollowsRedirectsAndLogsInByNetrc) {
  const TempFolder home;
  write_file(home.path() / ".netrc", "machine 127.0.0.1 login u password p\n", 0600);
  const std::string own_home = getenv("HOME") != nullptr ? getenv("HOME") : "";
  setenv("HOME", home.path().c_str(), 1);
  const HttpReply reply = answered(
      {.url = url_, .is_download = true},
      {"HTTP/1.1 302 Found\r\nLocation: /b\r\nConnection: close\r\n\r\nold", "HTTP/1.1 200 OK\r\nETag: 1\r\n\r\nnew"});
  setenv("HOME", own_home.c_str(), 1);
  EXPECT_THAT(requests_, HasSubstr("Authorization: Basic dTpw\r\n"));
  EXPECT_EQ(reply.headers, (std::map<std::string, std::string>{{"etag", "1"}}));
  EXPECT_EQ(reply.body, "new");
}

TEST_F(HttpClient, GoesThroughTheUsersProxy) {
  setenv("no_proxy", "none.invalid", 1);
  setenv("http_proxy", url_.c_str(), 1);
  EXPECT_EQ(answered({.url = url_ + "/a"}, {"HTTP/1.1 204 OK\r\n\r\n"}).status, 204);
  unsetenv("http_proxy");
  EXPECT_THAT(requests_, StartsWith("GET " + url_ + "/a "));
}

TEST_F(HttpClient, AReplyThatIsCutOffOrNeverComesIsAnError) {
  const HttpReply cut = answered({.url = url_}, {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab"});
  EXPECT_EQ(cut.status, 0);
  EXPECT_THAT(cut.error, StartsWith("curl: (18)"));
  EXPECT_THAT(call_http({.url = url_, .timeout = Duration(20)}).error, StartsWith("curl: (28)"));
  const std::atomic<bool> cancelled = true;
  EXPECT_EQ(call_http({.url = url_, .cancelled = &cancelled}).error, "cancelled");
}

TEST_F(HttpClient, RefusesOtherProtocolsAndBrokenHeaders) {
  EXPECT_THAT(call_http({.url = "file:///dev/null"}).error, StartsWith("curl: (1)"));
  EXPECT_EQ(call_http({.url = url_, .headers = {"A: b\r\nC: d"}}).error, "the header A cannot be sent");
}

}  // namespace
}  // namespace shakedown
