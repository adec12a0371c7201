name: tunedb review
description: Shows what a pull request changes in a tuning database, and fails on regressions and damaged data

inputs:
  db:
    description: The database folder
    default: data
  fail-on-regression:
    description: The percentage for `tunedb diff --fail-on-regression`; empty for no gate
    default: "10"
  accept-label:
    description: A label that accepts what the gate refused
    default: tuning accepted
  require-generated:
    description: Whether generated files that are out of date fail the job
    default: "true"
  comment:
    description: Whether to keep a comment on the pull request
    default: "true"
  token:
    description: For the checkout and the comment
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # tunedb is built from this action's own folder and before the checkout, so no file of a pull request takes part.
    - name: Identify tunedb's source
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [[ $GITHUB_EVENT_NAME == pull_request_target ]]; then
          echo "::error::Run this on pull_request: pull_request_target does not check out the pull request"
          exit 1
        fi
        hash=$(find Cargo.toml Cargo.lock src templates -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "key=tunedb-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$hash" >> "$GITHUB_OUTPUT"
    - name: Restore tunedb
      id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/tunedb/bin
        key: ${{ steps.source.outputs.key }}
    - name: Build tunedb
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --force --path . --root "$RUNNER_TEMP/tunedb"
    - name: Save tunedb
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/tunedb/bin
        key: ${{ steps.source.outputs.key }}
    - uses: actions/checkout@v7
      with:
        # A pull request is checked out as a merge, whose first parent is the target branch.
        fetch-depth: 2
        persist-credentials: false
        # What earlier steps of the job made stays.
        clean: false
        token: ${{ inputs.token }}
    # With -I, Python imports nothing from the checkout.
    - name: Review
      id: review
      shell: bash
      env:
        TUNEDB: ${{ runner.temp }}/tunedb/bin/tunedb
        TUNEDB_DIR: ${{ inputs.db }}
        GATE: ${{ inputs.fail-on-regression }}
        ACCEPT_LABEL: ${{ inputs.accept-label }}
        REQUIRE_GENERATED: ${{ inputs.require-generated }}
        COMMENT_FILE: ${{ runner.temp }}/tunedb/comment.md
      run: python3 -I "$GITHUB_ACTION_PATH/action/review.py"
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event_name == 'pull_request' && steps.review.outputs.news != '' }}
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        TUNEDB_DIR: ${{ inputs.db }}
        NEWS: ${{ steps.review.outputs.news }}
        COMMENT_FILE: ${{ runner.temp }}/tunedb/comment.md
      run: python3 -I "$GITHUB_ACTION_PATH/action/comment.py"
