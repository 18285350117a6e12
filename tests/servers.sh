#!/usr/bin/env bash
# Starts a real Hindsight and a real Ollama on loopback, and runs `memory` and `judge` against them.
#
#   tests/servers.sh CLINESCOPE FOLDER [COMMAND...]
#
# What FOLDER lacks is installed there: about 3 GB, through micromamba and pip. COMMAND, if given, runs in
# place of the checks, with $HINDSIGHT and $OLLAMA naming the servers.
set -euo pipefail
clinescope=$(realpath "$1")
kit=$(realpath -m "$2")
shift 2
logs=$(realpath "$(dirname "$0")/../examples/logs")
mkdir -p "$kit"
run=$(mktemp -d)
chmod 755 "$run"
export HF_HOME=$kit/hf HINDSIGHT=http://127.0.0.1:18888 OLLAMA=http://127.0.0.1:21434

install() {
    [ -d "$kit/pg" ] || micromamba create -qy -p "$kit/pg" -c conda-forge postgresql pgvector
    [ -d "$kit/ol" ] || micromamba create -qy -p "$kit/ol" -c conda-forge 'ollama=*=cpu*'
    if [ ! -x "$kit/hs/bin/hindsight-api" ]; then
        python3 -m venv "$kit/hs"
        "$kit/hs/bin/pip" -q install 'hindsight-api-slim[embedded-db,local-onnx]==1.2.0'
    fi
    [ -d "$kit/smol" ] || "$kit/hs/bin/hf" download HuggingFaceTB/SmolLM2-135M-Instruct \
        --include '*.json' --include '*.safetensors' --local-dir "$kit/smol"
}

# Postgres refuses to run as root.
postgres() {
    if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$kit/pg/bin/$1" "${@:2}"; else "$kit/pg/bin/$1" "${@:2}"; fi
}

stop() {
    jobs -p | xargs -r kill
    wait
    postgres pg_ctl -D "$run/pg" -m immediate stop >/dev/null || true
    rm -rf "$run"
}

eventually() {
    for _ in $(seq 120); do
        "$@" >/dev/null 2>&1 && return
        sleep 1
    done
    tail -n 20 "$run"/*.log >&2
    echo "gave up on: $*" >&2
    return 1
}

start_hindsight() {
    mkdir "$run/pg"
    [ "$(id -u)" != 0 ] || chown nobody "$run/pg"
    (
        cd "$run"
        postgres initdb -D pg -U hindsight -A trust -E UTF8
        postgres pg_ctl -D pg -o "-h 127.0.0.1 -p 55432 -k $run/pg" -l pg/log -w start
    ) >"$run/postgres.log"
    HINDSIGHT_API_HOST=127.0.0.1 HINDSIGHT_API_PORT=18888 LITELLM_LOCAL_MODEL_COST_MAP=True \
        HINDSIGHT_API_DATABASE_URL=postgresql://hindsight@127.0.0.1:55432/postgres \
        HINDSIGHT_API_LLM_PROVIDER=none HINDSIGHT_API_RERANKER_PROVIDER=rrf HINDSIGHT_API_EMBEDDINGS_PROVIDER=onnx \
        HINDSIGHT_API_EMBEDDINGS_ONNX_MODEL_ID=Xenova/all-MiniLM-L6-v2 \
        HINDSIGHT_API_EMBEDDINGS_ONNX_QUERY_PREFIX='' HINDSIGHT_API_EMBEDDINGS_ONNX_PASSAGE_PREFIX='' \
        "$kit/hs/bin/hindsight-api" >"$run/hindsight.log" 2>&1 &
    eventually curl -sf "$HINDSIGHT/health"
}

start_ollama() {
    export OLLAMA_HOST=$OLLAMA OLLAMA_MODELS=$kit/models OLLAMA_NO_CLOUD=1
    HOME=$run "$kit/ol/bin/ollama" serve >"$run/ollama.log" 2>&1 &
    eventually curl -sf "$OLLAMA"
    cat >"$kit/Modelfile" <<'END'
FROM ./smol
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
END
    "$kit/ol/bin/ollama" show smol >/dev/null 2>&1 || "$kit/ol/bin/ollama" create smol -f "$kit/Modelfile" 2>"$run/create.log"
}

# With none of the user's own settings.
ours() { env -i HOME="$run" "$clinescope" "$@"; }
recall() { ours memory recall --hindsight "$HINDSIGHT" "free shipping"; }
recalls_the_claim() { recall | grep 'FALSE CLAIM'; }

check() {
    [ -z "$(recall)" ]
    for _ in once twice; do ours memory retain --hindsight "$HINDSIGHT" "$logs/patch-never-retried.messages.json"; done
    eventually recalls_the_claim
    recall
    curl -sf "$HINDSIGHT/v1/default/banks/cline/documents" | grep '"total":1,' >/dev/null

    ours judge --base-url "$OLLAMA" --model smol "$logs/placeholder.messages.json" | tee "$run/verdict"
    grep -q ', 0 with no verdict' "$run/verdict"
    (ours judge --base-url "$OLLAMA" --model nope "$logs/placeholder.messages.json" 2>&1 || true) | grep 'ollama pull nope'
    echo "Both servers work with this clinescope."
}

install
trap stop EXIT
start_hindsight
start_ollama
if [ $# -gt 0 ]; then "$@"; else check; fi
