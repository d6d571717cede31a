#include "backend/gcp/keys.h"

#include "base/error.h"
#include "base/text.h"

namespace shakedown::backend::gcp {
namespace {

std::string ssh_file_option(std::string_view name, const std::string& path) {
  const std::string escaped = replace_all(replace_all(replace_all(path, "%", "%%"), "\\", "\\\\"), "\"", "\\\"");
  return fmt::format("{}=\"{}\"", name, escaped);
}

}  // namespace

fs::path keys_folder(const fs::path& home, const std::string& resource) {
  return fs::absolute(home) / "gcp/keys" / resource;
}

std::string make_keys(const fs::path& folder, const GcpSettings& gcp, Time expiry) {
  make_folders(folder);
  write_file(folder / "expires", std::to_string(expiry.time_since_epoch().count()));
  if (!gcp.ssh_key.empty()) return "";
  if (read_file_if_exists(folder / "key.pub").value_or("").empty()) {
    remove_tree(folder / "key");
    const ProgramResult made =
        run_program({{"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "shakedown", "-f", "key"}, folder});
    if (!made.ok()) throw SystemError(fmt::format("ssh-keygen: {}", trim(made.err)));
  }
  return std::string(trim(read_file(folder / "key.pub")));
}

void remove_expired_keys(const fs::path& home, Time now) {
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(keys_folder(home, ""), none)) {
    const auto expiry = parse_int(read_file_if_exists(entry.path() / "expires").value_or(""));
    if (expiry && Time(Duration(*expiry)) < now) remove_tree(entry);
  }
}

ssh::Links links_to(const std::vector<Vm>& vms, const TargetSpec& target, const fs::path& folder) {
  const GcpSettings& gcp = *target.gcp;
  const std::string key = gcp.ssh_key.empty() ? (folder / "key").native() : ssh::own_file(gcp.ssh_key);
  ssh::Links links;
  for (const Vm& vm : vms) {
    // Addresses pass from one VM to the next, so the user's known hosts are neither read nor written.
    ssh::Machine machine{
        vm.name,
        gcp.internal_ips || vm.external.empty() ? vm.internal : vm.external,
        vm.internal,
        {"User=" + login_name(gcp), ssh_file_option("IdentityFile", key), "IdentitiesOnly=yes",
         ssh_file_option("UserKnownHostsFile", folder / "known_hosts"), "GlobalKnownHostsFile=/dev/null",
         "StrictHostKeyChecking=accept-new", "CheckHostIP=no", "UpdateHostKeys=no", "HostKeyAlias=" + vm.name}};
    links.push_back(std::make_shared<ssh::Link>(std::move(machine), *target.ssh));
  }
  return links;
}

}  // namespace shakedown::backend::gcp
