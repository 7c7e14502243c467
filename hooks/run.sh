#!/bin/sh
# Starts cdce's hook for the client whose pid is $1. It never fails: `cdce guard status` shows what went wrong.
# The plugin runs this file. `cdce guard on` installs a copy, with the next line filled in.
node='' hook='' bin=''

config=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
state=$config/cdce/guard
PATH=$PATH:/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin

# The hooks in settings.json do the work where both are installed.
[ -z "$hook" ] && grep -qs 'cdce/guard/run\.sh' "$config/settings.json" && exit 0

start() {
  [ -x "$node" ] && PATH=${node%/*}:$PATH
  if [ -x "$node" ] && [ -f "$hook" ]; then "$node" "$hook" "$1"
  elif [ -x "$bin" ]; then "$bin" "$1"
  elif command -v cdce-hook >/dev/null; then cdce-hook "$1"
  elif ! command -v node >/dev/null; then echo 'node was not found' >&2
  elif [ -f "${hook:=${0%/*}/../dist/hook.cjs}" ]; then node "$hook" "$1"
  else echo "cdce was not found, neither at $hook nor on the PATH" >&2
  fi
}

[ "$1" = --where ] && { start "$1"; exit 0; }
[ -d "$state" ] || (umask 077 && mkdir -p "$state") 2>/dev/null
if [ -w "$state" ]; then start "$1" 2>>"$state/stderr.txt"; else start "$1" 2>/dev/null; fi
exit 0
