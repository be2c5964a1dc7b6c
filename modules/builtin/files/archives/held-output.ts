import type { ExecOptions, ExecResult, Host } from 'tsible/sdk';

/** In memory, since a full disk would cut a listing short unnoticed. */
const HELD = `held=$("$@"; rc=$?; echo .; exit $rc); rc=$?
printf %s "\${held%.}"; exit $rc`;

/** `host.exec` for a tool that writes a line for each member, which would otherwise travel as a packet for each. */
export function execHeld(host: Host, argv: readonly string[], options?: ExecOptions): Promise<ExecResult> {
  return host.script(HELD, argv, options);
}
