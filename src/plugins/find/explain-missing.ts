import { didYouMean } from '../../errors/nearest.ts';
import { missingCoreHelp } from '../python/ansible-core.ts';
import { BUILTIN, LEGACY, splitFullName } from './located.ts';
import type { Locator } from './locator.ts';

const USUAL = 'This often indicates a misspelling, missing collection, or incorrect module path.';

/** Where the commonest modules of system roles went, for when there is no ansible-core to say. */
const WELL_KNOWN = Object.entries({
  'ansible.posix': 'acl firewalld seboolean selinux',
  'community.docker': 'docker_container docker_image',
  'community.general': 'filesystem lvg lvol nmcli redhat_subscription sefcontext seport ufw',
  'openvswitch.openvswitch': 'openvswitch_bridge openvswitch_port',
});

/** The full name that a module's name leads to, if that is in a collection which is not installed. */
export function uninstalledName(locator: Locator, name: string, collections: readonly string[]): string | undefined {
  const trail: string[] = [];
  if (locator.locate('task', name, collections, trail)) return undefined;
  const home = locator.routing(BUILTIN) ? undefined : WELL_KNOWN.find(([, names]) => names.split(' ').includes(name))?.[0];
  const target = home ? `${home}.${name}` : (trail.at(-1)?.split(' ')[1] ?? name);
  const { collection = LEGACY } = splitFullName(target) ?? {};
  const isThere = collection === LEGACY || collection === BUILTIN || locator.collections.directoryOf(collection) !== undefined;
  return isThere && !home ? undefined : target;
}

/** Why a task's module was not found, and what to do about it. */
export function explainMissingModule(locator: Locator, name: string, collections: readonly string[]): string {
  const uninstalled = uninstalledName(locator, name, collections);
  const install = `Install its collection with: tsible-galaxy collection install ${splitFullName(uninstalled ?? '')?.collection}`;
  const core = locator.routing(BUILTIN) ? '' : missingCoreHelp;
  if (uninstalled && uninstalled !== name) return `It is now '${uninstalled}'. ${core} ${install}`.replace('  ', ' ');
  const own = locator.list('module', { installed: false }).map((module) => module.name);
  const hint = didYouMean(name, [...own, ...locator.bundled.names('module')]);
  if (uninstalled) return `${USUAL}${hint} ${install}`;
  if (hint) return USUAL + hint;
  const installed = locator.list('module', { installed: true });
  const namesake = installed.find((module) => module.name === name && module.fullName !== name);
  if (namesake) return `${USUAL} Did you mean '${namesake.fullName}'?`;
  const isCoreName = !splitFullName(name.replace(/^ansible\.(builtin|legacy)\./, ''));
  if (core && isCoreName) return `${USUAL} It is not bundled, and may be Ansible's. ${core}`;
  return (
    USUAL +
    didYouMean(
      name,
      installed.map((module) => module.fullName),
    )
  );
}
