# Fails a pull request that makes a voice worse. Copy it to .github/workflows/, and set the repository's variables
# TACODCA_REPOSITORY (OWNER/NAME) and TACODCA_COMMIT. It expects voice.toml, its corpus, and a baseline from
#   tacodca eval RUN --json > baseline.json
# Commit a new baseline whenever the held-out clips change, or a better voice should become the standard.
name: Voice gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - id: built
        uses: actions/cache@v4
        with:
          path: tacodca
          key: tacodca-${{ runner.os }}-${{ runner.arch }}-${{ vars.TACODCA_COMMIT }}
      - if: steps.built.outputs.cache-hit != 'true'
        uses: actions/checkout@v4
        with:
          repository: ${{ vars.TACODCA_REPOSITORY }}
          ref: ${{ vars.TACODCA_COMMIT }}
          path: tacodca
      - if: steps.built.outputs.cache-hit != 'true'
        run: tacodca/scripts/setup
      - run: echo "$PWD/tacodca/build" >> "$GITHUB_PATH"

      # To judge a voice that was trained elsewhere, fetch it instead, and give `eval` --recipe voice.toml.
      - name: Train
        run: tacodca train voice.toml --out runs/candidate --set vocoder.steps=0
      - name: Compare with the baseline
        run: |
          tacodca eval runs/candidate --baseline baseline.json --junit checks.xml --plot worse.png
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: voice-gate
          path: |
            checks.xml
            worse.png
            runs/candidate/report.html
