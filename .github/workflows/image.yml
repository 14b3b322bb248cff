name: Image

on:
  release:
    types: [published]

permissions:
  contents: read
  packages: write

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: aarch64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          persist-credentials: false
      - name: Build, and check that the image has the release's version and hears a TV
        run: |
          docker build --tag agent .
          test "$(docker run agent --version)" = "${GITHUB_REF_NAME#v}"
          docker run --volume "$PWD/tests/fixtures:/clips:ro" agent detect --json /clips/tv.flac |
            jq --exit-status '.playing != []'
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-$ARCH"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag agent "$image"
          docker push "$image"

  publish:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - name: Give both architectures one name
        env:
          TOKEN: ${{ github.token }}
          PRERELEASE: ${{ github.event.release.prerelease }}
        run: |
          name="ghcr.io/${GITHUB_REPOSITORY,,}" version="${GITHUB_REF_NAME#v}"
          tags=(--tag "$name:$version")
          [[ $PRERELEASE == true ]] || tags+=(--tag "$name:latest")
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools create "${tags[@]}" "$name:$version-amd64" "$name:$version-aarch64"
