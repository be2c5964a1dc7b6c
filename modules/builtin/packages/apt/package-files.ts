import { fail } from 'tsible/sdk';
import { downloadTemporary } from '../../network/http/fetch.ts';
import { found } from '../family/output.ts';
import type { Outcome, Step } from '../family/step.ts';
import { flags, install, mark, runUnderPolicy, summaryOf } from './apt-get.ts';
import { APT_ENVIRONMENT } from './database.ts';
import { readInstalled } from './installed.ts';
import type { AptContext } from './options.ts';
import { compareVersions } from './versions.ts';

interface PackageFile {
  readonly path: string;
  readonly name: string;
  readonly architecture: string;
  readonly version: string;
}

// apt-get takes a file for a package only if its name ends in .deb.
const REHEARSE = `links=$(mktemp -d) || exit
recommends=$1 count=0; shift
for file; do count=$((count + 1)); ln -s "$(readlink -f -- "$file")" "$links/$count.deb"; done
apt-get --simulate --allow-downgrades -o APT::Install-Recommends="$recommends" install "$links"/*.deb
status=$?; rm -r "$links"; exit $status`;

async function describe({ host }: AptContext, path: string): Promise<PackageFile> {
  const ran = found(
    'dpkg-deb',
    await host.exec(['dpkg-deb', '--show', '--showformat', '${Package} ${Architecture} ${Version}', '--', path]),
  );
  if (ran.rc !== 0) fail(`Unable to install package: ${ran.stderr.trim()}`);
  const [name = '', architecture = '', version = ''] = ran.stdout.split(' ');
  return { path, name, architecture, version };
}

async function missingDependencies({ args, host }: AptContext, files: readonly PackageFile[]): Promise<string[]> {
  const paths = files.map(({ path }) => path);
  const ran = await host.script(REHEARSE, [args.install_recommends ? 'yes' : 'no', ...paths], { env: APT_ENVIRONMENT });
  if (ran.rc !== 0 && !args.force) {
    const unmet = /Depends: (.+?) but /.exec(ran.stdout)?.[1];
    fail(unmet ? `Dependency is not satisfiable: ${unmet}\n` : `Unable to install package: ${ran.stderr.trim()}`);
  }
  const coming = Array.from(ran.stdout.matchAll(/^Inst (\S+)/gm), (match) => match[1] ?? '');
  return coming.filter((name) => !files.some((file) => file.name === name.split(':')[0]));
}

async function installFiles(context: AptContext, files: readonly PackageFile[]): Promise<Outcome> {
  const { args, host, task } = context;
  const needed = await missingDependencies(context, files);
  const before = needed.length > 0 ? (await readInstalled(host)).dpkg : undefined;
  const first = before && (await install({ ...context, args: { ...args, only_upgrade: false, autoremove: false } }, needed));
  await mark(
    context,
    'auto',
    needed.filter((name) => before?.installedVersion(name) === undefined),
  );

  const options = [
    ...args.dpkg_options.split(',').map((option) => `--${option}`),
    ...flags({ '--simulate': task.checkMode, '--force-all': args.force }),
  ];
  const argv = ['dpkg', ...options, '-i', ...files.map(({ path }) => (path.startsWith('-') ? `./${path}` : path))];
  const ran = await runUnderPolicy(context, argv);
  const streams = { stdout: (first?.stdout ?? '') + ran.stdout, stderr: (first?.stderr ?? '') + ran.stderr };
  if (ran.rc !== 0) fail(`${argv.join(' ')} failed`, streams);
  const diff =
    first?.diff.prepared === undefined ? (first?.diff ?? summaryOf(ran.stdout)) : { prepared: `${first.diff.prepared}\n\n${ran.stdout}` };
  return { changed: true, ...streams, diff };
}

export async function lookAtFiles(context: AptContext, source: string): Promise<Step> {
  const { args, host } = context;
  if (args.state !== 'present') fail('deb only supports state=present');
  const paths = source.includes('://') ? [await downloadTemporary(host, { url: source }, '.deb')] : source.split(',');
  const files = await Promise.all(paths.map((path) => describe(context, path)));
  const { dpkg } = await readInstalled(host);
  const due = files.filter(({ name, architecture, version }) => {
    const installed = dpkg.installedVersion(`${name}:${architecture}`);
    const order = installed === undefined ? 1 : compareVersions(version, installed);
    if (order < 0 && !args.force && !args.allow_downgrade) fail('A later version is already installed');
    return order !== 0;
  });
  return due.length > 0 ? () => installFiles(context, due) : { changed: false, stdout: '', stderr: '', diff: '' };
}
