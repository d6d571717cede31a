#include "protocol/credential_names.h"

#include <gtest/gtest.h>

namespace shakedown::protocol {
namespace {

TEST(CredentialNames, AreKnownInAnyCaseAndWithinAWord) {
  for (const char* name : {"HF_TOKEN", "TF_TOKEN_app", "PGPASSWORD", "DB_PASSWD", "WANDB_API_KEY", "KEY2", "apiKey",
                           "api-key", "SLURM_JWT", "TPU_CREDENTIALS", "NCCL_AUTH", "Authorization", "TOKENIZER_TOKEN"})
    EXPECT_TRUE(names_a_credential(name)) << name;
}

TEST(CredentialNames, LeaveOutSettingsThatOnlySoundAlike) {
  for (const char* name :
       {"", "MAX_TOKENS", "TOKENS_PER_BATCH", "TOKENIZERS_PARALLELISM", "NCCL_IB_PKEY", "GIT_AUTHOR_NAME", "XLA_FLAGS"})
    EXPECT_FALSE(names_a_credential(name)) << name;
}

}  // namespace
}  // namespace shakedown::protocol
