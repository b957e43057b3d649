#!/bin/bash
# make.sh MUYU FOLDER: fills a new home with the binary MUYU, and keeps it in FOLDER. See README.md.
set -euo pipefail
muyu=$(realpath "$1") out=$(realpath "$2") root=/tmp/muyu-fixture
mkdir "$out" "$root" "$root/home" "$root/project" "$root/user"
trap 'kill $(jobs -p) 2>/dev/null && wait; rm -r "$root"' EXIT
cd "$root/project"
run=(env -i PATH=/usr/bin:/bin HOME="$root/user" TZ=UTC MUYU_HOME="$root/home" MUYU_SCRIPT="$root/replies.jsonl"
	MUYU_PORT_{BUS,ADAPTER,AGENT,RUNNER,UI}=0 "$muyu")
muyu() { "${run[@]}" "$@" </dev/null; }
post() { curl -fsS -H "Authorization: Bearer $(muyu token)" "$MUYU_URL/api/$1" -d "$2"; }

printf 'made up for a test' >../home/secret
printf '# 设置\n[budget]\nmax_steps = 77\n' >../home/config.toml
printf '第一行\n' >诗.txt
cat >../replies.jsonl <<'END'
{"reasoning":"先改文件。","text":"我来添一行。","calls":[{"tool":"shell","args":{"command":"echo 第二行 >> 诗.txt"}}]}
{"reasoning":"好了。","text":"木鱼声声，已经添好。"}
END
"${run[@]}" up --no-open >../link &
until grep -qs '#code=' ../link; do sleep 0.1; done
eval "$(muyu env)"

for session in deleted poem; do
	post sessions "{\"session\":\"$session\",\"cwd\":\"$PWD\",\"mode\":\"full\"}"
	printf '第一行\n' >诗.txt
	post sessions/$session/messages "{\"text\":\"给这首诗添一行 $(printf '南无%.0s' $(seq 12000))\"}"
	muyu wait $session
done
muyu sessions delete --yes deleted
muyu sessions rename poem 一首诗
muyu sessions fork poem
post sessions "{\"session\":\"asking\",\"cwd\":\"$PWD\",\"mode\":\"ask\"}"
post sessions/asking/messages '{"text":"请先问我"}'
muyu schedule add leap '0 9 29 2 *' 闰日问候
muyu rule add errors --match '错误' --to poem 看看这个错误
muyu strike --times 3 功德
muyu oracle 今天发布吗？
muyu sessions search 木鱼
muyu on turn.finished --name phone --after 0 -- sh -c 'kill $PPID' || true
until muyu approvals list | grep -q shell; do sleep 0.1; done
kill $!
wait

# What this version says of the home is what later ones must say.
mkdir "$out/said"
muyu events >"$out/said/events.jsonl"
muyu ledger --by tool --csv >"$out/said/ledger.csv"
muyu token --scope read >"$out/said/token.txt"
rm -r ../home/run ../home/muyu.log
cp -r ../home ../project "$out"
