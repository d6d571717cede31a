#include "backend/kubernetes/sockets.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <fcntl.h>

#include <deque>
#include <future>
#include <thread>
#include <tuple>

namespace shakedown::backend::kubernetes {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Local = asio::local::stream_protocol;
using Error = boost::system::error_code;
// One type for every handler, so that each of Beast's operations is compiled once.
using Step = std::function<void(Error, size_t)>;

constexpr size_t kPiece = size_t{32} << 10;

// Lives on the sockets' thread, but for `wanted` and the callbacks, which belong to whoever `deliver` reaches.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(const std::shared_ptr<asio::io_context>& io, std::function<void(Callback)> deliver)
      : io_(io), deliver_(std::move(deliver)), stream_(*io), silence_(*io) {}

  void on_own_thread(void (Exchange::*step)()) {
    asio::post(*io_, Callback([self = shared_from_this(), step] { (*self.*step)(); }));
  }

  void start() {
    limit_silence();
    Error error;
    if (socket().open(Local(), error)) return end({0, error.message()});
    fcntl(socket().native_handle(), F_SETFD, FD_CLOEXEC);
    if (socket().connect(Local::endpoint(address), error)) {
      return end({0, "kubectl proxy does not answer: " + error.message()});
    }
    request.protocol.empty() ? write_request() : shake_hands();
  }

  void close() {
    Error ignored;
    std::ignore = socket().close(ignored);
    silence_.cancel();
  }

  void send(std::shared_ptr<const std::string> bytes) {
    asio::post(*io_, Callback([self = shared_from_this(), bytes = std::move(bytes)] {
      self->outgoing_.push_back({bytes});
      self->write_message();
    }));
  }

  std::string address;
  Request request;
  OnBytes on_bytes;
  OnReply on_reply;
  bool wanted = true;

 private:
  struct Outgoing {
    std::shared_ptr<const std::string> bytes;
    size_t sent = 0;
  };

  Local::socket& socket() { return stream_.next_layer(); }

  Step then(void (Exchange::*step)()) {
    return [self = shared_from_this(), step](Error error, size_t) {
      if (!error || error == http::error::need_buffer) return (*self.*step)();
      self->end({self->upgraded_ ? 101 : 0, error == asio::error::operation_aborted ? kNoAnswer : error.message()});
    };
  }

  void limit_silence() {
    silence_.expires_after(request.patience);
    silence_.async_wait([self = shared_from_this()](Error error) {
      if (!error) self->close();
    });
  }

  void end(Reply reply) {
    close();
    if (std::exchange(ended_, true)) return;
    deliver_([self = shared_from_this(), reply = std::move(reply)] {
      if (self->wanted) self->on_reply(reply);
    });
  }

  // Nothing more is read until these bytes have been dealt with.
  void pass_on(std::string bytes, void (Exchange::*next)()) {
    deliver_([self = shared_from_this(), bytes = std::move(bytes), next] {
      if (self->wanted) self->on_bytes(bytes);
      if (self->wanted) self->on_own_thread(next);
    });
  }

  void write_request() {
    message_ = {http::string_to_verb(request.method), request.path, 11, std::move(request.body)};
    message_.set(http::field::host, "localhost");
    message_.set(http::field::content_type,
                 request.method == "PATCH" ? "application/merge-patch+json" : "application/json");
    message_.set(http::field::accept, request.accept);
    message_.prepare_payload();
    parser_.body_limit(boost::none);
    buffer_.reserve(kPiece);
    http::async_write(socket(), message_, then(&Exchange::read_body));
  }

  void read_body() {
    if (parser_.is_done()) return end({static_cast<int>(parser_.get().result_int()), std::move(parser_.get().body())});
    limit_silence();
    http::async_read_some(socket(), buffer_, parser_, then(&Exchange::took_body));
  }

  void took_body() {
    const bool streams = on_bytes && parser_.is_header_done() && parser_.get().result() == http::status::ok;
    streams ? pass_on(std::exchange(parser_.get().body(), {}), &Exchange::read_body) : read_body();
  }

  void shake_hands() {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.set_option(boost::beast::websocket::stream_base::decorator(
        [protocol = request.protocol](http::request<http::empty_body>& upgrade) {
          upgrade.set(http::field::sec_websocket_protocol, protocol);
        }));
    stream_.async_handshake(answer_, "localhost", request.path, [self = shared_from_this()](Error error) {
      if (error == boost::beast::websocket::error::upgrade_declined) {
        return self->end({static_cast<int>(self->answer_.result_int()), self->answer_.body()});
      }
      if (error) return self->end({0, error.message()});
      if (!self->on_bytes) return self->end({101});
      self->upgraded_ = true;
      self->silence_.cancel();
      self->write_message();
      self->read_message();
    });
  }

  void read_message() { stream_.async_read(buffer_, then(&Exchange::took_message)); }

  void took_message() {
    std::string bytes(static_cast<const char*>(buffer_.data().data()), buffer_.size());
    buffer_.clear();
    pass_on(std::move(bytes), &Exchange::read_message);
  }

  void write_message() {
    if (!upgraded_ || ended_ || outgoing_.empty() || !writing_.empty()) return;
    Outgoing& next = outgoing_.front();
    writing_.assign(1, kStandardInput).append(*next.bytes, next.sent, kPiece);
    next.sent += kPiece;
    if (next.sent >= next.bytes->size()) outgoing_.pop_front();
    stream_.async_write(asio::buffer(writing_), then(&Exchange::wrote_message));
  }

  void wrote_message() {
    writing_.clear();
    write_message();
  }

  // A callback that waits on the loop may hold the last reference, after the Sockets are gone.
  std::shared_ptr<asio::io_context> io_;
  std::function<void(Callback)> deliver_;
  boost::beast::websocket::stream<Local::socket, false> stream_;
  asio::steady_timer silence_;
  boost::beast::flat_buffer buffer_;
  http::request<http::string_body> message_;
  http::response_parser<http::string_body> parser_;
  http::response<http::string_body> answer_;
  std::deque<Outgoing> outgoing_;
  std::string writing_;
  bool upgraded_ = false;
  bool ended_ = false;
};

class OpenConnection final : public Connection {
 public:
  explicit OpenConnection(std::shared_ptr<Exchange> exchange) : exchange_(std::move(exchange)) {
    exchange_->on_own_thread(&Exchange::start);
  }
  OpenConnection(const OpenConnection&) = delete;
  OpenConnection& operator=(const OpenConnection&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only for lack of memory
  ~OpenConnection() override {
    exchange_->wanted = false;
    exchange_->on_own_thread(&Exchange::close);
  }

  void send(std::shared_ptr<const std::string> bytes) override { exchange_->send(std::move(bytes)); }

 private:
  std::shared_ptr<Exchange> exchange_;
};

}  // namespace

struct Sockets::State {
  Loop& loop;
  fs::path socket;
  std::shared_ptr<asio::io_context> io = std::make_shared<asio::io_context>(1);
  asio::executor_work_guard<asio::io_context::executor_type> work{io->get_executor()};
  std::thread thread{[this] { io->run(); }};

  std::shared_ptr<Exchange> exchange(Request request, OnReply on_reply, std::function<void(Callback)> deliver = {}) {
    if (!deliver) deliver = [&loop = loop](Callback callback) { loop.post(std::move(callback)); };
    auto made = std::make_shared<Exchange>(io, std::move(deliver));
    made->address = socket;
    made->request = std::move(request);
    made->on_reply = std::move(on_reply);
    return made;
  }
};

Sockets::Sockets(Loop& loop, fs::path socket) : state_(new State{loop, std::move(socket)}) {}

// Every connection has been dropped by now, so the thread soon runs out of work.
Sockets::~Sockets() {
  state_->work.reset();
  state_->thread.join();
}

std::unique_ptr<Connection> Sockets::request(Request request, OnReply on_reply, OnBytes on_bytes) {
  auto exchange = state_->exchange(std::move(request), std::move(on_reply));
  exchange->on_bytes = std::move(on_bytes);
  return std::make_unique<OpenConnection>(std::move(exchange));
}

Reply Sockets::wait_for(Request request) {
  const auto reply = std::make_shared<std::promise<Reply>>();
  const auto keep = [reply](const Reply& answer) { reply->set_value(answer); };
  auto answer = reply->get_future();
  state_->exchange(std::move(request), keep, [](const Callback& callback) { callback(); })
      ->on_own_thread(&Exchange::start);
  return answer.get();
}

}  // namespace shakedown::backend::kubernetes
