#include "protocol/attempt.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace shakedown::protocol {

// NOLINTBEGIN(performance-unnecessary-value-param)
// A word that is not known reads as the first, and so never as a workload that ended by itself.
NLOHMANN_JSON_SERIALIZE_ENUM(StoppedBy, {{StoppedBy::signal, "signal"},
                                         {StoppedBy::engine, "stop"},
                                         {StoppedBy::timeout, "timeout"},
                                         {StoppedBy::nobody, ""}})
NLOHMANN_JSON_SERIALIZE_ENUM(RoleEnd, {{RoleEnd::cut_off, "cut-off"},
                                       {RoleEnd::ended_early, "ended-early"},
                                       {RoleEnd::never_ready, "never-ready"},
                                       {RoleEnd::port_taken, "port-taken"},
                                       {RoleEnd::never_started, "never-started"},
                                       {RoleEnd::dismissed, "dismissed"},
                                       {RoleEnd::as_usual, ""}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Readiness, port, http, log, timeout_ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RolePart, name, hosts, service, port, ready, needs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cast, roles, role, first_host)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ObservedStack, python, folders, stamp, packages)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AttemptSpec, run, setup, env, unset, secrets, source, workdir, shared,
                                                stack_folder, coordinator, one_machine, hosts, slices, processes, mpi,
                                                token, timeout_ms, known_stack, cast)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ObservedDevices, present, chips, kind, jax_on_cpu, torch_on_cpu,
                                                held_by_others)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineTime, lines, ms)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BackgroundError, who, exception, status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(HostResult, status, signal, in_setup, stopped_by, error, out_of_memory,
                                                started_ms, ended_ms, setup_ms, peak_memory, machine, hardware, devices,
                                                env, own_variables, given, stack_observed, stack, stack_changed,
                                                stack_after, line_times, background_errors, unfinished,
                                                lines_before_stop, earlier_output, earlier_shared, unmasked, role,
                                                role_end, role_trouble)
// NOLINTEND(performance-unnecessary-value-param)

namespace {

std::string to_text(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

// `telling_key` keeps an unrelated object, or `{}`, from passing for one with all defaults.
template <typename Value>
bool from_text(std::string_view text, const char* telling_key, Value& value) {
  try {
    const auto json = nlohmann::json::parse(text);
    json.get_to(value);
    return json.contains(telling_key);
  } catch (const nlohmann::json::exception&) {
    return false;
  }
}

}  // namespace

std::string log_name(int host) { return output_name(host) + ".log"; }
std::string result_name(int host) { return output_name(host) + ".result.json"; }
std::string spec_name(int host) { return output_name(host) + "." + kSpecName; }
std::string pid_name(int host) { return output_name(host) + ".pid"; }
std::string output_name(int host) { return "host-" + std::to_string(host); }

int host_of_result(std::string_view name) {
  int host = -1;
  std::from_chars(name.data() + (name.find('-') + 1), name.data() + name.size(), host);
  return name == result_name(host) ? host : -1;
}

bool ended_well(std::string_view result_text) {
  HostResult result;
  return decode(result_text, result) && result.ended_well();
}

std::string encode(const AttemptSpec& spec) { return to_text(spec); }
std::string encode(const HostResult& result) { return to_text(result); }
bool decode(std::string_view text, AttemptSpec& spec) { return from_text(text, "run", spec); }
bool decode(std::string_view text, HostResult& result) { return from_text(text, "status", result); }

}  // namespace shakedown::protocol
