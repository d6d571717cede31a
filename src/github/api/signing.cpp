#include "github/api/signing.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::github {
namespace {

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string base64_for_urls(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(static_cast<size_t>(EVP_EncodeBlock(room_in(text), bytes_of(bytes), static_cast<int>(bytes.size()))));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::string rsa_signature(std::string_view pem, std::string_view message) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                         BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(source.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  if (!key || EVP_PKEY_get_base_id(key.get()) != EVP_PKEY_RSA)
    reject("SHAKEDOWN_GITHUB_APP_KEY holds no private RSA key; give the .pem file as GitHub made it");
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  auto size = static_cast<size_t>(EVP_PKEY_get_size(key.get()));
  std::string signature(size, '\0');
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(context.get(), room_in(signature), &size, bytes_of(message), message.size()) != 1) {
    throw SystemError("OpenSSL would not sign with the GitHub App's key");
  }
  return signature.substr(0, size);
}

}  // namespace

bool is_signed(std::string_view secret, std::string_view body, std::string_view header) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (secret.empty() || HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), bytes_of(body), body.size(),
                             digest.data(), nullptr) == nullptr) {
    return false;
  }
  const std::string wanted = fmt::format("sha256={:02x}", fmt::join(digest, ""));
  return header.size() == wanted.size() && CRYPTO_memcmp(header.data(), wanted.data(), wanted.size()) == 0;
}

std::string app_token(const std::string& app_id, std::string_view key, Time now) {
  const int64_t seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  const auto number = parse_int(app_id);
  // GitHub takes ten minutes at most, and its clock may differ by one either way.
  const Json claims = {{"iat", seconds - 60}, {"exp", seconds + 540}, {"iss", number ? Json(*number) : Json(app_id)}};
  const std::string message =
      base64_for_urls(R"({"alg":"RS256","typ":"JWT"})") + "." + base64_for_urls(dump_json(claims));
  return message + "." + base64_for_urls(rsa_signature(key, message));
}

}  // namespace shakedown::github
