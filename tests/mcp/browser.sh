#!/bin/bash
# Stands in for a browser whose user agrees: goes straight from the login page's address back to magi.
[[ $1 =~ [?\&]state=([^&]+) ]] && state=${BASH_REMATCH[1]}
[[ $1 =~ redirect_uri=http%3A%2F%2F127.0.0.1%3A([0-9]+) ]] && exec 3<>"/dev/tcp/127.0.0.1/${BASH_REMATCH[1]}"
printf 'GET /callback?code=agreed&state=%s HTTP/1.1\r\n\r\n' "$state" >&3
read -r _ <&3
