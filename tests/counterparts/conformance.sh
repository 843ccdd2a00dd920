#!/usr/bin/env bash
# The client for `conformance client --command`. $E2E is the built end-to-end test program.
MAGI_MCP_URL=$1 exec "$E2E" --ignored --exact --nocapture counterparts::conformance_client
