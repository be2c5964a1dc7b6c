import { DpkgState } from '../apt/database.ts';
import { linesOf } from '../family/output.ts';

export interface PackageFact {
  readonly name: string;
  readonly [key: string]: unknown;
}

export interface Lister {
  readonly program: string;
  readonly script: string;
  parse(output: string): PackageFact[];
}

function rows(output: string): string[][] {
  return linesOf(output).map((line) => line.split('\t'));
}

/** The `Origin` of the first repository that offers each installed version, from `apt-cache policy` with and without names. */
function originsIn(repositories: string, policies: string): Map<string, string> {
  const releases = repositories.matchAll(/^ *-?\d+ (.+)\n +release (?:.*,)?o=([^,\n]*)/gm);
  const origins = new Map(Array.from(releases, ([, place, origin]) => [place, origin]));
  return new Map(
    policies.split(/^(?=\S+:$)/m).map((block) => {
      const place = /^ \*\*\* .*\n +-?\d+ (.+)/m.exec(block)?.[1];
      return [block.slice(0, block.indexOf(':\n')), origins.get(place) ?? ''];
    }),
  );
}

const apt: Lister = {
  program: 'apt-get',
  script: `listing=$(dpkg-query --show --showformat '\${Package}\\t\${Architecture}\\t\${Status}\\t\${Version}\\t\${Section}\\n') || exit
printf '%s\\0' "$listing"; apt-cache policy; printf '\\0'
apt-cache policy $(dpkg-query --show --showformat '\${Package}:\${Architecture} ')`,
  parse(output) {
    const [listing = '', repositories = '', policies = ''] = output.split('\0');
    const [dpkg, origins] = [new DpkgState(listing), originsIn(repositories, policies)];
    return rows(listing)
      .filter(([, , status = '']) => !/(not-installed|config-files)$/.test(status))
      .map(([bare, arch, , version, category]) => {
        const name = dpkg.shorten(`${bare}:${arch}`);
        return { name, version, arch, category, origin: origins.get(name) ?? '' };
      });
  },
};

const rpm: Lister = {
  program: 'rpm',
  script: "rpm -qa --qf '%{NAME}\\t%{VERSION}\\t%{RELEASE}\\t%{EPOCH}\\t%{ARCH}\\n'",
  parse: (output) =>
    rows(output).map(([name = '', version, release, epoch, arch]) => ({
      name,
      version,
      release,
      epoch: epoch === '(none)' ? 'None' : epoch,
      arch: arch === '(none)' ? 'None' : arch,
    })),
};

const apk: Lister = {
  program: 'apk',
  script: 'apk info -v',
  parse: (output) =>
    linesOf(output).map((line) => {
      const [, name = line, version = '', release = ''] = /^(.*)-([^-]*)-([^-]*)$/.exec(line) ?? [];
      return { name, version, release };
    }),
};

const pacman: Lister = {
  program: 'pacman',
  script: 'pacman -Qi',
  parse: (output) =>
    output
      .split('\n\n')
      .filter((block) => block.trim())
      .map((block) => {
        const field = (title: string) => new RegExp(`^${title} +: (.*(?:\\n .*)*)`, 'm').exec(block)?.[1] ?? '';
        const provides =
          field('Provides') === 'None'
            ? null
            : field('Provides')
                .split(/\s+/)
                .map((one) => one.split('=')[0]);
        return { name: field('Name'), version: field('Version'), arch: field('Architecture'), provides };
      }),
};

const pkg: Lister = {
  program: 'pkg',
  script: "pkg query '%n\t%v\t%R\t%t\t%a\t%q\t%o\t%p\t%V'",
  parse: (output) =>
    rows(output).map(([name = '', whole = '', origin, installed, automatic, abi = '', port = '', prefix, vital]) => {
      const [, version, revision = '0', epoch = 0] = /^([^_,]*)(?:_([^,]*))?(?:,(.*))?$/.exec(whole) ?? [];
      return {
        name,
        version,
        revision,
        port_epoch: epoch,
        origin,
        installed,
        prefix,
        automatic: automatic === '1',
        vital: vital === '1',
        arch: abi.split(':')[2] ?? abi,
        category: port.split('/')[0],
      };
    }),
};

const pkgInfo: Lister = {
  program: 'pkg_info',
  script: 'pkg_info -a',
  parse: (output) =>
    linesOf(output).map((line) => {
      const [, name = line, version = ''] = /^(\S*)-([^\s-]*)(\s|$)/.exec(line) ?? [];
      return { name, version };
    }),
};

const portage: Lister = {
  program: 'qlist',
  script: 'qlist -Iv | xargs -n 1024 qatom',
  parse: (output) =>
    linesOf(output).map((line) => {
      const [category, name = '', version, revision, slots, prefixes, sufixes] = line.trim().split(/\s+/);
      return { category, name, version, ebuild_revision: revision, slots, prefixes, sufixes };
    }),
};

/** In the order that `auto` tries them. */
export const LISTERS: ReadonlyMap<string, Lister> = new Map(Object.entries({ apk, apt, pacman, pkg, pkg_info: pkgInfo, portage, rpm }));
