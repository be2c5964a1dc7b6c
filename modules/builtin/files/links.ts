import { fail, type Host, inRuns, operand } from 'tsible/sdk';

/** Takes pairs of target and path. An existing path is replaced by a rename, so that it is never missing. */
const LINK = `how=$1; shift
while [ $# -gt 0 ]; do
  if [ -d "$2" ] && [ ! -L "$2" ]; then rmdir "$2" || exit; fi
  if [ -e "$2" ] || [ -L "$2" ]; then
    new=\${2%/*}/.tsible-link-$$
    ln $how -- "$1" "$new" || exit
    if [ -d "$2" ]; then mv -fT "$new" "$2" 2>/dev/null || { rm -f "$2" && mv "$new" "$2"; }; else mv -f "$new" "$2"; fi ||
      { rm -f "$new"; exit 1; }
  else
    ln $how -- "$1" "$2" || exit
  fi
  shift 2
done`;

export interface Link {
  readonly path: string;
  readonly target: string;
}

export async function makeLinks(host: Host, links: readonly Link[], kind: 'symbolic' | 'hard' = 'symbolic'): Promise<void> {
  await Promise.all(
    inRuns(links, ({ path, target }) => path.length + target.length).map(async (run) => {
      const pairs = run.flatMap(({ path, target }) => [target, operand(path)]);
      const { rc, stderr } = await host.script(LINK, [kind === 'hard' ? '' : '-s', ...pairs]);
      if (rc) fail(`Error while linking: ${stderr.trim()}`, { path: run[0]!.path });
    }),
  );
}
