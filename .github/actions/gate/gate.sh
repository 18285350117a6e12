#!/usr/bin/env bash
# The action's one step. action.yml says what its variables mean. It must run on macOS's bash 3.2.
set -eo pipefail

work=$(mktemp -d "$RUNNER_TEMP/clinescope.XXXXXX")

refuse() {
    echo "::error::$1"
    echo "verdict=error" >>"$GITHUB_OUTPUT"
    exit 2
}

download() {
    case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) name=x86_64-unknown-linux-gnu.tar.gz ;;
    Linux-ARM64) name=aarch64-unknown-linux-gnu.tar.gz ;;
    macOS-X64) name=x86_64-apple-darwin.tar.gz ;;
    macOS-ARM64) name=aarch64-apple-darwin.tar.gz ;;
    Windows-X64) name=x86_64-pc-windows-msvc.zip ;;
    *) refuse "there is no release for $RUNNER_OS on $RUNNER_ARCH; build one, and give it as 'archive'" ;;
    esac
    name="clinescope-$VERSION-$name"
    for file in "$name" SHA256SUMS; do
        url="$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$VERSION/$file"
        curl --fail --silent --show-error --location --retry 3 --output "$work/$file" "$url" ||
            refuse "cannot download $url; give a release's tag as 'version', or an 'archive'"
    done
    ARCHIVE="$work/$name"
    sum=$(openssl dgst -sha256 -r <"$ARCHIVE")
    grep -qxF "${sum%% *}  $name" "$work/SHA256SUMS" || refuse "$name does not match its checksum"
}

unpack() {
    mkdir "$work/release"
    case "$ARCHIVE" in
    *.zip) unzip -q "$ARCHIVE" -d "$work/release" ;;
    *) (cd "$work/release" && tar -xzf -) <"$ARCHIVE" ;;
    esac
}

logs=()
while IFS= read -r log; do
    [ -z "$log" ] || logs+=("$log")
done <<<"${LOGS-}"
[ ${#logs[@]} != 0 ] || [ -n "${VERIFY-}" ] || refuse "'logs' names no log"
[ -z "${VERIFY-}" ] || [ -n "${BASE-}" ] || refuse "outside a pull request, 'verify' needs a 'base'"

# xargs knows quotes, and runs nothing that is in them.
words=$(xargs printf '%s\n' <<<"${FLAGS-}") || refuse "'flags' has a quote that is not closed"
flags=() page_flags=() previous='' says_what_fails=
while IFS= read -r word; do
    [ -n "$word" ] || continue
    flags+=("$word")
    [[ ! $word =~ ^--(fail-on|min-|config) ]] || says_what_fails=yes
    # A page takes all but the gate's own flags and their values.
    [[ $word =~ ^--(fail-on|min-|allow-unfinished) || $previous =~ ^--(fail-on|min-[a-z-]+)$ ]] || page_flags+=("$word")
    previous=$word
done <<<"$words"
[ -n "$says_what_fails" ] || [ -e .clinescope.toml ] || flags+=(--fail-on stop)

[ -n "$ARCHIVE" ] || download
unpack || refuse "cannot unpack the archive"
programs=$(echo "$work"/release/*/bin)
[ -d "$programs" ] || refuse "the archive is not a release of clinescope"

mkdir "$work/pages"
for index in "${!logs[@]}"; do
    log=${logs[$index]}
    page="$work/pages/$((index + 1))-$(basename -- "$log" | tr -c 'A-Za-z0-9._\n-' _).html"
    # A folder of several runs has no one report, so it gets their history.
    "$programs/clinescope" "${page_flags[@]}" --format html -- "$log" >"$page" 2>/dev/null ||
        "$programs/clinescope" history --format html -- "$log" >"$page" 2>/dev/null || rm "$page"
done

code=0
if [ ${#logs[@]} != 0 ]; then
    "$programs/clinescope-gate" "${flags[@]}" --format markdown -- "${logs[@]}" >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
    "$programs/clinescope-gate" "${flags[@]}" -- "${logs[@]}" || code=$?
fi
if [ -n "${VERIFY-}" ]; then
    # A failure weighs more than an unclear result.
    "$programs/clinescope" verify --base="$BASE" --format markdown -- bash -c "$VERIFY" |
        tee -a "$GITHUB_STEP_SUMMARY" || code=$((code == 1 ? 1 : $?))
fi
verdicts=(pass fail error)
printf 'verdict=%s\npages=%s\n' "${verdicts[$code]:-error}" "$work/pages" >>"$GITHUB_OUTPUT"
exit "$code"
