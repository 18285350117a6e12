# Runs Cline on a task, and fails the job if the verdict on the run is "stop".
# Put the place of clinescope's repository for OWNER. Set the variables CLINE_PROVIDER and CLINE_MODEL, and the secret
# CLINE_API_KEY.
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
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: npm install -g cline
      - name: Sign in
        env:
          PROVIDER: ${{ vars.CLINE_PROVIDER }}
          MODEL: ${{ vars.CLINE_MODEL }}
          KEY: ${{ secrets.CLINE_API_KEY }}
        run: cline auth -p "$PROVIDER" -m "$MODEL" -k "$KEY"
      - name: Run Cline
        env:
          TASK: ${{ inputs.task }}
          CLINE_SESSION_DATA_DIR: ${{ runner.temp }}/sessions
        run: cline -y -t 900 -- "$TASK " </dev/null
      - if: ${{ !cancelled() }}
        uses: OWNER/clinescope/.github/actions/gate@v0.2.0
        with:
          logs: ${{ runner.temp }}/sessions
