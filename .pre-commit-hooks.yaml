# Each runs on every commit, since pre-commit tells no hook of a deleted file. `args: [--db, FOLDER]` names another database.
- id: tunedb-check
  name: tunedb check
  description: Fails if the tuning database is damaged or contradicts itself
  entry: tunedb check
  language: python
  pass_filenames: false
  always_run: true
- id: tunedb-generate-check
  name: tunedb generate --check
  description: Fails if the generated files are out of date
  entry: tunedb generate --check
  language: python
  pass_filenames: false
  always_run: true
- id: tunedb-update
  name: tunedb update
  description: Mirrors the database's sources, and regenerates its outputs
  entry: tunedb update
  language: python
  pass_filenames: false
  always_run: true
