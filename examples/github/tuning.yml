# Copy this file to .github/workflows/, and fill in its last line.
name: Tuning data

on:
  pull_request:
    # The last two let a label accept what the gate refused.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  # Pull requests share only the build of tunedb that the default branch has cached.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

# Two runs at once could each write a comment.
concurrency:
  group: tuning-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      # FILL IN: tunedb's repository, and all 40 digits of its commit that wrote your generated files.
      - uses: OWNER/tunedb@COMMIT
