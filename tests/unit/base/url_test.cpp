#include "base/url.h"

#include <gtest/gtest.h>

namespace shakedown {
namespace {

TEST(Url, EscapesAllButTheUnreservedCharacters) {
  EXPECT_EQ(url_encoded("a-._~ /+=\né"), "a-._~%20%2F%2B%3D%0A%C3%A9");
  EXPECT_EQ(url_decoded("a-._~%20%2f+%0D%0A%C3%A9"), "a-._~ /+\r\né");
}

TEST(Url, AStrayPercentSignStaysUnlessDecodingIsStrict) {
  EXPECT_EQ(url_decoded("100%zz%40%4"), "100%zz@%4");
  EXPECT_EQ(strictly_url_decoded("%2541"), "%41");
  for (const char* text : {"%", "%4", "%zz%40", "%%41", "a%00b"}) EXPECT_FALSE(strictly_url_decoded(text)) << text;
}

TEST(Url, AWebAddressHasAnOriginAndAHost) {
  const WebAddress named = parse_web_address("https://CI.example.org:8443/a/b").value();
  EXPECT_EQ(named.origin, "https://CI.example.org:8443");
  EXPECT_EQ(named.host, "ci.example.org");
  EXPECT_TRUE(named.is_plain);
  EXPECT_EQ(parse_web_address("http://[::1]:80").value().host, "[::1]");
  for (const char* url : {"http://u@a", "http://a?", "http://a/#b"})
    EXPECT_FALSE(parse_web_address(url).value().is_plain) << url;
  for (const char* url : {"", "a.org", "ftp://a", "http://", "http://a b"}) EXPECT_FALSE(parse_web_address(url)) << url;
}

}  // namespace
}  // namespace shakedown
