#include "stack/image/containerfile.h"

#include <gmock/gmock.h>

#include "stack/image/reference.h"

namespace shakedown::stack {
namespace {

std::string marked(const std::string& image, bool native) { return (native ? "<native " : "<") + image + ">"; }

TEST(Containerfile, ReplacesTheImageThatTheLastStageGoesBackTo) {
  const Containerfile file(
      "ARG TAG=3.12\r\nARG BASE=\"python:${TAG}\"\r\nFROM golang AS tools\r\n"
      "from --platform=linux/amd64 \\\r\n  $BASE as Ready\r\nFROM ready\r\n");
  EXPECT_EQ(file.base(), "python:3.12");
  EXPECT_EQ(file.rewritten("ours", marked),
            "ARG TAG=3.12\nARG BASE=\"python:${TAG}\"\nFROM <golang> AS tools\n"
            "FROM --platform=linux/amd64 ours AS ready\n\nFROM ready\n");
}

TEST(Containerfile, TakesGivenArgumentsAndEndsAfterTheChosenStage) {
  const std::string text =
      "ARG BASE TAG=1\nFROM --platform=$BUILDPLATFORM go:$TAG AS tools\nFROM $BASE-$TARGETARCH:$TAG$STRAY AS Kit\n"
      "ARG INNER\nCOPY a /\nFROM other AS final\nARG LATE\nCOPY b /\n";
  const Containerfile file(
      text, {{"BASE", "cuda"}, {"TAG", "2"}, {"STRAY", "x"}, {"TARGETARCH", "arm64"}, {"BUILDPLATFORM", "linux/amd64"}},
      "kit");
  EXPECT_EQ(file.base(), "cuda-arm64:2");
  EXPECT_THAT(file.context_paths(), ::testing::ElementsAre("a"));
  EXPECT_THAT(file.stage_names(), ::testing::ElementsAre("tools", "kit", "final"));
  EXPECT_THAT(file.argument_names(), ::testing::ElementsAre("BASE", "INNER", "LATE", "TAG"));
  EXPECT_EQ(file.rewritten("ours", marked),
            "ARG BASE TAG=1\nFROM --platform=linux/amd64 <native go:2> AS tools\nFROM ours AS kit\nARG INNER\n"
            "COPY a /\n");
  EXPECT_EQ(Containerfile(text).base(), "other");
}

TEST(Containerfile, GivesAFileWithNoFromOne) {
  const Containerfile file("RUN python <<END\nfrom jax import numpy\nEND\n# FROM comment\n");
  EXPECT_EQ(file.base(), "");
  EXPECT_THAT(file.rewritten("ours", marked), ::testing::StartsWith("FROM ours\nRUN python <<END\nfrom jax import"));
}

TEST(Containerfile, KnowsWhichFilesItReadsOrElseAssumesAll) {
  const auto paths = [](std::string_view text) { return Containerfile(text).context_paths(); };
  EXPECT_THAT(paths("COPY --chown=1 a \\\n # why\n dist/*.whl /to/\nCOPY --from=x b /\nADD https://example.org/c /"),
              ::testing::ElementsAre("a", "dist/*.whl"));
  EXPECT_THAT(paths("RUN --mount=type=cache,target=/c make all"), ::testing::IsEmpty());
  for (const char* text : {"COPY $FILE /", R"(COPY ["a b", "/"])", "RUN --mount=type=bind,target=/s make"}) {
    EXPECT_THAT(paths(text), ::testing::Contains(".")) << text;
  }
}

TEST(ImageReference, TellsPortsTagsAndDigestsApart) {
  EXPECT_EQ(image_repository("example.org:5000/a/b:tag@sha256:12"), "example.org:5000/a/b");
  EXPECT_EQ(image_repository("jax:ci"), "jax");
  EXPECT_EQ(without_tag("example.org:5000/b:tag@sha256:12"), "example.org:5000/b@sha256:12");
  EXPECT_EQ(image_digest("example.org:5000/b:tag"), "");
  EXPECT_EQ(qualified_image("python:3.12"), "docker.io/library/python:3.12");
  EXPECT_EQ(qualified_image("team/jax:0.7"), "docker.io/team/jax:0.7");
  EXPECT_EQ(qualified_image("localhost:5000/jax"), "localhost:5000/jax");
}

}  // namespace
}  // namespace shakedown::stack
