# Builds every variant on a runner of its own. Copy it to .github/workflows/.
# It expects layergen.yaml and the BSP's kas file, bsp.yml, at the top of the repository, the address of
# layergen's repository in the variable LAYERGEN_REPOSITORY, and runners that all mount one /srv/yocto-cache.
name: Images

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

env:
  LAYERGEN: git+${{ vars.LAYERGEN_REPOSITORY }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.export.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "$LAYERGEN"
      - run: layergen lint
      - id: export
        run: |
          matrix=$(layergen export matrix)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  build:
    needs: plan
    name: ${{ matrix.name }}
    runs-on: [self-hosted, linux]
    timeout-minutes: 720
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      NAME: ${{ matrix.name }}
      # kas hands these to BitBake. The manifest's 'cache' does the same, and adds mirrors and hash equivalence.
      DL_DIR: /srv/yocto-cache/downloads
      SSTATE_DIR: /srv/yocto-cache/sstate
    steps:
      - uses: actions/checkout@v4
      - run: |
          python3 -m venv .venv
          .venv/bin/pip install kas "$LAYERGEN"
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - run: layergen generate && layergen export kas
      - run: kas build "bsp.yml:kas/$NAME.yml" 2>&1 | tee build.log
        shell: bash
      - if: failure()
        run: layergen explain build.log
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: build/tmp-${{ matrix.name }}/deploy/images/*/*.aiotflash.tar
