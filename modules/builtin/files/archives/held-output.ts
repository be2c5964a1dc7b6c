import type { ExecOptions, ExecResult, Host } from 'tsible/sdk';
import { scratchPath } from '../../network/http/scratch.ts';

const THROUGH_FILES = `held=$1; shift
"$@" >"$held.out" 2>"$held.err"; rc=$?
cat "$held.out"; cat "$held.err" >&2; rm -f "$held.out" "$held.err"; exit $rc`;

/** `host.exec` for a tool that writes a line for each member, which would otherwise travel as a packet for each. */
export async function execHeld(host: Host, argv: readonly string[], options?: ExecOptions): Promise<ExecResult> {
  return host.script(THROUGH_FILES, [await scratchPath(host), ...argv], options);
}
