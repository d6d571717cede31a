#!/bin/bash
# Installs what is missing to build (`build`) or also to test (`test`). All but Debian's packages go to build/tools.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=build/tools

packages=(
  ca-certificates ccache clang-19 cmake curl git lld lld-19 ninja-build pkgconf python3 python3-venv
  libbenchmark-dev libboost1.81-dev libcctz-dev libcli11-dev libelf-dev libfmt-dev libgmock-dev libgtest-dev libisal-dev
  libprotozero-dev libpugixml-dev librapidcheck-dev libre2-dev libsqlite3-dev libssl-dev libvectorscan-dev
  libcurl4-openssl-dev libicu-dev libminizip-dev liburiparser-dev libutf8proc-dev
  libxxhash-dev libyaml-dev libzstd-dev nlohmann-json3-dev libjs-chart.js tzdata
)
# For the host runner of the other architecture.
if [[ $(uname -m) == x86_64 ]]; then packages+=(libstdc++-12-dev-arm64-cross); else packages+=(libstdc++-12-dev-amd64-cross); fi
if [[ $1 == test ]]; then
  packages+=(chromium clang-format-19 clang-tidy-22 fish fonts-dejavu-core jq libclang-rt-19-dev libopenmpi-dev openmpi-bin)
  packages+=(faketime procps qemu-user shellcheck strace time zsh)
  command -v npm >/dev/null || packages+=(npm)
fi
scripts/install-packages.sh "${packages[@]}"

if [[ ! -x $tools/bin/uv ]]; then
  echo "Installing uv from PyPI into $tools"
  python3 -m venv --clear $tools/uv
  $tools/uv/bin/pip install -q uv
  mkdir -p $tools/bin
  ln -sfn ../uv/bin/uv $tools/bin/uv
fi

if [[ $1 == test ]] && ! cmp -s tests/requirements.txt $tools/python/requirements.txt; then
  echo "Installing tests/requirements.txt from PyPI into $tools/python"
  $tools/bin/uv venv -q --allow-existing --python python3 $tools/python
  $tools/bin/uv pip install -q --python $tools/python -r tests/requirements.txt
  cp tests/requirements.txt $tools/python/requirements.txt
fi

if [[ $1 == test ]] && ! cmp -s tests/web/package.json $tools/web/installed.json; then
  echo "Installing tests/web/package.json from npm into $tools/web"
  install -D -m 644 tests/web/package.json $tools/web/package.json
  (cd $tools/web && npm install --loglevel=error --no-audit --no-fund --ignore-scripts --no-package-lock >/dev/null)
  cp tests/web/package.json $tools/web/installed.json
fi

[[ $1 != test ]] || scripts/install-github-tools.sh
