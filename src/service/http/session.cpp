#include "service/http/session.h"

#include "base/json.h"

namespace shakedown::service::http {
namespace {

Handler setting_cookie(std::string cookie) {
  return [cookie = std::move(cookie)](const Request&, const Reply& reply) {
    Response response = json_response(Json::object());
    response.headers["set-cookie"] = cookie;
    reply(std::move(response));
  };
}

}  // namespace

void add_session_routes(Router& router, const Guard& guard) {
  // A page cannot see the cookie.
  router.asset("/api/v1/session", [guard](const Request& request, store::Store&) {
    return json_response({{"signed_in", guard.has_reading_cookie(request)}});
  });
  // With no token, since a new tab has only the cookie. No browser lets another site send this method.
  router.add({"DELETE", "/api/v1/session", Access::anyone, nullptr, setting_cookie(guard.expired_cookie())});
  router.change("/api/v1/session", setting_cookie(guard.reading_cookie()));
}

}  // namespace shakedown::service::http
