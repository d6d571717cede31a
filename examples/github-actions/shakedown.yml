# Runs the suite on each pull request, compares it with the base branch, and keeps one comment up to date.
# Copy it to .github/workflows/. It expects a runner of your own that has shakedown on PATH and reaches your targets.
name: Shakedown

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: shakedown-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  suite:
    # Here the pull request's own suite and workflow decide everything, so leave forks to `shakedown serve`.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit and its parents
          persist-credentials: false

      # The home is outside the checkout, so that pull requests are judged against the history of main.
      # A cancelled workflow signals only the step's own process, so `exec` makes that Shakedown.
      - name: Record the main branch
        if: github.event_name == 'push'
        run: exec shakedown run --home "$HOME/shakedown/$GITHUB_REPOSITORY"

      - name: Test the pull request
        if: github.event_name == 'pull_request'
        env:
          SHAKEDOWN_GITHUB_TOKEN: ${{ github.token }}
        run: exec shakedown run --home "$HOME/shakedown/$GITHUB_REPOSITORY" --against HEAD^1 --comment

      # A cancelled step has ten seconds, which may be too few to delete its machines. Other workflows' runs go on.
      - name: Leave nothing running
        if: always()
        run: exec shakedown cancel --home "$HOME/shakedown/$GITHUB_REPOSITORY" --cut-off
