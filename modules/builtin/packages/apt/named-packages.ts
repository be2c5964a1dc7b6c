import { fail, fnmatch } from 'tsible/sdk';
import { refuseFlags } from '../family/output.ts';
import type { Step } from '../family/step.ts';
import { install, mark, remove } from './apt-get.ts';
import { type DpkgState, isPattern, type Offer, readMatcher, readOffers, readProviders } from './database.ts';
import { readInstalled } from './installed.ts';
import type { AptContext } from './options.ts';
import { compareVersions } from './versions.ts';

interface Wanted {
  readonly text: string;
  readonly name: string;
  readonly relation?: string;
  readonly version: string;
}

function parseWanted(text: string): Wanted {
  if (text.split('=').length > 2) fail(`invalid package spec: ${text}`);
  const [name = '', relation, version = ''] = text.split(/(>?=)/);
  return { text, name, relation, version };
}

function accepts({ relation, version }: Wanted, offered: string | undefined): boolean {
  if (offered === undefined) return false;
  return relation === '=' ? fnmatch(offered, version) : relation === undefined || compareVersions(offered, version) >= 0;
}

async function expand({ host }: AptContext, texts: readonly string[]): Promise<Wanted[]> {
  refuseFlags(texts);
  const wanted = texts.map(parseWanted);
  if (!wanted.some(({ name }) => isPattern(name))) return wanted;
  const matching = await readMatcher(host);
  return wanted.flatMap((one) => (isPattern(one.name) ? matching(one.name).map(parseWanted) : one));
}

/** What to ask apt-get for, if anything, given the version that is installed and those on offer. */
function choose(wanted: Wanted, installed: string | undefined, offer: Offer, latest: boolean, name = wanted.name): string | undefined {
  const best = wanted.relation === '=' ? offer.versions.find((version) => accepts(wanted, version)) : offer.candidate;
  const installable = best !== installed && (installed === undefined || accepts(wanted, best)) ? best : undefined;
  if (!accepts(wanted, installed)) return `${name}=${installable ?? fail(`no available installation candidate for ${wanted.text}`)}`;
  return installable !== undefined && (latest || wanted.relation === '=') ? `${name}=${installable}` : undefined;
}

/** A virtual package is there if its only provider is. With several, apt-get decides. */
async function chooseVirtual({ args, host }: AptContext, wanted: Wanted): Promise<string | undefined> {
  const providers = await readProviders(host, wanted.name);
  const [only = fail(`No package matching '${wanted.name}' is available`)] = providers;
  if (providers.length === 1) {
    const [{ dpkg }, offers] = await Promise.all([readInstalled(host), readOffers(host, providers, args.default_release)]);
    const [installed, offer] = [dpkg.installedVersion(only), offers.get(only)];
    if (installed !== undefined && offer) return choose(wanted, installed, offer, args.state === 'latest', only);
  }
  if (args.only_upgrade) return undefined;
  return wanted.version ? `${wanted.name}=${wanted.version}` : wanted.name;
}

async function chooseAll(context: AptContext, open: Wanted[], dpkg: DpkgState, offers: Map<string, Offer>): Promise<string[]> {
  const { args } = context;
  const targets: string[] = [];
  for (const wanted of open) {
    const [installed, offer] = [dpkg.installedVersion(wanted.name), offers.get(dpkg.shorten(wanted.name))];
    if (!offer) fail(`No package matching '${wanted.name}' is available`);
    const real = offer.versions.length > 0;
    if (real && installed === undefined && args.only_upgrade) continue;
    const target = real ? choose(wanted, installed, offer, args.state === 'latest') : await chooseVirtual(context, wanted);
    if (target !== undefined) targets.push(target);
  }
  return targets;
}

async function lookToInstall(context: AptContext, all: Wanted[]): Promise<Step> {
  const { args, host, task } = context;
  const names = all.map(({ name }) => name);
  // dpkg alone can vouch for a package, at a fraction of apt's cost, unless a newer version would be taken.
  const mayMove = (wanted: Wanted) => args.state === 'latest' || (wanted.relation === '=' && isPattern(wanted.version));
  const askApt = () => readOffers(host, names, args.default_release);
  const [{ dpkg, automatic }, early] = await Promise.all([readInstalled(host), all.some(mayMove) ? askApt() : undefined]);
  const open = all.filter((wanted) => mayMove(wanted) || !accepts(wanted, dpkg.installedVersion(wanted.name)));
  const targets = open.length > 0 ? await chooseAll(context, open, dpkg, early ?? (await askApt())) : [];

  // A package that a task names must outlive `autoremove`, though Ansible does not count that as a change.
  const promoted = names.filter((name) => automatic.has(dpkg.shorten(name)) && dpkg.installedVersion(name) !== undefined);
  if (targets.length === 0 && (promoted.length === 0 || task.checkMode)) return { changed: false };
  return async () => {
    const outcome = targets.length > 0 ? await install(context, targets) : { changed: false };
    await mark(context, 'manual', promoted);
    return outcome;
  };
}

async function lookToRemove(context: AptContext, all: Wanted[]): Promise<Step> {
  const { dpkg } = await readInstalled(context.host);
  const due = all.filter((one) => accepts(one, dpkg.installedVersion(one.name)) || (context.args.purge && dpkg.entry(one.name)));
  const targets = due.map(({ relation, name, text }) => (relation === '>=' ? name : text));
  return targets.length > 0 ? () => remove(context, targets) : { changed: false };
}

export async function lookAtNamed(context: AptContext, texts: readonly string[]): Promise<Step> {
  if (texts.length === 0) return { changed: false };
  const wanted = await expand(context, texts);
  if (context.args.state === 'build-dep')
    return () =>
      install(
        context,
        wanted.map(({ text }) => text),
      );
  return context.args.state === 'absent' ? lookToRemove(context, wanted) : lookToInstall(context, wanted);
}
