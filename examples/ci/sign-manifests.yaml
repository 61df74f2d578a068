# A GitHub Actions workflow that signs the RunnerManifests under deploy/ with no long-lived key, renews them before they
# expire, and commits them for GitOps to apply. Copy it to .github/workflows/sign-manifests.yaml, and give the Org:
#
#   signers:
#     - name: ci
#       keyless:
#         issuer: https://token.actions.githubusercontent.com
#         subject: https://github.com/OWNER/REPOSITORY/.github/workflows/sign-manifests.yaml@refs/heads/main
#         trustedRoot: |
#           (what "paddock trusted-root" prints)
#
# Whatever reaches main is signed, so protect that branch, and let this workflow push to it. The repository variables
# PADDOCK_CLI_URL and PADDOCK_CLI_SHA256 name a release's paddock-cli-VERSION.tar.gz.
name: Sign manifests

on:
  push:
    branches: [main]
    paths: ["deploy/**"]
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency: sign-manifests

jobs:
  sign:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: main
      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: "25"
      - uses: sigstore/cosign-installer@v4.1.2

      - name: Install paddock
        env:
          URL: ${{ vars.PADDOCK_CLI_URL }}
          SHA256: ${{ vars.PADDOCK_CLI_SHA256 }}
        working-directory: ${{ runner.temp }}
        run: |
          curl --fail --silent --show-error --location --output paddock.tar.gz "$URL"
          sha256sum --check <<<"$SHA256  paddock.tar.gz"
          tar -xzf paddock.tar.gz
          echo "$PWD/paddock/bin" >>"$GITHUB_PATH"

      # With 30 days of life, renewing at 14 leaves two weeks of daily retries.
      - name: Sign, if a manifest has changed or expires within 14 days
        run: |
          if ! paddock manifest verify deploy --org-file deploy/org.yaml --valid-for 14d; then
            paddock manifest sign deploy --org-file deploy/org.yaml --valid-for 30d --keyless
            paddock manifest verify deploy --org-file deploy/org.yaml
          fi

      - name: Commit
        run: |
          if ! git diff --quiet; then
            git config user.name 'github-actions[bot]'
            git config user.email 'github-actions[bot]@users.noreply.github.com'
            git commit --all --message 'Sign the runner manifests'
            git push
          fi
