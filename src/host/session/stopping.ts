/** Shell text that ends a session's running command. What a finished command left behind has another parent, and is spared. */

/** `_ts_pid` sets `_ts_p` to the id of the subshell that calls it, which `$$` does not give. */
export const OWN_PID = `_ts_pid() { read -r _ts_p _ts_x </proc/self/stat || _ts_p=$(exec sh -c 'echo $PPID'); } 2>/dev/null`;

/**
 * `_ts_kill PID SPARED SIGNAL SESSION` signals the descendants of PID, or only those in SESSION. Each is frozen as it is found, so
 * that it can neither start another nor take the death of its neighbour for the end of input. Only a kernel that lists no
 * children has its whole table read.
 */
export const KILL_TREE = `${OWN_PID};
_ts_kill() {
  _ts_level=$1 _ts_found= _ts_all=;
  [ -r /proc/$$/task/$$/children ] || _ts_all=$(if [ -r /proc/self/stat ]; then
    for f in /proc/[0-9]*/stat; do read -r l <"$f" && p=\${l%% *} && l=\${l##*) ? } && echo "$p:\${l%% *}"; done;
  else ps -A -o pid= -o ppid= | while read -r p l; do echo "$p:$l"; done; fi);
  while [ -n "$_ts_level" ]; do
    _ts_next=;
    for p in $_ts_level; do
      for f in /proc/$p/task/*/children; do l=; read -r l <"$f"; _ts_next="$_ts_next $l"; done;
      for l in $_ts_all; do [ "\${l#*:}" != $p ] || _ts_next="$_ts_next \${l%:*}"; done;
    done;
    _ts_level=;
    for p in $_ts_next; do
      l=; [ -z "$4" ] || { read -r l </proc/$p/stat; l=\${l##*) ? }; l=\${l#* * }; };
      [ $p = "$2" ] || [ "\${l%% *}" != "$4" ] || _ts_level="$_ts_level $p";
    done;
    kill -STOP $_ts_level; _ts_found=$_ts_level$_ts_found;
  done;
  kill -\${3:-TERM} $_ts_found; kill -CONT $_ts_found;
} 2>/dev/null`.replace(/\n */g, ' ');

/** Runs lines without reading past them, as `sh` itself would. `sudo -i` would expand a variable that had no braces. */
export const LINE_READER = 'while read -r _ts_l; do eval "${_ts_l}"; done';

/**
 * A line for `LINE_READER` that starts the session's shell. A shell does not read while a command runs, so its input passes
 * through `tee`, whose end stops the command, even if the controller is dead. The outermost shell is the root of what is
 * stopped: it outlasts a polite signal, but not the session's shell. A /proc that does not name it as the parent is not trusted.
 * The signal is a terminal's hang-up, so `nohup` and `setsid` protect what restarts sshd or the network, as under Ansible.
 * BusyBox's `cat` would not do: on a host that has only BusyBox, the session hangs with it.
 */
export const GUARDED_SHELL = `${KILL_TREE}; trap : TERM; {
  exec 2>/dev/null; tee;
  read -r _ts_x _ts_x _ts_x _ts_r _ts_x _ts_n _ts_x </proc/self/stat || _ts_r=$$ _ts_n=;
  _ts_pid; [ "$_ts_r" != $$ ] || _ts_kill $$ "$_ts_p" HUP $_ts_n;
} | { trap exit HUP TERM; "$0"; kill -9 $$; }; exit`.replace(/\n */g, ' ');
