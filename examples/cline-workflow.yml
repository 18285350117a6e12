# Runs Cline on a task, and fails the job if its log shows a problem.
# Set the variables CLINESCOPE_GIT_URL, CLINE_PROVIDER and CLINE_MODEL, and the secret CLINE_API_KEY.
name: Cline

on:
  workflow_dispatch:
    inputs:
      task:
        description: What Cline should do
        required: true

permissions:
  contents: read

jobs:
  cline:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install Cline and clinescope
        env:
          URL: ${{ vars.CLINESCOPE_GIT_URL }}
        run: |
          npm install -g cline
          cargo install --locked --git "$URL"
      - name: Sign in
        env:
          PROVIDER: ${{ vars.CLINE_PROVIDER }}
          MODEL: ${{ vars.CLINE_MODEL }}
          KEY: ${{ secrets.CLINE_API_KEY }}
        run: cline auth -p "$PROVIDER" -m "$MODEL" -k "$KEY"
      - name: Run Cline, and gate on what it did
        env:
          TASK: ${{ inputs.task }}
        run: |
          cline --json -y -t 900 -- "$TASK " </dev/null |
            clinescope-gate - --fail-on problem --format markdown >>"$GITHUB_STEP_SUMMARY"
