#!/bin/sh
# Prepares the volumes of docker-compose.yml: the log's keys for both ledgers, a
# key for the witness, and the policy that names the two. It changes nothing that
# is there already.
set -eu
ledger1=$1 ledger2=$2 witness=$3 public=$4 witness_url=$5

copy_keys() {
	[ ! -e "$1/settings.json" ] || [ -e "$2/settings.json" ] || cp -p "$1/keys.json" "$1/settings.json" "$2"
}

# A ledger whose volume was lost gets the other's keys, never new ones.
copy_keys "$ledger2" "$ledger1"
[ -e "$ledger1/settings.json" ] || rollbook init --data "$ledger1" --origin "$ORIGIN" --chain "$CHAIN" ${DRAND:+--drand "$DRAND"}
copy_keys "$ledger1" "$ledger2"
[ ! -e "$public/policy" ] || exit 0

key=$(sed -n 's/^log //p' "$ledger1/log/policy")
echo "$key" >"$public/logs"

# A witness prints its line for a policy when it starts.
: >"$public/witness"
rollbook witness --data "$witness" --log "$key" --listen 127.0.0.1:0 --url "$witness_url" >"$public/witness" &
until [ -s "$public/witness" ]; do
	kill -0 $!
	sleep 1
done
kill $!
wait

read -r _ name _ <"$public/witness"
printf 'log %s\n%s\nquorum %s\n' "$key" "$(cat "$public/witness")" "$name" >"$public/policy.new"
mv "$public/policy.new" "$public/policy"
