#!/bin/sh
# Installs those of the Debian packages given that are missing. Asks first, unless run by root.
set -eu

if ! command -v apt-get >/dev/null; then
    # The macOS and Windows wheels bring PortAudio with them.
    [ "$(uname)" != Linux ] || echo "Sideman needs this system's equivalents of: $*"
    exit 0
fi

missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
    printf 'Install%s with sudo apt-get? [y/N] ' "$missing"
    read -r answer || answer=
    case "$answer" in
    [yY]*) sudo=sudo ;;
    *) echo "Nothing was installed. To do it yourself: sudo apt-get install$missing" && exit 1 ;;
    esac
fi
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
