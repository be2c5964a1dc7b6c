import { change, defineModule, fail, type Host, type Plan, unchanged } from 'tsible/sdk';
import { checkName } from '../accounts.ts';
import { takeSteps } from '../steps.ts';
import { warned } from '../warnings.ts';
import { changesFor, looksHashed } from './changes.ts';
import { makeHome, makeKey } from './home.ts';
import { look, type Seen } from './look.ts';
import { type Args, options } from './options.ts';
import { busyboxTools, libuserTools, shadowTools, type Tools } from './tools.ts';

function describe(args: Args, { account, key }: Seen): object {
  if (!account) return {};
  const { uid, gid, comment, home, shell } = account;
  const pair = { ssh_fingerprint: key.fingerprint, ssh_key_file: key.path, ssh_public_key: key.publicKey ?? null };
  return {
    name: args.name,
    state: args.state,
    password: args.password === undefined ? undefined : 'NOT_LOGGING_PASSWORD',
    uid,
    group: gid,
    comment,
    home,
    shell,
    groups: args.groups?.join(),
    ...(args.generate_ssh_key && pair),
  };
}

function warningsFor(args: Args, { key }: Seen): string[] {
  const warnings: string[] = [];
  if (args.append && !args.groups) warnings.push("'append' is set, but no 'groups' are specified. Use 'groups' to name them.");
  if (!looksHashed(args.password ?? ''))
    warnings.push('The input password appears not to have been hashed. It must be a hash to be usable.');
  if (key.exists || key.publicKey !== undefined) {
    const found = key.exists ? `private file "${key.path}"` : `public file "${key.path}.pub"`;
    warnings.push(
      args.force ? `Overwriting existing ssh key ${found}` : `Found existing ssh key ${found}, no force, so skipping ssh-keygen generation`,
    );
  }
  return warnings;
}

const lacksHome = (args: Args, seen: Seen) => args.create_home && !seen.homeExists;
const lacksKey = (args: Args, { key }: Seen) => args.generate_ssh_key && (args.force || (!key.exists && key.publicKey === undefined));

function planPresence(host: Host, args: Args, before: Seen, tools: Tools): Plan {
  const job = { host, args, seen: before, changes: changesFor(args, before) };
  const steps = before.account ? tools.modify(job) : tools.create(job);
  const given = before.account
    ? { append: args.append, move_home: args.move_home }
    : { system: args.system, create_home: args.create_home };
  const result = { ...(before.account && { ...given, ...describe(args, before) }), ...warned(warningsFor(args, before)) };
  if (steps.length === 0 && !lacksHome(args, before) && !lacksKey(args, before)) return unchanged(result);
  // Not every useradd makes the folders above the home.
  const early = !before.account && args.create_home && !before.homeParentExists ? args.home : undefined;
  return change({
    result,
    async apply() {
      if (early) await makeHome(host, early, args);
      const { output, after } = await takeSteps(host, steps, { name: args.name }, () => look(host, args));
      const account = after.account ?? fail(`failed to look up user name: ${args.name}`);
      if (early) await host.run(['chown', '-Rh', '--', `${account.uid}:${account.gid}`, early]);
      if (lacksHome(args, after)) await makeHome(host, account.home, args, account);
      if (!lacksKey(args, after)) return { ...given, ...describe(args, after), ...output };
      await makeKey(host, after.key.path, args, account);
      return { ...given, ...describe(args, await look(host, args)), ...output };
    },
  });
}

export default defineModule({
  name: 'user',
  summary: 'Add, change or remove a user account.',
  options,
  required: ['name'],
  returns: {
    uid: "The account's number.",
    group: "Its primary group's number.",
    comment: 'Its full name.',
    home: 'Its home folder.',
    shell: 'Its login shell.',
    ssh_key_file: 'The path of the private key, with `generate_ssh_key`.',
    ssh_public_key: 'The public key, with `generate_ssh_key`.',
    ssh_fingerprint: "The key's fingerprint, with `generate_ssh_key`.",
  },
  examples: `- user:
    name: deploy
    groups: [sudo]
    append: true
    shell: /bin/bash`,

  async plan({ args, host }) {
    const { name, state, force, remove } = args;
    checkName(name);
    for (const key of ['umask', 'uid_min', 'uid_max'] as const)
      if (args.local && args[key] !== undefined) fail(`'${key}' can not be used with 'local'`);
    if (Math.abs(args.expires ?? 0) > 8e12) fail(`Invalid value for 'expires': ${args.expires}`);
    const before = await look(host, args);
    const tools = args.local ? libuserTools : before.busybox ? busyboxTools : shadowTools;
    if (state === 'present') return planPresence(host, args, before, tools);
    if (!before.account) return unchanged({ name, state });
    return change({
      async apply() {
        const { output } = await takeSteps(host, [tools.remove(args)], { name }, () => Promise.resolve());
        return { name, state, force, remove, ...output };
      },
    });
  },
});
