#!/usr/bin/env bash
# A language server that finds no error.
while read -r _ length && read -r _ && read -rN "${length%$'\r'}" body; do
  [[ ${body:0:200} =~ \"id\":([0-9]+) ]] || continue
  answer='{"jsonrpc":"2.0","id":'${BASH_REMATCH[1]}',"result":{"capabilities":{"diagnosticProvider":{}},"items":[]}}'
  printf 'Content-Length: %d\r\n\r\n%s' "${#answer}" "$answer"
done
