- id: clinescope
  name: clinescope
  description: Refuses a commit that holds the work of a Cline run whose verdict is stop
  entry: clinescope gate --staged
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: clinescope-system
  name: clinescope
  description: The same, with the clinescope that is on PATH, so that nothing is built
  entry: clinescope gate --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
