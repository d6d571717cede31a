#include "base/process.h"
#include "protocol/masker.h"
#include "runner/host/variables.h"
#include "runner/host/witness.h"
#include "support/support.h"

namespace shakedown::runner {
namespace {

TEST(Masker, PrefersTheLongerOfTwoSecretsAndMasksEachLineOfOne) {
  const Masker masker({"abc", "abcdef", "{\n  first-long-line\n  second-long-line\n}\n"});
  EXPECT_EQ(masker.mask("abcdef abcde { second-long-line"), "*** ***de { ***");
}

TEST(Masker, HoldsBackOnlyWhatCouldBecomeASecret) {
  Masker masker({"secret"});
  EXPECT_EQ(masker.feed("a sec"), "a ");
  EXPECT_EQ(masker.feed("ond se"), "second ");
  EXPECT_EQ(masker.finish(), "se");
}

TEST(Masker, GivesTheSameWhereverTheStreamIsCut) {
  testing::check_property([] {
    const auto letters = rc::gen::container<std::string>(rc::gen::element('a', 'b'));
    const std::vector<std::string> secrets = {"aab", "aabab", "bba"};
    Masker masker(secrets);
    std::string whole;
    std::string masked;
    for (const std::string& piece : *rc::gen::container<std::vector<std::string>>(rc::gen::resize(4, letters))) {
      whole += piece;
      masked += masker.feed(piece);
    }
    masked += masker.finish();
    RC_ASSERT(masked == masker.mask(whole));
    for (const std::string& secret : secrets) RC_ASSERT(masked.find(secret) == std::string::npos);
  });
}

TEST(Witness, ReadsAnyValueThatBashExports) {
  testing::check_property(
      [](const std::string& value) {
        RC_PRE(value.find('\0') == std::string::npos);
        const Variables read =
            parse_exports(run_program({{"bash", "-c", "export UNSET; export -p"}, {}, {{"A", value}, {"Z", "z"}}}).out);
        RC_ASSERT(read.at("A") == value);
        RC_ASSERT(read.at("Z") == "z");
        RC_ASSERT(!read.contains("UNSET"));
      },
      40);
}

TEST(Variables, HostsAndRanksCountOverAllSlices) {
  const AttemptSpec spec{.coordinator = "10.0.0.1:99", .hosts = 4, .slices = 2, .processes = 2};
  const Variables variables = process_variables({}, spec, {.host = 3, .gpus = 8}, 1);
  EXPECT_EQ(variables.at("SHAKEDOWN_SLICE"), "1");
  EXPECT_EQ(variables.at("SHAKEDOWN_RANK"), "7");
  EXPECT_EQ(variables.at("SHAKEDOWN_RANKS"), "8");
  EXPECT_EQ(variables.at("MASTER_PORT"), "99");
  EXPECT_EQ(variables.at("JAX_LOCAL_DEVICE_IDS"), "4,5,6,7");
  EXPECT_FALSE(variables.contains("JAX_COORDINATOR_BIND_ADDRESS"));
}

TEST(Variables, AHostsOnlyProcessGetsAllItsGpus) {
  const Variables variables = process_variables({}, {.coordinator = "h:1", .hosts = 2}, {.host = 1, .gpus = 4}, 0);
  EXPECT_EQ(variables.at("JAX_LOCAL_DEVICE_IDS"), "0,1,2,3");
}

TEST(Variables, TheSuiteOverridesWhatFindsPeers) {
  const AttemptSpec spec{.env = {{"MASTER_PORT", "5"}}, .unset = {"RANK"}, .coordinator = "h:1"};
  const Variables variables = process_variables(host_variables({{"RANK", "9"}}, spec), spec, {}, 0);
  EXPECT_EQ(variables.at("MASTER_PORT"), "5");
  EXPECT_FALSE(variables.contains("RANK"));
}

TEST(Variables, RecordsWhatMattersButNoPositionOrCredential) {
  const AttemptSpec spec{.env = {{"MAX_TOKENS", "1"}}, .secrets = {"NCCL_PRIVATE"}};
  const Variables seen = {{"MAX_TOKENS", "2"},           {"FI_PROVIDER", "efa"}, {"HOME", "/h"},
                          {"JAX_COORDINATOR_PORT", "1"}, {"TF_TOKEN_app", "x"},  {"NCCL_PRIVATE", "x"},
                          {"TPU_CREDENTIALS", "x"}};
  EXPECT_EQ(worth_recording(seen, spec), (Variables{{"MAX_TOKENS", "2"}, {"FI_PROVIDER", "efa"}}));
}

TEST(Protocol, ADamagedOrEmptyResultIsNoResult) {
  HostResult result;
  const std::string whole = encode(HostResult{.status = 3});
  EXPECT_FALSE(decode(whole.substr(0, whole.size() / 2), result));
  EXPECT_FALSE(decode("{}", result));
  ASSERT_TRUE(decode(whole, result));
  EXPECT_EQ(result.status, 3);
}

}  // namespace
}  // namespace shakedown::runner
