import { defineModule, fail } from 'tsible/sdk';
import { clean, tidy, upgradeAll } from './apt/apt-get.ts';
import { readInstalled } from './apt/installed.ts';
import { refreshLists } from './apt/lists.ts';
import { lookAtNamed } from './apt/named-packages.ts';
import { type AptContext, aptOptions } from './apt/options.ts';
import { perform, planStep, type Step, withKeys } from './family/step.ts';

function namesOf({ args }: AptContext): string[] {
  return (args.name ?? []).filter((name) => name !== '*').map((name) => name.trim());
}

function hasPackageWork({ args }: AptContext): boolean {
  return Boolean(args.name?.length || args.deb) || args.upgrade !== 'no';
}

/** The step, and whether its result tells of the package lists, as only an installation's does. */
async function lookAtPackages(context: AptContext): Promise<{ step: Step; tellsOfLists?: boolean }> {
  const { args } = context;
  const names = namesOf(context);
  if (!hasPackageWork(context) && (args.update_cache || args.cache_valid_time)) return { step: { changed: false }, tellsOfLists: true };
  if (args.upgrade !== 'no') return { step: () => upgradeAll(context, args.upgrade) };
  if (args.deb) return { step: await (await import('./apt/package-files.ts')).lookAtFiles(context, args.deb) };
  if (args.state === 'latest' && args.name?.includes('*')) {
    if (names.length > 0) fail('unable to install additional packages when upgrading all installed packages');
    return { step: () => upgradeAll(context, 'safe') };
  }
  if (names.length === 0 && (args.autoclean || args.autoremove))
    return { step: () => tidy(context, args.autoclean ? 'autoclean' : 'autoremove') };
  return { step: await lookAtNamed(context, names), tellsOfLists: args.state !== 'absent' };
}

async function refreshFirst(context: AptContext, before: string): Promise<Step> {
  const { args, host, task } = context;
  const warnings = task.checkMode ? [] : await refreshLists(host, task, args);
  const [{ refreshed, refreshedExactly }, { step, tellsOfLists }] = await Promise.all([readInstalled(host), lookAtPackages(context)]);
  const updated = task.checkMode || refreshedExactly !== before;
  const keys = { ...(tellsOfLists && { cache_updated: updated, cache_update_time: refreshed }), ...(warnings.length > 0 && { warnings }) };
  return withKeys(hasPackageWork(context) ? step : { changed: updated }, keys);
}

async function look(context: AptContext): Promise<Step> {
  const { args, host } = context;
  const refreshing = args.update_cache || args.cache_valid_time !== 0;
  // Lists that turn out to be stale void what was seen of the packages, a failure included.
  const looking = refreshing && (args.cache_valid_time === 0 || args.deb) ? undefined : lookAtPackages(context);
  const validFor = args.cache_valid_time;
  const [{ refreshed, refreshedExactly, now }] = await Promise.all([
    readInstalled(host, { withClock: validFor !== 0 }),
    looking?.catch(() => undefined),
  ]);
  if (refreshing && (validFor === 0 || refreshed + validFor < now))
    return async () => perform(await refreshFirst(context, refreshedExactly));
  const { step, tellsOfLists } = await (looking ?? lookAtPackages(context));
  return tellsOfLists ? withKeys(step, { cache_updated: false, cache_update_time: refreshed }) : step;
}

export default defineModule({
  name: 'apt',
  summary: 'Install, upgrade or remove Debian packages.',
  options: aptOptions,
  mutuallyExclusive: [['deb', 'name', 'upgrade']],
  returns: {
    cache_updated: 'Whether the package lists were refreshed.',
    cache_update_time: 'When they last were, in seconds since 1970.',
    stdout: "apt's output, if it ran.",
    stderr: "apt's error output, if it ran.",
  },
  examples: '- apt:\n    name: [nginx, git]\n    cache_valid_time: 3600',

  async plan(context) {
    if (!context.args.clean) return planStep(context, await look(context));
    return planStep(context, async () => {
      const cleaned = await clean(context);
      return hasPackageWork(context) ? perform(await look(context)) : cleaned;
    });
  },
});
