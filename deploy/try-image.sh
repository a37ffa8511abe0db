#!/usr/bin/env bash
# Build and run the image without a Docker engine or an image registry.
# Needs root, buildah and debootstrap. docs/deploy.md says what this does not cover.
set -euo pipefail
cd "$(dirname "$0")/.."

base=localhost/risklab-base:$(cat .python-version)
image=localhost/risklab
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker STORAGE_DRIVER=vfs

if ! buildah inspect --type image "$base" >/dev/null 2>&1; then
    # Debian 12 has no package of the required Python, so the base gets a copy of .venv's.
    python_prefix=$(.venv/bin/python -c 'import os, sys; print(os.path.realpath(sys.base_prefix))')
    if [ "$python_prefix" = /usr ]; then
        echo "Make .venv from a standalone Python, such as one from 'uv python install'." >&2
        exit 1
    fi
    container=$(buildah from scratch)
    root=$(buildah mount "$container")
    debootstrap --variant=minbase --include=ca-certificates bookworm "$root"
    cp -a "$python_prefix" "$root/opt/python"
    # Through a symbolic link, a venv of the relocated Python would not find the standard library.
    printf '#!/bin/sh\nexec /opt/python/bin/python3 "$@"\n' >"$root/usr/local/bin/python3"
    chmod 755 "$root/usr/local/bin/python3"
    # The host may reach its package index through a proxy that only its own certificates trust.
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
    buildah config --env PIP_CERT=/etc/ssl/certs/ca-certificates.crt "$container"
    buildah commit --rm "$container" "$base"
fi

buildah build --build-arg BASE="$base" --tag $image .
container=$(buildah from $image)
trap 'buildah rm "$container" >/dev/null' EXIT
# In its own mount, PID and network namespaces, nothing outlives the run or reaches the internet.
buildah inspect --type image $image |
    unshare --mount --net --pid --fork .venv/bin/python deploy/run_image.py "$(buildah mount "$container")"
