# Copy this file to .github/workflows/.
name: Tuning data

on:
  pull_request:

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # A pull request is checked out as a merge, whose first parent is the target branch.
          fetch-depth: 2
      # Use the release that wrote generated/. For one that is not on a registry, pass --git URL.
      - name: Install tunedb
        run: cargo install tunedb --locked --version '^0.1'
      - name: Show what changes
        run: tunedb diff HEAD^1 --format markdown --fail-on-regression 10 >> "$GITHUB_STEP_SUMMARY"
      - name: Check the database
        if: ${{ !cancelled() }}
        run: tunedb check
      - name: Check that the generated files are up to date
        if: ${{ !cancelled() }}
        run: tunedb generate --check
