name: git ranex
description: Post the git ranex verdict on a pull request, or run the checks that it still lacks.

inputs:
  mode:
    description: >-
      `status` verifies, records and posts, and runs none of the candidate's code.
      `run` runs the missing checks and writes unsigned results: give it a job of its own, with a
      read-only token and no secrets.
    default: status
  token:
    description: For `status`, it needs to write statuses and contents (for the notes).
    default: ${{ github.token }}
  key:
    description: The text of the private SSH key that signs the results. Only for `status`.
    default: ""
  results:
    description: The file that `run` writes, and that `status` signs if it is there.
    default: ""
  pull:
    description: The number of the pull request. By default it comes from the event.
    default: ""
  branch:
    description: The policy branch. By default, the repository's default branch.
    default: ""
  python:
    description: A Python of version 3.11 or newer.
    default: python3

runs:
  using: composite
  steps:
    - name: Install git ranex from this action's folder
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        SOURCE: ${{ github.action_path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/ranex-venv"
        "$RUNNER_TEMP/ranex-venv/bin/python" -I -m pip install --quiet "$SOURCE/"

    - name: git ranex
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        RANEX_TOKEN: ${{ inputs.token }}
        RANEX_KEY_TEXT: ${{ inputs.key }}
        RESULTS: ${{ inputs.results }}
        PULL: ${{ inputs.pull }}
        BRANCH: ${{ inputs.branch }}
      run: |
        fail() { echo "::error::$1"; exit 2; }
        work=$(mktemp -d "$RUNNER_TEMP/ranex.XXXXXX")
        resume=$(head -c 16 /dev/urandom | od -An -tx1 | tr -d ' \n')
        trap 'rm -f "$work/key"; echo "::$resume::"' EXIT
        case "$RESULTS" in "" | /*) ;; *) RESULTS="$PWD/$RESULTS" ;; esac

        options=(--allow-ungated)
        if [ -n "$PULL" ]; then options+=(--pull "$PULL"); fi
        case "$MODE" in
          run)
            [ -z "$RANEX_KEY_TEXT" ] || fail "A job that runs the checks must not have the key."
            [ -n "$RESULTS" ] || fail "Set the input results to the file to write."
            mkdir -p "$(dirname "$RESULTS")"
            options+=(--run-to "$RESULTS")
            ;;
          status)
            if [ -n "$RANEX_KEY_TEXT" ]; then
              (umask 077; printf '%s\n' "$RANEX_KEY_TEXT" > "$work/key")
              options+=(--key "$work/key")
            fi
            if [ -f "$RESULTS" ]; then options+=(--sign-from "$RESULTS"); fi
            if [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then options+=(--summary "$GITHUB_STEP_SUMMARY"); fi
            ;;
          *) fail "The input mode is status or run." ;;
        esac
        unset RANEX_KEY_TEXT

        # Nothing is checked out here. Git reads the token from the environment, for this server only.
        git init --quiet "$work/repository"
        cd "$work/repository"
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
        if [ -n "$BRANCH" ]; then git config ranex.branch "$BRANCH"; fi
        helper="credential.$GITHUB_SERVER_URL.helper"
        export GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=2
        export GIT_CONFIG_KEY_0="$helper" GIT_CONFIG_VALUE_0="" GIT_CONFIG_KEY_1="$helper"
        export GIT_CONFIG_VALUE_1="!f() { echo username=x-access-token; echo \"password=\$RANEX_TOKEN\"; }; f"

        # The runner must not take a test's name or output for a command.
        echo "::stop-commands::$resume"
        "$RUNNER_TEMP/ranex-venv/bin/git-ranex" status "${options[@]}" 2>&1
