#!/bin/sh
# Prints each turn's end. Run `eval "$(muyu env)"` first.
curl -sSN -H "Authorization: Bearer $MUYU_TOKEN" "$MUYU_URL/api/events?type=turn.finished&after=${1:-0}" |
  while read -r field value; do
    [ "$field" = "id:" ] && echo "$value turn.finished"
  done
