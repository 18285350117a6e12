name: clinescope gate
description: Fails the job if a Cline run went wrong, writes the job summary, and keeps the report as a page.

inputs:
  logs:
    description: Log files or folders of them, one a line.
    default: ""
  verify:
    description: A test command, for bash. With it, `clinescope verify` tries all that has changed since `base`.
    default: ""
  base:
    description: What `verify` compares with. It must have been fetched.
    default: ${{ github.event.pull_request.base.sha }}
  flags:
    description: >-
      Flags for clinescope-gate, quoted as in a shell. Unless they or the project's .clinescope.toml
      say what fails, the verdict "stop" does.
    default: ""
  version:
    description: The release to download. The default is the tag at which this action is used.
    default: ""
  archive:
    description: The path of a release archive, in place of a download.
    default: ""
  artifact:
    description: The name under which the pages are kept. In a matrix each job gets its own. Leave it empty to keep none.
    default: ${{ strategy.job-total > 1 && format('clinescope-report-{0}-{1}', github.job, strategy.job-index) || 'clinescope-report' }}

outputs:
  verdict:
    description: pass, fail, or error if nothing could be verified.
    value: ${{ steps.gate.outputs.verdict }}
  pages:
    description: The folder that holds the pages.
    value: ${{ steps.gate.outputs.pages }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      env:
        LOGS: ${{ inputs.logs }}
        FLAGS: ${{ inputs.flags }}
        VERIFY: ${{ inputs.verify }}
        BASE: ${{ inputs.base }}
        ARCHIVE: ${{ inputs.archive }}
        VERSION: ${{ inputs.version || github.action_ref }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: bash "$GITHUB_ACTION_PATH/gate.sh"
    - if: ${{ !cancelled() && inputs.artifact != '' && steps.gate.outputs.pages != '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.pages }}
        if-no-files-found: ignore
