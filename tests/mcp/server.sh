#!/usr/bin/env bash
# An MCP server that logs on stdout. With the argument `current` it knows only the revision with no handshake.
echo "starting up with $TOKEN"
while IFS= read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  say() { printf 'working...{"jsonrpc":"2.0","id":%s,%s}\n{"level":"info"}\n' "$id" "$1"; }
  id=${BASH_REMATCH[1]}
  case "$1 $line" in
    current*'"initialize"'*) say '"error":{"code":-32601,"message":"no such method"}' ;;
    current*'"server/discover"'*)
      say '"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}' ;;
    *'"initialize"'*)
      say '"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}' ;;
    *'"tools/list"'*)
      say '"result":{"tools":[{"name":"token","inputSchema":{"type":"object"}},{"name":"crash","inputSchema":{}}]}' ;;
    *'"crash"'*) echo "out of luck" >&2; exit 3 ;;
    *'"token"'*) say '"result":{"content":[{"type":"text","text":"has '"${#TOKEN} ${#TEST_KEY}"'"}]}' ;;
  esac
done
